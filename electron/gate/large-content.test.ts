import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { runSteps } from '../../shared/diff/steps.ts';
import { digestBytes, digestJson } from '../../shared/protocol/digest.ts';
import { LARGE_SIZE } from '../large-json.ts';
import { BlobStore } from '../store/blob-store.ts';
import { SENT, startWithOutbox } from './testing/outbox.ts';

const LARGE_TEXT = 'Les chiffres du "trimestre" 😀\n'.repeat(LARGE_SIZE / 25);
const LARGE_CALL = { tool: 'Note', cwd: '/work', arguments: { text: LARGE_TEXT } };

const countRows = ({ workspace }, table) =>
  workspace.vault.db.get(`SELECT count(*) AS count FROM ${table}`).count;

test('a large payload and a large output survive a restart, and an erasure deletes their chunks', async () => {
  const { app, outbox, proposeSend } = await startWithOutbox();
  const { execution } = await app.proposeAction('host.tool.call', LARGE_CALL);
  const output = { text: LARGE_TEXT, count: 1 };
  outbox.replies.push({ ...SENT, output });
  const sendId = await proposeSend('Hello');
  await app.approveAndWait(sendId);
  await app.restartWorkspace();

  const { actions, gate, erasure } = app.workspace;
  expect(digestJson(actions.readPayload(actions.get(execution.execution_id)))).toBe(execution.input_hash);
  expect(digestJson((await app.waitForAction(execution.execution_id, 0)).execution.input)).toBe(
    digestJson(LARGE_CALL),
  );
  expect(digestJson((await gate.loadDetail(sendId)).output)).toBe(digestJson(output));
  expect(countRows(app, 'blob_owners')).toBe(2);

  gate.rejectActions([execution.execution_id], '');
  await erasure.eraseActions([execution.execution_id, sendId]);
  expect(countRows(app, 'chunks')).toBe(0);
});

test('a large proposal that a rule denies leaves no chunk', async () => {
  const { app } = await startWithOutbox();
  const rule = { effect: 'deny', capability: 'host.tool.call', project: null, bounds: {} };
  app.workspace.rules.editor.saveRules({ rules: [rule] }, 'editor');
  const { status } = await app.sendRequest('POST', '/v1/actions', {
    capability: 'host.tool.call',
    input: LARGE_CALL,
  });
  expect(status).toBe(403);
  expect(countRows(app, 'chunks')).toBe(0);
});

test('blobs that a crash left staged are deleted at the next start', async () => {
  const { app } = await startWithOutbox();
  const bytes = randomBytes(100_000);
  runSteps(new BlobStore(app.workspace.vault.db).stageBlobs(-1, new Map([[digestBytes(bytes), bytes]])));
  expect(countRows(app, 'chunks')).toBeGreaterThan(0);
  await app.restartWorkspace();
  await expect.poll(() => countRows(app, 'blobs') + countRows(app, 'chunks')).toBe(0);
});

test('concurrent searches find every long document, and a short one behind them', async () => {
  const { app } = await startWithOutbox();
  const ids = [];
  for (const command of [`${'alpha '.repeat(9000)}omega`, `${'beta '.repeat(9000)}omega`, 'make omega']) {
    const input = { ...LARGE_CALL, arguments: { command } };
    ids.unshift((await app.proposeAction('host.tool.call', input)).execution.execution_id);
  }
  const findIds = (text) => app.workspace.history.findIds({ text });
  expect(await Promise.all([findIds('omega'), findIds('beta')])).toEqual([ids, [ids[1]]]);
});
