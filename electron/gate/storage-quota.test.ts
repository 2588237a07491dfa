import { expect, test, vi } from 'vitest';
import { HOUR_MS } from '../../shared/time.ts';
import { TokenBucket } from './token-bucket.ts';
import { HOST_RUN, SEND, startWithOutbox } from './testing/outbox.ts';

vi.mock('../../shared/limits.ts', async (original) => ({
  LIMITS: { ...(await original()).LIMITS, storedBytesPerAgentPerDay: 2 ** 20 },
}));

const LARGE = 'x'.repeat(2 ** 20);
const FULL = { code: 'storage_limit', status: 429 };

test('a token bucket refills linearly up to its capacity, and not when the clock is set back', () => {
  let now = 1000;
  const bucket = new TokenBucket(10, 1, () => now);
  bucket.consumeTokens('a', 14);
  const getBalanceAt = (time) => ((now = time), bucket.getBalance('a'));
  expect([1000, 0, 1006, 9000].map(getBalanceAt)).toEqual([-4, -4, 2, 10]);
});

test('an agent past its storage quota is refused, and keeps its earlier actions', async () => {
  const { app, outbox, proposeSend } = await startWithOutbox();
  const id = await proposeSend(LARGE, { idempotency_key: 'large' });
  await expect(proposeSend('more')).rejects.toMatchObject(FULL);
  expect(await proposeSend(LARGE, { idempotency_key: 'large' })).toBe(id);
  expect((await app.approveAndWait(id)).receipt).toBeDefined();
  expect(outbox.sent).toHaveLength(1);
  await expect(app.pairAgent('Other').proposeAction(SEND, { text: 'mine' })).resolves.toBeDefined();
  app.advanceClock(HOUR_MS);
  await expect(proposeSend('more')).resolves.toMatch(/^exec-/);
});

test('results count against the storage quota, and are kept even so', async () => {
  const { app, proposeSend } = await startWithOutbox();
  const id = (await app.proposeAction(HOST_RUN, { text: 'dump' })).execution.execution_id;
  app.clickApprove(id);
  await app.requestOk('POST', `/v1/actions/${id}/claim`);
  await app.requestOk('POST', `/v1/actions/${id}/report`, { status: 'completed', output: { value: LARGE } });
  await expect(proposeSend('more')).rejects.toMatchObject(FULL);
  await app.restartWorkspace();
  expect((await app.waitForAction(id)).execution.result_preview.value).toBe(LARGE);
});

test('a loop of refused proposals stops being recorded', async () => {
  const { app } = await startWithOutbox();
  const codes = [];
  for (let n = 0; n < 150; n += 1)
    codes.push(await app.proposeAction('bank.transfer', {}).catch(({ code }) => code));
  const recorded = codes.filter((code) => code === 'unknown_capability').length;
  expect(codes.at(-1)).toBe('storage_limit');
  expect(app.workspace.vault.db.get('SELECT count(*) AS rows FROM actions').rows).toBe(recorded);
});
