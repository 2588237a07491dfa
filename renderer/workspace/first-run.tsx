import { Check, Minus, Signature, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '../bridge.ts';
import { Button, Callout, Text, type Tone } from '../ui/index.ts';
import { Heading } from './heading.tsx';
import { NewPassphraseDialog } from './new-passphrase-dialog.tsx';

const COVERED = [
  'Email, GitHub, web reads and tool calls that an agent sends through it.',
  'It holds the credentials, shows you the exact email or diff, and acts at most once.',
  'Each completed action gets a signed receipt that anyone can check offline.',
];

const NOT_COVERED = [
  'An agent that has its own password, token or signed-in browser can go around it.',
  'On Linux and Windows, your other programs can read an unlocked keychain.',
  'A receipt shows what was allowed and done, not that mail was delivered.',
];

export function FirstRun({ keychainProblem }: { readonly keychainProblem: string | null }): ReactNode {
  return (
    <>
      <Heading icon={Signature} title="Welcome to Countersign">
        Your agents propose. You see exactly what would happen in your name, and decide.
      </Heading>
      <div className="closed-coverage">
        <Points title="What it covers" icon={Check} tone="success" points={COVERED} />
        <Points title="What it does not" icon={Minus} tone="neutral" points={NOT_COVERED} />
      </div>
      {keychainProblem === null ? <UseKeychain /> : <WithoutKeychain problem={keychainProblem} />}
    </>
  );
}

interface PointsProps {
  readonly title: string;
  readonly icon: LucideIcon;
  readonly tone: Tone;
  readonly points: readonly string[];
}

function Points({ title, icon: Icon, tone, points }: PointsProps): ReactNode {
  return (
    <section className="well stack" data-tone={tone}>
      <h2>{title}</h2>
      <ul className="plain-list">
        {points.map((point) => (
          <li key={point}>
            <Icon className="toned" aria-hidden />
            {point}
          </li>
        ))}
      </ul>
    </section>
  );
}

function UseKeychain(): ReactNode {
  const create = useCommand('workspace.create');
  return (
    <div className="row closed-actions">
      <Button variant="primary" autoFocus busy={create.isPending} onClick={() => create.mutate({})}>
        Create workspace
      </Button>
      <p className="muted grow">
        This makes your signing key and keeps it in your keychain. There is no account.
      </p>
    </div>
  );
}

function WithoutKeychain({ problem }: { readonly problem: string }): ReactNode {
  const [choosing, setChoosing] = useState(false);
  const retry = useCommand('workspace.retry');
  const create = useCommand('workspace.create', { inlineError: true, onSuccess: () => setChoosing(false) });
  return (
    <div className="stack">
      <Callout tone="warning" title="There is no keychain to keep your signing key in">
        <p>
          Start or unlock one (on Linux, GNOME Keyring or KWallet), or keep the key in a file protected by a
          passphrase. It is never stored unprotected.
        </p>
        <p className="small muted">
          <Text>{problem}</Text>
        </p>
      </Callout>
      <div className="row">
        <Button variant="primary" onClick={() => setChoosing(true)}>
          Use a passphrase…
        </Button>
        <Button busy={retry.isPending} onClick={() => retry.mutate()}>
          Look for a keychain again
        </Button>
      </div>
      {choosing && (
        <NewPassphraseDialog
          title="Protect the key with a passphrase"
          submit="Create workspace"
          command={create}
          onClose={() => setChoosing(false)}
        >
          You will enter it each time Countersign starts. Without a keychain, Countersign cannot notice if the
          whole workspace folder is swapped for an older copy.
        </NewPassphraseDialog>
      )}
    </div>
  );
}
