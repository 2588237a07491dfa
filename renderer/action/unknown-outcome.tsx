import { RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { isNotReported } from '../../shared/actions/host-call.ts';
import { useCommand } from '../bridge.ts';
import { Button, Callout, FormDialog, Select, showToast, Text, TextArea } from '../ui/index.ts';

const RESOLUTION_OPTIONS = [
  { value: '', label: 'Choose…' },
  { value: 'happened', label: 'It happened' },
  { value: 'did_not', label: 'It did not happen' },
] as const;

const CONSEQUENCES = {
  '': 'Look at the provider itself first. One empty search proves nothing: it may still be on its way.',
  happened: 'It is recorded as done on your word. It gets no receipt, because no provider confirmed it.',
  did_not: 'The agent may ask for it again. If it did happen after all, it could then happen twice.',
} as const;

function ResolutionDialog({ id, onClose }: { readonly id: string; readonly onClose: () => void }): ReactNode {
  const [resolution, setResolution] = useState<keyof typeof CONSEQUENCES>('');
  const [note, setNote] = useState('');
  const record = useCommand('actions.finding', {
    inlineError: true,
    onSuccess() {
      showToast('Your finding is recorded');
      onClose();
    },
  });
  return (
    <FormDialog
      title="Record what you found"
      onClose={onClose}
      onSubmit={() => record.mutate({ id, happened: resolution === 'happened', note })}
      submit="Record finding"
      command={record}
      disabled={!resolution || !note.trim()}
    >
      <Select
        label="Finding"
        value={resolution}
        options={RESOLUTION_OPTIONS}
        onChange={setResolution}
        hint={CONSEQUENCES[resolution]}
      />
      <TextArea
        label="How you know"
        value={note}
        onChange={setNote}
        hint="Kept in the history, and shown to the agent."
      />
    </FormDialog>
  );
}

/** Explains an unknown outcome, and offers the two ways to settle it. */
export function UnknownOutcome({ action }: { readonly action: ActionDetail }): ReactNode {
  const [recording, setRecording] = useState(false);
  const check = useCommand('actions.reconcile', {
    onSuccess: ({ settled, message }) =>
      settled && showToast('Settled by the provider’s evidence', { detail: message }),
  });
  const blocking = !isNotReported(action);
  return (
    <Callout tone={blocking ? 'warning' : 'info'} title="It is not known whether this happened">
      <div className="stack">
        <p>
          <Text>{action.ending?.message ?? ''}</Text>{' '}
          {blocking
            ? 'Countersign will not try again, and blocks the same request until this is settled.'
            : 'It blocks nothing, and needs nothing from you.'}
        </p>
        <div className="row wrap">
          {action.reconcilable && (
            <Button icon={RefreshCw} busy={check.isPending} onClick={() => check.mutate({ id: action.id })}>
              Check provider
            </Button>
          )}
          <Button onClick={() => setRecording(true)}>Record what you found…</Button>
        </div>
        {check.data && (
          <p role="status">
            <Text>{check.data.message}</Text>
          </p>
        )}
      </div>
      {recording && <ResolutionDialog id={action.id} onClose={() => setRecording(false)} />}
    </Callout>
  );
}
