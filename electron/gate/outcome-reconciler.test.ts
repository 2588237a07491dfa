import { expect, test } from 'vitest';
import { HOUR_MS, SECOND_MS } from '../../shared/time.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { LOST, SEND, SENT, startWithOutbox } from './testing/outbox.ts';

const blocked = { code: 'outcome_unknown', status: 409 };

async function startWithUnknownOutcome() {
  const started = await startWithOutbox();
  started.outbox.replies.push(LOST);
  const id = await started.proposeSend('one');
  await started.app.approveAndWait(id);
  return { ...started, id };
}

test('a kill after the effect leaves an unknown outcome that blocks the same request', async () => {
  const { app, outbox, proposeSend } = await startWithOutbox();
  const [id, duplicate] = [await proposeSend('one', { idempotency_key: 'a' }), await proposeSend('one')];
  outbox.holdNextCall();
  app.clickApprove(id);
  await app.restartWorkspace({ kill: true });
  await app.advanceClockAndRunTasks(0);

  const answer = await app.waitForAction(id);
  expect(answer.execution.status).toBe('outcome_unknown');
  expect(answer.receipt).toBeUndefined();
  await expect(proposeSend('one', { idempotency_key: 'b' })).rejects.toMatchObject({
    ...blocked,
    message: expect.stringContaining(id),
  });
  await expect(app.pairAgent('Other').proposeAction(SEND, { text: 'one', lane: 'x' })).rejects.toMatchObject({
    ...blocked,
    message: expect.not.stringContaining(id),
  });
  expect(() => app.clickApprove(duplicate)).toThrow(expect.objectContaining(blocked));
  expect(outbox.sent).toEqual(['one']);
});

test('a duplicate that was approved while the first was in progress does not follow an unknown outcome', async () => {
  const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
  const [id, duplicate] = [await proposeSend('one'), await proposeSend('one')];
  const release = outbox.holdNextCall();
  app.clickApprove(id);
  app.clickApprove(duplicate);
  release(LOST);
  await app.workspace.gate.waitUntilIdle();
  expect(getDetail(duplicate)).toMatchObject({ status: 'revoked', ending: { code: 'outcome_unknown' } });
  expect(outbox.sent).toEqual(['one']);
});

test('a provider that throws leaves the outcome unknown, and its message out of the log', async () => {
  const { app, outbox, proposeSend } = await startWithOutbox();
  outbox.replies.push(new Error('the body was: hello'));
  expect((await app.approveAndWait(await proposeSend('one'))).execution.status).toBe('outcome_unknown');
  expect(app.logged).toMatchObject([{ event: 'provider.threw' }]);
  expect(JSON.stringify(app.logged)).not.toContain('hello');
});

test('reconciliations without evidence prove nothing and back off; later evidence gives a receipt that says so', async () => {
  const { app, outbox, id, getDetail } = await startWithUnknownOutcome();
  for (let second = 0; second < 60; second += 1) await app.advanceClockAndRunTasks(SECOND_MS);
  expect(outbox.looks).toBe(3);
  expect(getDetail(id).status).toBe('outcome_unknown');

  outbox.evidence = SENT;
  await app.advanceClockAndRunTasks(48 * HOUR_MS);
  const chain = await app.getChain(id);
  expect(chain.receipt.result.confirmed_by).toBe('evidence');
  expect(verifyChain(chain, await app.requestOk('GET', '/v1/keys')).problems).toEqual([]);
  expect(outbox.sent).toEqual(['one']);
});

test('a finding that it did not happen permits a retry', async () => {
  const { app, id, proposeSend } = await startWithUnknownOutcome();
  app.workspace.gate.reconciler.recordFinding(id, false, 'Not in Sent, and Dana has nothing');
  expect(await app.waitForAction(id)).toMatchObject({
    execution: { status: 'failed_safe' },
    finding: { happened: false },
  });
  expect((await app.approveAndWait(await proposeSend('one'))).execution.status).toBe('completed');
});

test('a finding that it happened completes it with no receipt', async () => {
  const { app, id } = await startWithUnknownOutcome();
  const { reconciler } = app.workspace.gate;
  reconciler.recordFinding(id, true, 'It is in Sent');
  const answer = await app.waitForAction(id);
  expect(answer.execution.status).toBe('completed');
  expect(answer.receipt).toBeUndefined();
  expect(() => reconciler.recordFinding(id, false, 'Again')).toThrow(
    expect.objectContaining({ code: 'already_settled' }),
  );
});
