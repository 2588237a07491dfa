import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { DAY_MS, HOUR_MS } from '../../shared/time.ts';
import { getCustodyVerdict } from '../export/custody-verdict.ts';
import {
  parseExportedActions,
  startExportHarness,
  startWithHistory,
  getVerdictStatuses,
  verifyText,
} from '../export/testing/evidence.ts';
import { SEND } from '../gate/testing/outbox.ts';
import { editPlaintext } from '../store/testing/edit-plaintext.ts';
import { findInFiles } from '../store/testing/scan-files.ts';

const PLAN = 'agent.plan.prepare';

async function storePlan(app, step: string, extra = {}): Promise<string> {
  const { execution } = await app.proposeAction(PLAN, { title: 'Renewals', steps: [step] }, extra);
  await app.workspace.gate.waitUntilIdle();
  return execution.execution_id;
}

async function rejectEdit(app, before: string, after: string): Promise<string> {
  const { execution } = await app.proposeAction('host.file.edit', {
    path: '/project/data.txt',
    before,
    after,
  });
  app.workspace.gate.rejectActions([execution.execution_id], '');
  return execution.execution_id;
}

const createFileText = (lineCount: number) =>
  Array.from({ length: lineCount }, () => `${randomBytes(12).join(' ')}\n`).join('');

test('actions that ended in any way read as erased, and exports still verify and are complete', async () => {
  const { app, ids, exportEvidence, getPins, getDetail } = await startWithHistory();
  expect(await app.workspace.erasure.eraseMatchingActions({})).toEqual({ erased: 10, skipped: 2 });
  await app.restartWorkspace();

  expect(getDetail(ids.sent)).toMatchObject({
    payload: null,
    reason: null,
    hold: null,
    erased_at: expect.any(String),
  });
  expect(getDetail(ids.unknown).erased_at).toBeUndefined();
  expect(getCustodyVerdict(app.workspace.vault, ids.sent).ok).toBe(true);
  const text = await exportEvidence();
  const report = await verifyText(text, getPins());
  expect(report.errors).toEqual([]);
  expect(getVerdictStatuses(report)).toEqual(['confirmed', 'confirmed', 'confirmed']);
  expect(parseExportedActions(text).filter(({ erased_at }) => erased_at)).toHaveLength(10);
  expect(text).not.toMatch(/a private (reason|note|finding)|Think/);
  expect(await app.workspace.erasure.eraseActions([ids.sent, 'exec-absent'])).toEqual({
    erased: 0,
    skipped: 1,
  });
});

test('no ciphertext, key or index entry of erased content stays in any file', async () => {
  const { app } = await startExportHarness();
  const { vault, history, erasure } = app.workspace;
  const { local } = app.workspace.providers;
  const { db } = vault;
  const erased = await storePlan(app, 'zebrafish', { reason: 'quokka' });
  const kept = await storePlan(app, 'zebra');
  expect(await history.findIds({ text: 'zebra' })).toEqual([kept, erased]);
  const stored = db
    .all(
      `SELECT payload AS value FROM payloads WHERE seq = 1 UNION ALL SELECT record FROM actions WHERE seq = 1
       UNION ALL SELECT key FROM action_keys WHERE id = 1 UNION ALL SELECT value FROM notes WHERE owner = 1
       UNION ALL SELECT words FROM search_documents WHERE seq = 1`,
    )
    .map(({ value }) => value);
  // The index stores only the characters in which a token differs from the one before it.
  const tokens = ['zebrafis', 'zebraf', 'quokka'].map((word) =>
    db.cipher.computeSearchToken(word).toLowerCase().slice(3),
  );
  expect(findInFiles(app.home, [...stored, ...tokens])).toHaveLength(8);

  expect(await erasure.eraseMatchingActions({ text: 'zebrafish' })).toEqual({ erased: 1, skipped: 0 });
  expect(findInFiles(app.home, [...stored, ...tokens])).toEqual([]);
  for (const text of ['zebra', 'renewals']) expect(await history.findIds({ text })).toEqual([kept]);
  expect(await history.findIds({ text: erased })).toEqual([erased]);
  expect(local.listLatest({ plans: 9, tasks: 9 }).plans).toMatchObject([{ action_id: kept }]);
});

test('an export under way finishes whole, and the write-ahead log is emptied after it', async () => {
  const { app } = await startExportHarness();
  const { db } = app.workspace.vault;
  const id = await storePlan(app, 'one');
  const { key } = db.get('SELECT key FROM action_keys');
  const snapshot = db.openSnapshot();
  await app.workspace.erasure.eraseActions([id]);
  expect(snapshot.get('SELECT key FROM action_keys').key).toEqual(key);
  snapshot.close();
  await app.advanceClockAndRunTasks(0);
  expect(findInFiles(app.home, [key])).toEqual([]);
});

test('a retry under the key of an erased action runs nothing, and is told of the erasure', async () => {
  const { app, outbox, proposeSend } = await startExportHarness();
  const id = await proposeSend('one', { idempotency_key: 'first' });
  await app.approveAndWait(id);
  await app.workspace.erasure.eraseActions([id]);
  const { execution, receipt } = await app.proposeAction(SEND, { text: 'one' }, { idempotency_key: 'first' });
  expect([execution.execution_id, execution.input, receipt.execution_id]).toEqual([id, {}, id]);
  expect(outbox.sent).toEqual(['one']);
  outbox.observations = [{ action_id: id, key: 'reply', signal: 'responded', evidence: {} }];
  await app.workspace.gate.outcomes.pollProviders();
  expect([app.workspace.gate.outcomes.listOutcomes(id), app.logged]).toEqual([[], []]);
});

