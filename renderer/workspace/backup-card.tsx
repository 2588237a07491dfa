import { Archive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { BackupStatus } from '../../shared/ipc/workspace.ts';
import { useCall, useCommand } from '../bridge.ts';
import { Button, Callout, Card, showToast, Time } from '../ui/index.ts';
import { NewPassphraseDialog } from './new-passphrase-dialog.tsx';
import { Restore } from './restore.tsx';
import { StepUpRetry } from './step-up-retry.tsx';

function LastBackup({ status }: { readonly status: BackupStatus | null }): ReactNode {
  if (!status) return 'No backup yet. Without one, losing the key loses the workspace.';
  return (
    <>
      {status.restored
        ? 'Restored from a backup made'
        : status.keys_changed
          ? 'An outdated backup was made'
          : 'Last backed up'}{' '}
      <Time value={status.created_at} />
    </>
  );
}

export function BackupCard(): ReactNode {
  const [open, setOpen] = useState(false);
  const last = useCall('workspace.lastBackup').data;
  return (
    <Card
      title="Backup"
      icon={Archive}
      description="One encrypted file with your key, history, agents, missions and connections. It can be restored on any machine."
    >
      {last?.keys_changed && (
        <Callout tone="warning" title="Back up again">
          A key was rotated or revoked after the last backup, which does not hold that change.
        </Callout>
      )}
      <div className="workspace-row row">
        <p className="grow muted">{last !== undefined && <LastBackup status={last} />}</p>
        <Restore replaces>{(choose) => <Button onClick={choose}>Restore…</Button>}</Restore>
        <Button onClick={() => setOpen(true)}>Back up…</Button>
      </div>
      {open && <BackupDialog onClose={() => setOpen(false)} />}
    </Card>
  );
}

function BackupDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const backUp = useCommand('workspace.backUp', {
    inlineError: true,
    onSuccess(path) {
      if (!path) return;
      showToast('Backup saved', { detail: path });
      onClose();
    },
  });
  return (
    <>
      <NewPassphraseDialog
        title="Back up this workspace"
        submit="Save backup…"
        command={backUp}
        onClose={onClose}
      >
        Whoever has the file and this passphrase can sign as you and use your connections.
      </NewPassphraseDialog>
      <StepUpRetry command={backUp}>A backup holds your signing key and credentials.</StepUpRetry>
    </>
  );
}
