import { useState, type ReactNode } from 'react';
import { useCommand } from '../bridge.ts';
import { FormDialog, Text, TextField } from '../ui/index.ts';
import { StepUpRetry } from './step-up-retry.tsx';

interface Props {
  /** Whether the directory already contains a workspace. */
  readonly replaces: boolean;
}

/** `children` renders the control that opens the file picker. */
export function Restore({
  replaces,
  children,
}: Props & { readonly children: (choose: () => void) => ReactNode }): ReactNode {
  const choose = useCommand('workspace.chooseBackup');
  return (
    <>
      {children(() => choose.mutate())}
      {choose.data && <RestoreDialog path={choose.data} replaces={replaces} onClose={choose.reset} />}
    </>
  );
}

function RestoreDialog({
  path,
  replaces,
  onClose,
}: Props & { readonly path: string; readonly onClose: () => void }): ReactNode {
  const [passphrase, setPassphrase] = useState('');
  const restore = useCommand('workspace.restore', { inlineError: true, onSuccess: onClose });
  return (
    <>
      <FormDialog
        title="Restore from a backup"
        onClose={onClose}
        onSubmit={() => restore.mutate({ passphrase })}
        submit="Restore"
        command={restore}
      >
        <p className="well">
          <Text mono>{path}</Text>
        </p>
        <p className="muted">
          {replaces && 'It replaces this workspace, whose files are set aside in its folder, not deleted. '}
          If the backed-up workspace is still in use on another machine, stop using it there.
        </p>
        <TextField
          label="The backup’s passphrase"
          type="password"
          required
          value={passphrase}
          onChange={setPassphrase}
          hint="If no keychain can be used here, this passphrase will also unlock the workspace."
        />
      </FormDialog>
      <StepUpRetry command={restore}>Restoring replaces this workspace and its policies.</StepUpRetry>
    </>
  );
}
