import { expect, test } from 'vitest';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { editPlaintext } from '../store/testing/edit-plaintext.ts';
import { HOST_RUN, SEND, SENT, startWithOutbox } from './testing/outbox.ts';

test('a payload edited on disk is never run, and can still be rejected', async () => {
  const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
  const id = await proposeSend('pay 10');
  await app.restartWorkspace({
    between: () =>
      editPlaintext(app.workspace.vault.db, `UPDATE payloads SET payload = replace(payload, '10', '99')`),
  });
  expect(getDetail(id)).toMatchObject({ payload: null, hold: { code: 'store_altered' } });
  expect(() => app.clickApprove(id)).toThrow(expect.objectContaining({ code: 'store_altered' }));
  app.workspace.gate.rejectActions([id], '');
  expect(outbox.sent).toEqual([]);
});

test('a row edited to say approved does not run', async () => {
  const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
  const id = await proposeSend('one');
  const forge = `UPDATE actions SET status = 'approved', record = json_set(record, '$.status', 'approved', '$.decided_by', 'click')`;
  await app.restartWorkspace({ between: () => editPlaintext(app.workspace.vault.db, forge) });
  await app.advanceClockAndRunTasks(0);
  expect(getDetail(id)).toMatchObject({ status: 'revoked', ending: { code: 'store_altered' } });
  expect(outbox.sent).toEqual([]);
});

test('an old row put back does not bring its used grant back', async () => {
  const { app } = await startWithOutbox();
  const id = (await app.proposeAction(HOST_RUN, { text: 'deploy' })).execution.execution_id;
  app.clickApprove(id);
  const record = serialiseCanonicalJson(app.workspace.actions.get(id));
  await app.requestOk('POST', `/v1/actions/${id}/claim`);
  await app.restartWorkspace({
    between: () =>
      editPlaintext(app.workspace.vault.db, `UPDATE actions SET status = 'approved', record = ?`, record),
  });
  await expect(app.requestOk('POST', `/v1/actions/${id}/claim`)).rejects.toMatchObject({
    code: 'store_altered',
  });
});

test('a row put in while the app runs is not taken up', async () => {
  const { app, outbox, proposeSend } = await startWithOutbox();
  const id = await proposeSend('one');
  const record = serialiseCanonicalJson(app.workspace.actions.get(id));
  await app.approveAndWait(id);
  editPlaintext(
    app.workspace.vault.db,
    `UPDATE actions SET status = 'awaiting_approval', record = ?`,
    record,
  );
  expect(() => app.clickApprove(id)).toThrow(expect.objectContaining({ code: 'store_altered' }));
  expect(outbox.sent).toEqual(['one']);
});

test.each(['working', 'outcome_unknown'])(
  'a row edited to say %s gets no receipt, from evidence or from a report',
  async (status) => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    outbox.holdNextCall();
    const sent = await proposeSend('one');
    const run = (await app.proposeAction(HOST_RUN, { text: 'deploy' })).execution.execution_id;
    app.clickApprove(sent);
    app.clickApprove(run);
    await app.requestOk('POST', `/v1/actions/${run}/claim`);
    const forge = `UPDATE actions SET status = ?1, record = json_set(record, '$.status', ?1, '$.authority.action.target', 'elsewhere')`;
    await app.restartWorkspace({
      kill: true,
      between: () => editPlaintext(app.workspace.vault.db, forge, status),
    });
    await app.restartWorkspace();

    outbox.evidence = SENT;
    const attempts = await Promise.allSettled([
      app.workspace.gate.reconciler.reconcileAction(sent),
      app.requestOk('POST', `/v1/actions/${run}/report`, { status: 'completed' }),
    ]);
    expect(attempts.map((attempt) => attempt.reason?.code)).toEqual(['store_altered', 'store_altered']);
    app.workspace.gate.reconciler.recordFinding(sent, true, 'It is in Sent');
    expect(getDetail(sent)).toMatchObject({ status: 'completed', authority: { receipt: null } });
  },
);

test('a record that cannot be decrypted is listed as damaged, and its key runs nothing again', async () => {
  const { app, outbox } = await startWithOutbox();
  const proposeWithKey = () => app.proposeAction(SEND, { text: 'one' }, { idempotency_key: 'first' });
  const id = (await proposeWithKey()).execution.execution_id;
  app.workspace.vault.db.run(`UPDATE unsettled_records SET record = ''`);
  await app.restartWorkspace();
  expect((await app.workspace.history.getPage({})).actions).toMatchObject([{ id, title: 'Damaged record' }]);
  await expect(proposeWithKey()).rejects.toMatchObject({ code: 'store_altered' });
  expect(await app.workspace.erasure.eraseActions([id])).toEqual({ erased: 0, skipped: 1 });
  expect(outbox.sent).toEqual([]);
});
