import { useState, type ReactNode } from 'react';
import type { IntegrityFinding } from '../../shared/ipc/workspace.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { useCall, useCommand } from '../bridge.ts';
import { Button, Callout, Checkbox, FormDialog, Section, Text } from '../ui/index.ts';

interface Props {
  readonly findings: readonly IntegrityFinding[];
  readonly keychainProblem: string | null;
}

export function CustodyHold({ findings, keychainProblem }: Props): ReactNode {
  const [reviewing, setReviewing] = useState(false);
  const retry = useCommand('workspace.retry');
  const [first] = findings;
  if (!first) {
    return (
      <Callout
        banner
        tone="warning"
        role="alert"
        title="Nothing runs until your keychain is unlocked"
        actions={
          <Button small busy={retry.isPending} onClick={() => retry.mutate()}>
            Try again
          </Button>
        }
      >
        Nothing has been lost. <Text>{keychainProblem ?? ''}</Text>
      </Callout>
    );
  }
  return (
    <>
      <Callout
        banner
        tone={first.cause === 'restored' ? 'warning' : 'danger'}
        role="alert"
        title="Nothing runs until you have reviewed this"
        actions={
          <Button small onClick={() => setReviewing(true)}>
            Review…
          </Button>
        }
      >
        {first.message}
      </Callout>
      {reviewing && <HoldDialog findings={findings} onClose={() => setReviewing(false)} />}
    </>
  );
}

/** A restore or a rollback pauses every agent. Those that are ticked here resume with the acknowledgement. */
function PausedAgents({
  confirmedIds,
  onChange,
}: {
  readonly confirmedIds: readonly string[];
  readonly onChange: (ids: string[]) => void;
}): ReactNode {
  const paused = useCall('agents.list').data?.filter(({ status }) => status === 'paused') ?? [];
  if (paused.length === 0) return null;
  return (
    <Section title="Agents to resume">
      <p className="muted">
        An agent that you revoked may be back. Tick each one that you still trust. The others stay paused
        until you resume or revoke them under Agents.
      </p>
      {paused.map(({ id, name }) => (
        <Checkbox
          key={id}
          label={markHiddenCharacters(name)}
          checked={confirmedIds.includes(id)}
          onChange={(checked) =>
            onChange(checked ? [...confirmedIds, id] : confirmedIds.filter((other) => other !== id))
          }
        />
      ))}
    </Section>
  );
}

function HoldDialog({
  findings,
  onClose,
}: Pick<Props, 'findings'> & { readonly onClose: () => void }): ReactNode {
  const acknowledge = useCommand('workspace.acknowledge', { inlineError: true, onSuccess: onClose });
  const [confirmedIds, setConfirmedIds] = useState<string[]>([]);
  const causes = findings.map(({ cause }) => cause);
  return (
    <FormDialog
      title="Why Countersign is on hold"
      onClose={onClose}
      submit="Acknowledge and resume"
      command={acknowledge}
      onSubmit={() => acknowledge.mutate({ resume_agent_ids: confirmedIds })}
    >
      {findings.map(({ cause, message }) => (
        <Callout key={cause} tone="warning">
          {message}
        </Callout>
      ))}
      <Section title="Before you resume">
        <ul className="stack-tight">
          {!causes.includes('restored') && (
            <li>
              If you did not do this, a program on this machine may have. Keep any agent that has a shell
              paused.
            </li>
          )}
          {causes.some((cause) => cause !== 'records_altered') && (
            <li>
              Mail may have been sent, or changes made, that History no longer shows. Check at the provider
              before you allow anything a second time.
            </li>
          )}
          <li>
            Look over Missions, Connections and your approval rules. One that you ended may be back, or one
            that you set may be gone.
          </li>
        </ul>
      </Section>
      <PausedAgents confirmedIds={confirmedIds} onChange={setConfirmedIds} />
      <p className="small muted">
        Your acknowledgement stays in the custody log, where an auditor can see it.
      </p>
    </FormDialog>
  );
}
