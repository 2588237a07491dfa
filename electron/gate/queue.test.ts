import { expect, test } from 'vitest';
import { MINUTE_MS, SECOND_MS } from '../../shared/time.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { SEND, SENT, startWithOutbox } from './testing/outbox.ts';

async function startQueue(count: number, lane?: string) {
  const harness = await startWithOutbox();
  const ids = [];
  for (let index = 0; index < count; index += 1)
    ids.push((await harness.app.proposeAction(SEND, { text: `call ${index}`, lane })).execution.execution_id);
  return { ...harness, ids, releases: ids.map(() => harness.outbox.holdNextCall()) };
}

test.each([
  ['a set', undefined],
  ['a lane', 'repository'],
])('time behind other calls in %s does not lapse an approval', async (_name, lane) => {
  const { app, getDetail, ids, releases } = await startQueue(15, lane);
  if (lane) for (const id of ids) app.clickApprove(id);
  else app.clickApprove(...ids);
  for (const [index, release] of releases.entries()) {
    app.advanceClock(30 * SECOND_MS);
    await app.workspace.runDueTasks();
    release(SENT);
    await app.waitForAction(ids[index]);
  }
  expect(ids.map((id) => getDetail(id).status)).toEqual(ids.map(() => 'completed'));
  expect(
    verifyChain(await app.getChain(ids.at(-1)), await app.requestOk('GET', '/v1/keys')).problems,
  ).toEqual([]);
});

test('a queue does not resume after a long suspension of the machine', async () => {
  const { app, outbox, getDetail, ids, releases } = await startQueue(3);
  app.clickApprove(...ids);
  app.advanceClock(60 * MINUTE_MS);
  releases[0](SENT);
  await app.workspace.gate.waitUntilIdle();
  expect(ids.map((id) => getDetail(id).ending?.code)).toEqual([undefined, 'lapsed', 'lapsed']);
  expect(outbox.sent).toHaveLength(1);
});

test('a set keeps its order when a queued member is withdrawn', async () => {
  const { app, getDetail, ids, releases } = await startQueue(3);
  app.clickApprove(...ids);
  await app.requestOk('DELETE', `/v1/actions/${ids[1]}`);
  expect(ids.map((id) => getDetail(id).status)).toEqual(['working', 'revoked', 'queued']);
  for (const release of releases) release(SENT);
  expect((await app.waitForAction(ids[2])).execution.status).toBe('completed');
});
