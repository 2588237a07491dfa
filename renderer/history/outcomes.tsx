import { useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { isStatement } from '../../shared/actions/effect.ts';
import type { Params } from '../../shared/ipc/contract.ts';
import type { Outcome } from '../../shared/protocol/objects.ts';
import { getResultSummary } from '../action/result-summary.ts';
import { useCommand } from '../bridge.ts';
import {
  Badge,
  Button,
  Disclosure,
  FormDialog,
  JsonView,
  Select,
  Text,
  TextArea,
  Time,
} from '../ui/index.ts';

type ManualSignal = Params<'actions.outcome'>['signal'];

const SIGNALS: Readonly<Record<Outcome['signal'], string>> = {
  responded: 'Got a response',
  next_step_scheduled: 'A next step followed',
  bounced: 'Bounced',
  no_response: 'No response',
  revoked_before_send: 'Revoked before sending',
  unknown: 'Something else',
};

const MANUAL_SIGNALS: readonly ManualSignal[] = [
  'responded',
  'next_step_scheduled',
  'bounced',
  'no_response',
  'unknown',
];

function OutcomeDialog({ id, onClose }: { readonly id: string; readonly onClose: () => void }): ReactNode {
  const [signal, setSignal] = useState<ManualSignal>('responded');
  const [note, setNote] = useState('');
  const record = useCommand('actions.outcome', { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      title="Record an outcome"
      onClose={onClose}
      onSubmit={() => record.mutate({ id, signal, note })}
      submit="Sign and record"
      command={record}
    >
      <Select
        label="What came of it"
        value={signal}
        options={MANUAL_SIGNALS.map((value) => ({ value, label: SIGNALS[value] }))}
        onChange={setSignal}
      />
      <TextArea
        label="Note"
        value={note}
        onChange={setNote}
        hint="It is marked as your statement, goes into exports, and cannot be changed later."
      />
    </FormDialog>
  );
}

export function Outcomes({ action }: { readonly action: ActionDetail }): ReactNode {
  const [recording, setRecording] = useState(false);
  return (
    <div className="stack">
      {action.outcomes.map((outcome) => (
        <div key={outcome.outcome_id} className="well stack-tight">
          <div className="row wrap">
            <strong>{SIGNALS[outcome.signal]}</strong>
            <Badge>{isStatement(outcome) ? 'Recorded by hand' : 'Observed'}</Badge>
            <span className="small muted">
              <Time value={outcome.observed_at} />
            </span>
          </div>
          <Text block>{getResultSummary(outcome.evidence) ?? ''}</Text>
          <Disclosure title="Signed record">
            <JsonView value={outcome} label="outcome" />
          </Disclosure>
        </div>
      ))}
      {action.outcomes.length === 0 && (
        <p className="muted">
          Nothing so far. A reply, a bounce, a review or a merge is added here when it is seen. It never
          alters the receipt.
        </p>
      )}
      <div>
        <Button onClick={() => setRecording(true)}>Record an outcome…</Button>
      </div>
      {recording && <OutcomeDialog id={action.id} onClose={() => setRecording(false)} />}
    </div>
  );
}
