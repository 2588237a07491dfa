import './closed-workspace.css';
import { ArrowLeft, CircleArrowUp, DatabaseZap, LockKeyhole, ShieldCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { WorkspaceState, WorkspaceStatus } from '../../shared/ipc/workspace.ts';
import { useCommand } from '../bridge.ts';
import {
  Button,
  Callout,
  createLazyComponent,
  ErrorNote,
  LinkButton,
  Meter,
  Spinner,
  Text,
  TextField,
} from '../ui/index.ts';
import { FirstRun } from './first-run.tsx';
import { Heading } from './heading.tsx';
import { Restore } from './restore.tsx';

const VerifyScreen = createLazyComponent(
  async () => (await import('../evidence/verify-screen.tsx')).VerifyScreen,
);

/** The whole window while there is no open workspace. Verifying needs no key, so it is always on offer. */
export function ClosedWorkspace({ state }: { readonly state: WorkspaceState }): ReactNode {
  const [verifying, setVerifying] = useState(false);
  if (verifying) {
    return (
      <main className="closed-verify">
        <div className="closed-back">
          <Button variant="ghost" small icon={ArrowLeft} onClick={() => setVerifying(false)}>
            Back
          </Button>
        </div>
        <VerifyScreen />
      </main>
    );
  }
  return (
    <main className="closed" data-status={state.status}>
      <div className="closed-content stack-loose">
        <Explanation state={state} />
        <footer className="closed-footer row wrap small">
          <LinkButton onClick={() => setVerifying(true)}>Verify a receipt or export</LinkButton>
          {!['opening', 'migrating', 'newer'].includes(state.status) && (
            <Restore replaces={state.status !== 'first_run'}>
              {(choose) => <LinkButton onClick={choose}>Restore from a backup…</LinkButton>}
            </Restore>
          )}
          <span className="closed-home muted grow truncate" title={state.home}>
            <Text>{state.home}</Text>
          </span>
        </footer>
      </div>
    </main>
  );
}

function Explanation({ state }: { readonly state: WorkspaceStatus }): ReactNode {
  switch (state.status) {
    case 'first_run':
      return <FirstRun keychainProblem={state.keychain_problem} />;
    case 'passphrase':
      return <Unlock />;
    case 'locked':
      return (
        <>
          <Heading icon={LockKeyhole} tone="warning" title="Unlock your keychain">
            Nothing runs until Countersign can read this workspace’s key. Nothing has been lost, and no new
            key will be made.
          </Heading>
          <Cause message={state.message} />
          <TryAgain>If the key is gone for good, restore a backup.</TryAgain>
        </>
      );
    case 'damaged':
      return (
        <>
          <Heading icon={DatabaseZap} tone="danger" title="This workspace cannot be opened">
            Nothing runs, and its files have been left as they are.
          </Heading>
          <Cause message={state.message} />
          <TryAgain>If the files cannot be put right, restore a backup.</TryAgain>
        </>
      );
    case 'migrating':
      return (
        <>
          <Heading icon={ShieldCheck} title="Encrypting your history">
            This happens once, and nothing runs until it is done. If you quit, nothing is lost, and it starts
            again next time.
          </Heading>
          <Meter progress label="Encrypted" value={state.percent} max={100} text={`${state.percent}%`} />
        </>
      );
    case 'newer':
      return (
        <Heading icon={CircleArrowUp} title="This workspace needs a newer Countersign">
          {state.message} Nothing in it has been changed.
        </Heading>
      );
    default:
      return (
        <>
          <Heading icon={LockKeyhole} title="Opening the workspace">
            If your keychain asks for its password, answer it to carry on.
          </Heading>
          <Spinner />
        </>
      );
  }
}

function Cause({ message }: { readonly message: string }): ReactNode {
  return (
    <Callout tone="neutral" role="status">
      <Text>{message}</Text>
    </Callout>
  );
}

function TryAgain({ children }: { readonly children: ReactNode }): ReactNode {
  const retry = useCommand('workspace.retry');
  return (
    <div className="row closed-actions">
      <Button variant="primary" busy={retry.isPending} onClick={() => retry.mutate()}>
        Try again
      </Button>
      <p className="muted grow">{children}</p>
    </div>
  );
}

function Unlock(): ReactNode {
  const [passphrase, setPassphrase] = useState('');
  const unlock = useCommand('workspace.unlock', { inlineError: true });
  return (
    <>
      <Heading icon={LockKeyhole} title="Enter your passphrase">
        This workspace’s key is in a file that your passphrase protects. Nothing runs until it is unlocked.
      </Heading>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          unlock.mutate({ passphrase });
        }}
      >
        <TextField
          label="Passphrase"
          type="password"
          required
          autoFocus
          value={passphrase}
          onChange={setPassphrase}
        />
        <ErrorNote error={unlock.error} />
        <div>
          <Button type="submit" variant="primary" busy={unlock.isPending}>
            Unlock
          </Button>
        </div>
      </form>
    </>
  );
}
