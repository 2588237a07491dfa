import { expect, test, vi } from 'vitest';
import { startHarness } from '../electron/workspace/testing/harness.ts';
import { connect, guard, NoEffect, NotRun } from './index.ts';
import { waitForPendingAction } from './testing/agent.ts';

const LEAD = { lead: 'L-7' };

async function setUpGuard(approval: 'ask' | 'allow' = 'ask') {
  const harness = await startHarness();
  for (const id of ['crm.remove_lead', 'crm.count_leads'])
    harness.workspace.providers.host.declareCapability({ id, label: id, approval });
  const client = connect(harness);
  const run = vi.fn(async (_input) => ({ removed: 1 }));
  return { harness, client, run, remove: guard(client, 'crm.remove_lead', run) };
}

test('runs after the click, and the receipt says that the agent reported it', async () => {
  const { harness, client, run, remove } = await setUpGuard();
  const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
  const result = remove(LEAD, { traceparent });
  const { id, title } = await waitForPendingAction(harness);
  expect(title).toBe('crm.remove_lead: lead L-7');
  expect(run).not.toHaveBeenCalled();
  harness.clickApprove(id);
  expect(await result).toEqual({ removed: 1 });
  expect((await client.chain(id)).receipt).toMatchObject({
    result: { confirmed_by: 'agent' },
    trace_context: { trace_id: 'a'.repeat(32) },
  });
});

test('calls that share a key run once, at the same time or later', async () => {
  const { run, remove } = await setUpGuard('allow');
  const racing = await Promise.allSettled([1, 2, 3, 4].map(() => remove(LEAD, { idempotency_key: 'k' })));
  expect(racing.filter(({ reason }) => reason && !(reason instanceof NotRun))).toEqual([]);
  expect(racing.some(({ status }) => status === 'fulfilled')).toBe(true);
  expect(await remove(LEAD, { idempotency_key: 'k' })).toEqual({ removed: 1 });
  expect(run).toHaveBeenCalledOnce();
});

test('a repeat after a crash between claim and report does not run', async () => {
  const { harness, client, run, remove } = await setUpGuard('allow');
  const { execution } = await client.propose({
    capability: 'crm.remove_lead',
    input: LEAD,
    idempotency_key: 'k',
  });
  await client.claim(execution.execution_id);
  await expect(remove(LEAD, { idempotency_key: 'k' })).rejects.toMatchObject({ code: 'working' });
  await harness.restartWorkspace();
  await expect(remove(LEAD, { idempotency_key: 'k' })).rejects.toMatchObject({ code: 'outcome_unknown' });
  await expect(remove(LEAD)).rejects.toMatchObject({ code: 'outcome_unknown' });
  expect(run).not.toHaveBeenCalled();
});

test("a repeat after the principal's finding has no value to return", async () => {
  const { harness, run, remove } = await setUpGuard('allow');
  run.mockRejectedValueOnce(new Error('Timed out'));
  await expect(remove(LEAD, { idempotency_key: 'k' })).rejects.toThrow('Timed out');
  harness.workspace.gate.reconciler.recordFinding(
    harness.workspace.actions.listUnsettled()[0].id,
    true,
    'It is gone',
  );
  await expect(remove(LEAD, { idempotency_key: 'k' })).rejects.toMatchObject({ code: 'completed' });
  expect(run).toHaveBeenCalledOnce();
});

test('a value that ends in a lone surrogate still gets a receipt', async () => {
  const { client } = await setUpGuard('allow');
  const cut = 'Gone 🎉'.slice(0, -1);
  expect(await guard(client, 'crm.remove_lead', () => cut)(LEAD)).toBe(cut);
  expect(await client.unsettled()).toEqual([]);
});

test('an input keeps a member named __proto__', async () => {
  const { run, remove } = await setUpGuard('allow');
  const text = '{"__proto__":{"admin":true},"lead":"L-7"}';
  await remove(JSON.parse(text));
  expect(JSON.stringify(run.mock.calls[0][0])).toBe(text);
});

test('the function gets the edited input, never the original', async () => {
  const { harness, run, remove } = await setUpGuard();
  const result = remove(LEAD);
  await harness.workspace.gate.editAction((await waitForPendingAction(harness)).id, { lead: 'L-8' });
  harness.clickApprove((await waitForPendingAction(harness)).id);
  await result;
  expect(run.mock.calls.map(([input]) => input)).toEqual([{ lead: 'L-8' }]);
});

test('an error is an unknown outcome unless it is NoEffect', async () => {
  const { client, run, remove } = await setUpGuard('allow');
  run.mockRejectedValueOnce(new NoEffect('No such lead')).mockRejectedValueOnce(new Error('Timed out'));
  await expect(remove(LEAD)).rejects.toThrow('No such lead');
  expect(await client.unsettled()).toEqual([]);
  await expect(remove(LEAD)).rejects.toThrow('Timed out');
  expect(await client.unsettled()).toMatchObject([{ status: 'outcome_unknown' }]);
});

test('a wait that times out leaves the request pending for the same key', async () => {
  const { harness, remove } = await setUpGuard();
  const callWithKey = (wait?: number) => remove(LEAD, { idempotency_key: 'k', wait });
  await expect(callWithKey(0)).rejects.toMatchObject({ code: 'awaiting_approval' });
  harness.clickApprove((await waitForPendingAction(harness)).id);
  expect(await callWithKey()).toEqual({ removed: 1 });
});

test('approving one capability does not let a rejected one run', async () => {
  const { harness, client, run, remove } = await setUpGuard();
  const rejected = remove(LEAD);
  harness.workspace.gate.rejectActions([(await waitForPendingAction(harness)).id], 'Keep this lead');
  await expect(rejected).rejects.toMatchObject({
    code: 'rejected',
    message: expect.stringContaining('Keep this lead'),
  });

  const counted = guard(client, 'crm.count_leads', () => 12)({});
  harness.clickApprove((await waitForPendingAction(harness)).id);
  expect(await counted).toBe(12);

  await expect(remove(LEAD, { wait: 0 })).rejects.toMatchObject({ code: 'awaiting_approval' });
  expect((await waitForPendingAction(harness)).flags).toMatchObject([
    { code: 'rejected_before', message: expect.stringContaining('Keep this lead') },
  ]);
  expect(run).not.toHaveBeenCalled();
});

test('a capability that is not declared, or no longer is, is refused', async () => {
  const { harness, run, remove } = await setUpGuard('allow');
  harness.workspace.providers.host.remove('crm.remove_lead');
  await expect(remove(LEAD)).rejects.toMatchObject({
    code: 'unknown_capability',
    message: expect.stringContaining('declare'),
  });
  expect(run).not.toHaveBeenCalled();
});
