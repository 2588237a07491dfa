import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { startWithOutbox } from './testing/outbox.ts';

const getCodes = (flags) => flags.map(({ code }) => code);

async function startWithViews() {
  const harness = await startWithOutbox();
  const { app, getDetail } = harness;
  const rows = new Map();
  const updateRows = (changed) => changed.forEach((row) => rows.set(row.id, row));
  app.workspace.events.on('actions', (changed) => updateRows(app.workspace.gate.expandChanges(changed)));
  onTestFinished(() => void app.workspace.events.removeAllListeners('actions'));
  /** Waits until the row's last event, the list, the detail and the agent's answer all have the `expected` codes. */
  async function expectFlags(id, expected) {
    while (String(getCodes(rows.get(id)?.flags ?? [{ code: 'unreported' }])) !== String(expected))
      await once(app.workspace.events, 'actions');
    const listed = app.workspace.gate.listUnsettled().find((row) => row.id === id);
    for (const flags of [listed.flags, getDetail(id).flags, (await app.waitForAction(id, 0)).warnings])
      expect(getCodes(flags)).toEqual(expected);
  }
  return { ...harness, expectFlags, updateRows };
}

test('a duplicate flag changes everywhere when the other request ends, and History keeps the last', async () => {
  const { app, proposeSend, getDetail, expectFlags } = await startWithViews();
  const [first, second] = [await proposeSend('a'), await proposeSend('a')];
  await expectFlags(second, ['duplicate_pending']);
  await app.requestOk('DELETE', `/v1/actions/${first}`);
  await expectFlags(second, []);

  const third = await proposeSend('a');
  await app.approveAndWait(second);
  await expectFlags(third, ['already_done']);
  app.workspace.gate.rejectActions([third], '');
  expect([second, third].map((id) => getCodes(getDetail(id).flags))).toEqual([[], ['already_done']]);
});

test('an action that is known to fail is flagged and cannot be approved, until the obstacle is cleared', async () => {
  const { app, proposeSend, getDetail, expectFlags, updateRows } = await startWithViews();
  const id = await proposeSend('a');
  updateRows(app.workspace.gate.reportObstacles(id, ['The check "test" failed.']));
  await expectFlags(id, ['would_fail']);
  expect(getDetail(id).hold.code).toBe('would_fail');
  expect(() => app.clickApprove(id)).toThrow(expect.objectContaining({ code: 'would_fail' }));
  updateRows(app.workspace.gate.reportObstacles(id, []));
  await expectFlags(id, []);
  expect((await app.approveAndWait(id)).execution.status).toBe('completed');
});

test('an edit is not counted as a call in the preview of Enforce', async () => {
  const { app, proposeSend } = await startWithOutbox();
  await app.workspace.gate.editAction(await proposeSend('a'), { text: 'b' });
  expect(app.workspace.missions.previewEnforceMode().observed).toMatchObject([{ calls: 1 }]);
});
