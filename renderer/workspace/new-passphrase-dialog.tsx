import { useState, type ReactNode } from 'react';
import { PASSPHRASE_MIN_LENGTH } from '../../shared/passphrase.ts';
import { FormDialog, TextField } from '../ui/index.ts';

interface Props {
  readonly title: string;
  readonly submit: string;
  readonly command: {
    readonly mutate: (params: { passphrase: string }) => void;
    readonly isPending: boolean;
    readonly error: unknown;
  };
  readonly onClose: () => void;
  readonly children: ReactNode;
  /** Fields that come before the new passphrase. */
  readonly fields?: ReactNode;
}

export function NewPassphraseDialog({ title, submit, command, onClose, children, fields }: Props): ReactNode {
  const [passphrase, setPassphrase] = useState('');
  const [repeated, setRepeated] = useState('');
  const [tried, setTried] = useState(false);
  const short = passphrase.length < PASSPHRASE_MIN_LENGTH;
  const different = repeated !== passphrase;

  function onSubmit(): void {
    setTried(true);
    if (!short && !different) command.mutate({ passphrase });
  }

  return (
    <FormDialog title={title} onClose={onClose} onSubmit={onSubmit} submit={submit} command={command}>
      <p className="muted">{children}</p>
      {fields}
      <TextField
        label={fields ? 'New passphrase' : 'Passphrase'}
        type="password"
        value={passphrase}
        onChange={setPassphrase}
        hint="Several unrelated words work well. Nobody can recover it for you."
        error={tried && short ? `Use at least ${PASSPHRASE_MIN_LENGTH} characters.` : null}
      />
      <TextField
        label="Type it again"
        type="password"
        value={repeated}
        onChange={setRepeated}
        error={tried && different ? 'The two do not match.' : null}
      />
    </FormDialog>
  );
}
