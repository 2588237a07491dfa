import { Fingerprint } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { StepUpProof } from '../../shared/ipc/actions.ts';
import { useCall } from '../bridge.ts';
import { Button, CancelButton, Dialog, ErrorNote, Loaded, TextField } from '../ui/index.ts';

interface Props {
  readonly busy: boolean;
  readonly error: Error | null;
  readonly onProof: (proof: StepUpProof) => void;
  readonly onClose: () => void;
  /** Says what is being confirmed. */
  readonly children: ReactNode;
}

export function StepUpDialog({ busy, error, onProof, onClose, children }: Props): ReactNode {
  const [passphrase, setPassphrase] = useState('');
  const stepUpMethods = useCall('step-up.state');
  return (
    <Dialog
      title="Confirm that it is you"
      busy={busy}
      onClose={onClose}
      onSubmit={() => onProof({ passphrase })}
      footer={
        <>
          <CancelButton />
          {stepUpMethods.data?.touch_id && (
            <Button icon={Fingerprint} disabled={busy} onClick={() => onProof({ touch_id: true })}>
              Use Touch ID
            </Button>
          )}
          {stepUpMethods.data?.passphrase && (
            <Button type="submit" variant="primary" busy={busy} disabled={!passphrase}>
              Confirm
            </Button>
          )}
        </>
      }
    >
      <p>{children}</p>
      <Loaded query={stepUpMethods}>
        {(state) =>
          state.passphrase && (
            <TextField
              autoFocus
              type="password"
              label="Approval passphrase"
              value={passphrase}
              onChange={setPassphrase}
            />
          )
        }
      </Loaded>
      <ErrorNote error={error} />
    </Dialog>
  );
}
