import { KeyRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { KeysView, KeyView } from '../../shared/ipc/workspace.ts';
import { useCall, useCommand } from '../bridge.ts';
import {
  Badge,
  Button,
  Callout,
  Card,
  Digest,
  FormDialog,
  KeyValues,
  Loaded,
  showToast,
  Time,
} from '../ui/index.ts';
import { ChangePassphraseDialog } from './change-passphrase-dialog.tsx';

const STORES = { keychain: 'Your keychain', passphrase: 'A file protected by your passphrase' };

export function KeysCard(): ReactNode {
  const keys = useCall('workspace.keys');
  return (
    <Card
      title="Signing key"
      icon={KeyRound}
      description="It signs your decisions and receipts. Give its fingerprint to an auditor separately from any export."
    >
      <Loaded query={keys}>{(view) => <Keys view={view} />}</Loaded>
    </Card>
  );
}

function Keys({ view }: { readonly view: KeysView }): ReactNode {
  const [rotating, setRotating] = useState(false);
  const [changingPassphrase, setChangingPassphrase] = useState(false);
  const [revoking, setRevoking] = useState<KeyView | null>(null);
  const save = useCommand('workspace.saveManifest', {
    onSuccess: (path) => path && showToast('Public keys saved', { detail: path }),
  });
  const [active, ...earlier] = view.keys;
  if (!active) return null;
  return (
    <>
      <KeyValues
        rows={[
          ['Fingerprint', <Digest key="fingerprint" value={active.fingerprint} name="fingerprint" whole />],
          ['Made', <Time key="made" value={active.created_at} />],
          ['Kept in', STORES[view.key_store]],
          ['Workspace', <code key="workspace">{view.workspace_id}</code>],
        ]}
      />
      <div className="row wrap">
        <Button onClick={() => save.mutate()}>Save public keys…</Button>
        <Button onClick={() => setRotating(true)}>Rotate…</Button>
        <Button onClick={() => setRevoking(active)}>Revoke…</Button>
        {view.key_store === 'passphrase' && (
          <Button onClick={() => setChangingPassphrase(true)}>Change passphrase…</Button>
        )}
      </div>
      {earlier.length > 0 && (
        <ul className="plain-list stack" aria-label="Earlier keys">
          {earlier.map((key) => (
            <li key={key.key_id} className="row workspace-row">
              <div className="grow stack-tight">
                <div className="row">
                  <Badge tone={key.status === 'revoked' ? 'danger' : 'neutral'}>
                    {key.status === 'revoked' ? 'Revoked' : 'Retired'}
                  </Badge>
                  <span className="muted small">{key.ended_at && <Time value={key.ended_at} />}</span>
                </div>
                <Digest value={key.fingerprint} name="earlier fingerprint" />
              </div>
              {key.status === 'retired' && (
                <Button small onClick={() => setRevoking(key)}>
                  Revoke…
                </Button>
              )}
            </li>
          ))}
        </ul>
      )}
      {changingPassphrase && <ChangePassphraseDialog onClose={() => setChangingPassphrase(false)} />}
      {rotating && <RotateDialog onClose={() => setRotating(false)} />}
      {revoking && <RevokeDialog revoked={revoking} onClose={() => setRevoking(null)} />}
    </>
  );
}

function RotateDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const rotate = useCommand('workspace.rotateKey', { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      title="Rotate the signing key"
      onClose={onClose}
      submit="Rotate key"
      command={rotate}
      onSubmit={() => rotate.mutate()}
    >
      <p>
        A new key signs from now on. The present key vouches for it and retires, so earlier receipts still
        verify and whoever trusts the old fingerprint can trust the new one.
      </p>
      <p className="muted">Make a new backup afterwards: earlier ones do not hold the new key.</p>
    </FormDialog>
  );
}

function RevokeDialog({
  revoked,
  onClose,
}: {
  readonly revoked: KeyView;
  readonly onClose: () => void;
}): ReactNode {
  const revoke = useCommand('workspace.revokeKey', { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      title="Revoke this key"
      onClose={onClose}
      submit="Revoke key"
      danger
      command={revoke}
      onSubmit={() => revoke.mutate({ key_id: revoked.key_id })}
    >
      <Digest value={revoked.fingerprint} name="fingerprint" whole />
      <Callout tone="warning" title="This cannot be undone">
        Revoke a key only if someone else may have it. Its earlier receipts will then verify only inside an
        export, where the custody log shows that they came first.
      </Callout>
      <p className="muted">
        {revoked.status === 'active' && 'A new key takes its place. '}
        Send your public keys to your auditors again, and replace your mail password and tokens too.
      </p>
    </FormDialog>
  );
}
