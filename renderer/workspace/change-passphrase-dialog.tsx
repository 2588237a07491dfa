import { useState, type ReactNode } from 'react';
import { useCommand } from '../bridge.ts';
import { showToast, TextField } from '../ui/index.ts';
import { NewPassphraseDialog } from './new-passphrase-dialog.tsx';

export function ChangePassphraseDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const [current, setCurrent] = useState('');
  const change = useCommand('workspace.changePassphrase', {
    inlineError: true,
    onSuccess() {
      showToast('The workspace passphrase is changed');
      onClose();
    },
  });
  return (
    <NewPassphraseDialog
      title="Change the workspace passphrase"
      submit="Change passphrase"
      command={{
        isPending: change.isPending,
        error: change.error,
        mutate: ({ passphrase }) => change.mutate({ current, passphrase }),
      }}
      onClose={onClose}
      fields={
        <TextField
          label="Current passphrase"
          type="password"
          required
          value={current}
          onChange={setCurrent}
        />
      }
    >
      It unlocks this workspace at every start. Backups keep the passphrases that they were made with.
    </NewPassphraseDialog>
  );
}
