import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, formatIsoTimestamp } from '../../shared/time.ts';
import { startExportHarness, verifyText } from './testing/evidence.ts';

async function startClockHarness() {
  const exporting = await startExportHarness();
  const { exportEvidence, getPins } = exporting;
  return {
    ...exporting,
    getVerifyErrors: async () => (await verifyText(await exportEvidence(), getPins())).errors,
  };
}

test.each([
  ['before the key was made', 0, -2 * HOUR_MS],
  ['from days ahead', 2 * DAY_MS, -HOUR_MS],
])('revoking a key after the clock was set back %s leaves its receipts valid', async (_name, ahead, back) => {
  const { app, completeAction, getPins, getVerifyErrors } = await startClockHarness();
  app.advanceClock(ahead);
  await completeAction('before');
  app.advanceClock(back);
  await app.workspace.vault.revokeKey(getPins().keys.keys[0].key_id);
  await completeAction('after');
  expect(await getVerifyErrors()).toEqual([]);
});

test("an outcome, a contract and an export that are signed behind the key's making all verify", async () => {
  const { app, completeAction, outbox, getVerifyErrors } = await startClockHarness();
  const action_id = await completeAction('one');
  app.advanceClock(HOUR_MS);
  await app.workspace.vault.rotateKey();
  app.advanceClock(-HOUR_MS / 2);

  const { gate, missions } = app.workspace;
  outbox.observations = [{ action_id, key: 'reply', signal: 'responded', evidence: { summary: 'A reply.' } }];
  await gate.outcomes.pollProviders();
  expect(gate.getDetail(action_id).outcomes).toHaveLength(1);
  const request = { title: 'Plan', expires_at: formatIsoTimestamp(app.now() + DAY_MS), capabilities: [] };
  const draft = { agent_id: app.agent.id, request };
  missions.authoriseDraft(draft, missions.reviewDraft(draft).review_digest);
  expect(await getVerifyErrors()).toEqual([]);
});
