import type { ReactNode } from 'react';
import { PROGRAM_NAMES, type ProgramState } from '../../../shared/setup/setup.ts';
import { useCall, useCommand } from '../../bridge.ts';
import { Button, Callout, Dialog, ErrorNote, JsonView, showToast, Text } from '../../ui/index.ts';
import { SetupChanges } from './setup-changes.tsx';
import { describeProblem } from './setup-problems.ts';
import { TestResult } from './test-result.tsx';

interface Props {
  readonly state: ProgramState;
  readonly onBack: () => void;
  readonly onClose: () => void;
}

/** For a program that has been set up: test, repair or undo its configuration. */
export function ConnectedDialog({ state, onBack, onClose }: Props): ReactNode {
  const { program, problem } = state;
  const name = program === 'other' ? 'Your MCP client' : PROGRAM_NAMES[program];
  const isRevoked = problem === 'revoked';
  const needsRepair = problem !== null && !isRevoked;
  const plan = useCall('setup.plan-repair', { program }, { enabled: needsRepair });
  const repair = useCommand('setup.repair', { inlineError: true });
  const test = useCommand('setup.test', { inlineError: true });
  const undo = useCommand('setup.undo', {
    inlineError: true,
    onSuccess() {
      showToast(`${name} is no longer connected.`);
      onBack();
    },
  });

  return (
    <Dialog
      wide
      title={`${name} ${isRevoked ? 'is revoked' : needsRepair ? 'needs a repair' : 'is paired'}`}
      onClose={onClose}
      footer={
        <>
          <Button variant="danger" busy={undo.isPending} onClick={() => undo.mutate({ program })}>
            {isRevoked ? 'Remove its configuration' : 'Undo and revoke'}
          </Button>
          <span className="grow" />
          {!problem && (
            <Button busy={test.isPending} onClick={() => test.mutate({ program })}>
              Send a test request
            </Button>
          )}
          {needsRepair ? (
            <Button
              variant="primary"
              disabled={!plan.isSuccess}
              busy={repair.isPending}
              onClick={() => repair.mutate({ program })}
            >
              Repair
            </Button>
          ) : (
            <Button variant="primary" onClick={onClose}>
              Done
            </Button>
          )}
        </>
      }
    >
      <ErrorNote error={undo.error ?? test.error ?? (needsRepair && (repair.error ?? plan.error))} />
      {problem && <Callout tone="warning">{describeProblem(state)}</Callout>}
      {!problem && test.data && <TestResult {...test.data} />}
      {needsRepair && plan.data && <SetupChanges plan={plan.data} />}
      {isRevoked && <FileList files={state.files} />}
      {!problem && <NextStep name={name} state={state} />}
    </Dialog>
  );
}

function NextStep({ name, state }: { readonly name: string; readonly state: ProgramState }): ReactNode {
  return state.files.length > 0 ? (
    <>
      <p>Restart {name}, so that it reads its configuration again:</p>
      <FileList files={state.files} />
    </>
  ) : (
    <>
      <p>
        Paste this into its configuration, then restart it. It names the token’s file and holds no secret.
      </p>
      <JsonView value={state.snippet} label="configuration" />
    </>
  );
}

function FileList({ files }: Pick<ProgramState, 'files'>): ReactNode {
  return (
    <ul className="stack-tight">
      {files.map((path) => (
        <li key={path}>
          <Text mono>{path}</Text>
        </li>
      ))}
    </ul>
  );
}
