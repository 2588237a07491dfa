import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../shared/time.ts';
import { startWithOutbox } from './testing/outbox.ts';

async function startWithSentAction() {
  const started = await startWithOutbox();
  const id = await started.proposeSend('one');
  const { receipt } = await started.app.approveAndWait(id);
  return {
    ...started,
    id,
    receipt,
    getSignals: () => started.getDetail(id).outcomes.map((outcome) => outcome.signal),
  };
}

test('a response is recorded once, signed, and leaves the receipt alone', async () => {
  const { app, outbox, id, receipt, getDetail, getSignals } = await startWithSentAction();
  outbox.observations = [
    { action_id: id, key: 'reply-1', signal: 'responded', evidence: { summary: 'A reply \ud83d' } },
  ];
  await app.advanceClockAndRunTasks(HOUR_MS);
  await app.advanceClockAndRunTasks(8 * DAY_MS);
  expect(getSignals()).toEqual(['responded']);
  const [outcome] = getDetail(id).outcomes;
  expect(outcome.receipt_id).toBe(receipt.receipt_id);
  expect(app.workspace.vault.signer.hasValidSignature(outcome)).toBe(true);
  expect(getDetail(id).authority.receipt).toEqual(receipt);
});

test('no_response is recorded only after a successful poll', async () => {
  const { app, outbox, getSignals } = await startWithSentAction();
  await app.advanceClockAndRunTasks(6 * DAY_MS);
  outbox.observations = new Error('offline');
  await app.advanceClockAndRunTasks(2 * DAY_MS);
  expect(getSignals()).toEqual([]);
  outbox.observations = [];
  await app.advanceClockAndRunTasks(HOUR_MS);
  await app.advanceClockAndRunTasks(HOUR_MS);
  expect(getSignals()).toEqual(['no_response']);
});

test('one recorded by hand is marked so, and needs a receipt', async () => {
  const { app, id, proposeSend, getDetail } = await startWithSentAction();
  const { outcomes } = app.workspace.gate;
  outcomes.recordManualOutcome(id, 'next_step_scheduled', 'Call on Monday');
  expect(getDetail(id).outcomes).toMatchObject([
    { evidence: { recorded_by: 'principal', summary: 'Call on Monday' } },
  ]);
  const pending = await proposeSend('two');
  expect(() => outcomes.recordManualOutcome(pending, 'responded', '')).toThrow(
    expect.objectContaining({ code: 'no_receipt' }),
  );
});
