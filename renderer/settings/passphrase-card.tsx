import { useState, type ReactNode } from 'react';
import { useCall, useCommand } from '../bridge.ts';
import { Badge, Button, Card, FormDialog, showToast, TextField } from '../ui/index.ts';

const MIN_PASSPHRASE_LENGTH = 8;

function PassphraseDialog({
  isSet,
  onClose,
}: {
  readonly isSet: boolean;
  readonly onClose: () => void;
}): ReactNode {
  const [current, setCurrent] = useState('');
  const [passphrase, setPassphrase] = useState('');
  const [confirmation, setConfirmation] = useState('');
  const save = useCommand('step-up.set-passphrase', {
    inlineError: true,
    onSuccess() {
      showToast('The approval passphrase is set');
      onClose();
    },
  });
  return (
    <FormDialog
      title="Approval passphrase"
      onClose={onClose}
      onSubmit={() => save.mutate({ passphrase, current })}
      submit="Save passphrase"
      command={save}
      disabled={passphrase.length < MIN_PASSPHRASE_LENGTH || confirmation !== passphrase}
    >
      {isSet && (
        <TextField type="password" label="Current passphrase" value={current} onChange={setCurrent} />
      )}
      <TextField
        type="password"
        label="New passphrase"
        hint={`At least ${MIN_PASSPHRASE_LENGTH} characters. It cannot be recovered.`}
        value={passphrase}
        onChange={setPassphrase}
      />
      <TextField
        type="password"
        label="Type it again"
        error={passphrase.startsWith(confirmation) ? null : 'The two differ.'}
        value={confirmation}
        onChange={setConfirmation}
      />
    </FormDialog>
  );
}

export function PassphraseCard(): ReactNode {
  const [open, setOpen] = useState(false);
  const { passphrase = false, touch_id = false } = useCall('step-up.state').data ?? {};
  return (
    <Card
      title="Step-up"
      badge={passphrase && <Badge tone="success">Passphrase set</Badge>}
      description={`For the kinds of action that you choose below, approving also takes a passphrase${touch_id ? ' or Touch ID' : ''}. The signed decision records that.`}
      actions={
        <Button small onClick={() => setOpen(true)}>
          {passphrase ? 'Change passphrase…' : 'Set a passphrase…'}
        </Button>
      }
    >
      {open && <PassphraseDialog isSet={passphrase} onClose={() => setOpen(false)} />}
    </Card>
  );
}
