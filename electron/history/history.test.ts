import { expect, test } from 'vitest';
import { DAY_MS, formatIsoTimestamp } from '../../shared/time.ts';
import { SEND, startWithOutbox } from '../gate/testing/outbox.ts';

async function startHistoryHarness() {
  const started = await startWithOutbox();
  const findIds = async (filter) =>
    (await started.app.workspace.history.getPage(filter)).actions.map((action) => action.id);
  return { ...started, findIds };
}

test('finds an action by words, their beginnings, addresses, paths, ids and digests', async () => {
  const { app, proposeSend, getDetail, findIds } = await startHistoryHarness();
  const id = await proposeSend(
    'Café quote for dana@client.example in docs/Q3 plan.md, 請求書を送ります, rel\u200bease, 🧪tests ₽900 ofﬁce ＡＢＣ ' +
      '보고서'.normalize('NFD'),
  );
  await proposeSend('Something else for lee@client.example');
  const { receipt } = await app.approveAndWait(id);
  const texts = [
    'cafe',
    'QUO',
    'dana@client.example',
    'dana@cli',
    'docs/Q3',
    '請求書',
    'release',
    'quote dana',
    'tests 900 office abc 보고서',
  ];
  for (const text of [
    ...texts,
    id,
    receipt.receipt_id,
    getDetail(id).input_hash,
    getDetail(id).input_hash.slice(7, 19),
  ]) {
    expect(await findIds({ text }), text).toEqual([id]);
  }
  expect(await findIds({ text: 'quote lee' })).toEqual([]);
});

test('a word also finds the longer words that begin with it, few or many', async () => {
  const { proposeSend, findIds } = await startHistoryHarness();
  const few = [await proposeSend('invoice'), await proposeSend('invoices'), await proposeSend('invoicé-run')];
  expect(await findIds({ text: 'Invoice' })).toEqual(few.toReversed());
  for (let n = 0; n < 20; n += 1) await proposeSend(`order${n}`);
  expect(await findIds({ text: 'order' })).toHaveLength(20);
});

test('reads nothing typed as query syntax', async () => {
  const { proposeSend, findIds } = await startHistoryHarness();
  const id = await proposeSend('this OR that');
  for (const text of ['"', '*', 'OR', '(that', 'this" "that', '^-:', 'that\0'])
    expect(await findIds({ text }), text).toEqual([id]);
  expect(await findIds({ text: 'this OR absent' })).toEqual([]);
});

test('filters follow changes, also those made just before a restart', async () => {
  const { app, proposeSend, findIds } = await startHistoryHarness();
  const old = await proposeSend('old');
  expect(await findIds({ status: 'awaiting_approval' })).toEqual([old]);
  app.workspace.gate.rejectActions([old], 'Wrong figure');
  await app.restartWorkspace();
  app.advanceClock(2 * DAY_MS);
  const other = app.pairAgent('Other');
  const plan = (await other.proposeAction('agent.plan.prepare', { title: 'p', steps: ['s'] })).execution
    .execution_id;
  const between = formatIsoTimestamp(app.now() - DAY_MS);

  expect(await findIds({})).toEqual([plan, old]);
  expect(await findIds({ status: 'awaiting_approval' })).toEqual([]);
  for (const filter of [
    { status: 'revoked' },
    { ending: 'rejected' },
    { text: 'figure' },
    { to: between },
    { capability: SEND },
    { decided_by: 'click' },
  ]) {
    expect(await findIds(filter)).toEqual([old]);
  }
  for (const filter of [
    { from: between },
    { agent_id: other.agent.id },
    { decided_by: 'policy', text: 'plan' },
  ]) {
    expect(await findIds(filter)).toEqual([plan]);
  }
  const days = await app.workspace.history.getActivity();
  expect(days).toHaveLength(30);
  expect(days.slice(-3).map((day) => day.counts)).toEqual([{ revoked: 1 }, {}, { completed: 1 }]);
});

test('pages through everything once, newest first', async () => {
  const { app } = await startHistoryHarness();
  const { gate, history } = app.workspace;
  const caller = app.workspace.authenticateToken(app.token);
  const made = [];
  for (let n = 0; n < 250; n += 1)
    made.unshift((await gate.proposeAction(caller, { capability: SEND, input: { text: `item ${n}` } })).id);
  for (const filter of [{}, { text: 'item' }]) {
    const listed = [];
    let page = await history.getPage(filter);
    for (; page.next !== null; page = await history.getPage(filter, page.next)) listed.push(...page.actions);
    expect([...listed, ...page.actions].map((action) => action.id)).toEqual(made);
    expect(await history.countMatches(filter)).toBe(made.length);
  }
});