test('erasing does not make a record that was edited on disk pass as intact', async () => {
  const { app, completeAction } = await startExportHarness();
  const { vault, actions, erasure } = app.workspace;
  const id = await completeAction('one');
  editPlaintext(
    vault.db,
    'UPDATE actions SET record = ?',
    serialiseCanonicalJson({ ...actions.get(id), agent_name: 'Other' }),
  );
  expect(await erasure.eraseActions([id])).toEqual({ erased: 0, skipped: 1 });
  expect(getCustodyVerdict(vault, id).ok).toBe(false);
});

test('a file is stored once, lasts as long as an action owns it, and gives its space back', async () => {
  const { app } = await startExportHarness();
  const { history, erasure, actions } = app.workspace;
  const original = createFileText(6000);
  const edited = `${original.slice(0, 100_000)}word${original.slice(100_000)}`;
  const first = await rejectEdit(app, original, edited);
  const [{ content_bytes: firstBytes }] = (await history.getUsage()).capabilities;
  expect(firstBytes).toBeLessThan(original.length * 0.6);
  const second = await rejectEdit(app, edited, `word ${edited}`);
  await erasure.compactIfNeeded();
  const usage = await history.getUsage();
  expect(usage.capabilities).toMatchObject([
    { capability: 'host.file.edit', action_count: 2, erased_count: 0 },
  ]);
  expect(usage.capabilities[0].content_bytes - firstBytes).toBeLessThan(10_000);

  await erasure.eraseActions([first]);
  expect(() => actions.readBlob(digestBytes(original))).toThrow();
  expect(Buffer.from(actions.readBlob(digestBytes(edited))).toString()).toBe(edited);
  await erasure.eraseActions([second]);
  const emptied = await history.getUsage();
  expect(emptied.capabilities).toMatchObject([{ erased_count: 2, content_bytes: 0 }]);
  expect(usage.total_bytes - emptied.total_bytes).toBeGreaterThan(firstBytes * 0.9);
});

test('an erasure that is cancelled keeps what it has not reached', async () => {
  const { app } = await startExportHarness();
  for (let index = 0; index < 7; index += 1) await storePlan(app, `step ${index}`);
  const control = new AbortController();
  const erasing = app.workspace.erasure.eraseMatchingActions(
    {},
    { signal: control.signal, onProgress: () => control.abort() },
  );
  await expect(erasing).rejects.toMatchObject({ name: 'AbortError' });
  expect(await app.workspace.history.findIds({ text: 'step' })).toHaveLength(2);
});

test('an erasure whose commit fails leaves the content readable', async () => {
  const { app, getDetail } = await startExportHarness();
  const { vault, history, erasure } = app.workspace;
  const id = await storePlan(app, 'zebra');
  await history.updateIndex();
  vault.db.exec(
    `CREATE TEMP TRIGGER fail BEFORE INSERT ON custody_events BEGIN SELECT RAISE(ABORT, 'full'); END`,
  );
  await expect(erasure.eraseActions([id])).rejects.toThrow('full');
  expect(getDetail(id).payload).toMatchObject({ steps: ['zebra'] });
  expect(await history.findIds({ text: 'zebra' })).toEqual([id]);
});

describe('retention', () => {
  test('erases nothing by default, and then only ended actions of its kind that are old enough', async () => {
    const { app, completeAction, getDetail } = await startExportHarness();
    const [old, email] = [await storePlan(app, 'old'), await completeAction('one')];
    await app.advanceClockAndRunTasks(400 * DAY_MS);
    const recent = await storePlan(app, 'recent');
    const listErased = () => [old, email, recent].filter((id) => getDetail(id).erased_at);
    expect(listErased()).toEqual([]);

    app.workspace.retention.setRule(PLAN, 30);
    await app.advanceClockAndRunTasks(0);
    expect(listErased()).toEqual([old]);
    expect(app.workspace.vault.custody.readSubjectEvents(old).at(-1)).toMatchObject({
      type: 'action.erased',
      data: { cause: 'retention' },
    });
    await app.restartWorkspace();
    await app.advanceClockAndRunTasks(30 * DAY_MS - HOUR_MS);
    expect(listErased()).toEqual([old]);
    await app.advanceClockAndRunTasks(2 * HOUR_MS);
    expect(listErased()).toEqual([old, recent]);
  });

  test('refuses a period that is not a whole number of days from 1', async () => {
    const { retention } = (await startExportHarness()).app.workspace;
    for (const days of [0, -1, 1.5, NaN]) expect(() => retention.setRule(PLAN, days)).toThrow();
    retention.setRule(PLAN, 7);
    retention.setRule(PLAN, null);
    expect(retention.listRules()).toEqual([]);
  });
});

test('an input that is the same as its payload is stored once, and reads back', async () => {
  const { app } = await startExportHarness();
  const input = { command: `make ${randomBytes(200).join(' ')}`, cwd: '/project' };
  const id = (await app.proposeAction('host.command.run', input)).execution.execution_id;
  await app.restartWorkspace();
  expect(app.workspace.gate.getInput(id)).toEqual(input);
  expect(app.workspace.vault.db.get('SELECT length(input) AS bytes FROM payloads').bytes ?? 0).toBeLessThan(
    40,
  );
});
