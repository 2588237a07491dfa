import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findActionSeq } from '../store/action-rows.ts';
import { Database } from '../store/database.ts';
import { PayloadStore } from '../store/payload-store.ts';
import { findInFiles } from '../store/testing/scan-files.ts';
import { Lifecycle } from '../workspace/lifecycle.ts';
import { createMachine } from '../workspace/testing/lifecycle.ts';

const FIXTURES = join(import.meta.dirname, '../workspace/testing/fixtures');
const CONTENT = ['dana@client.example', 'Grüße', 'Renewals'];

/** Opens a workspace of an earlier release. `copies` maps each replaced directory to the fixture that it holds. */
async function openFixture(copies, prepare = (_home) => {}) {
  const machine = createMachine();
  const { home } = machine;
  const expected = JSON.parse(readFileSync(join(FIXTURES, '34b45ea/expected.json'), 'utf8'));
  for (const [name, version] of Object.entries({ '.': '34b45ea', ...copies }))
    cpSync(join(FIXTURES, version, 'workspace'), join(home, name), { recursive: true });
  prepare(home);
  const now = () => Date.parse(expected.saved_at);
  const lifecycle = new Lifecycle({ ...machine, practice: false, now, log() {} });
  onTestFinished(() => lifecycle.close());
  await lifecycle.start();
  await lifecycle.unlockWorkspace(expected.passphrase);
  const workspace = lifecycle.getWorkspace();
  await workspace.runDueTasks();
  return { home, workspace, replaced: workspace.erasure.replacedWorkspaces };
}

test('a replaced copy of the workspace is encrypted, and loses only the content that is erased', async () => {
  const { home, workspace, replaced } = await openFixture({ 'replaced-a': '34b45ea' });
  expect(await replaced.listWorkspaces()).toMatchObject([{ name: 'replaced-a', is_maintained: true }]);
  expect(findInFiles(home, CONTENT)).toEqual([]);

  const ids = await workspace.history.findIds({ status: 'completed' });
  await workspace.erasure.eraseActions(ids.slice(0, 2));
  const db = new Database(join(home, 'replaced-a/countersign.db'), { cipher: workspace.vault.db.cipher });
  onTestFinished(() => db.close());
  const hasPayload = (id) => new PayloadStore(db).readPayload(findActionSeq(db, id), 'payload') !== null;
  expect(ids.map(hasPayload)).toEqual([false, false, true]);
});

test('a damaged copy and another workspace are left as they are, reported, and can be deleted', async () => {
  const { home, replaced } = await openFixture(
    { 'replaced-damaged': '34b45ea', 'replaced-other': '960057a' },
    (directory) => writeFileSync(join(directory, 'replaced-damaged/countersign.db'), 'damaged'.repeat(1000)),
  );
  expect(await replaced.listWorkspaces()).toMatchObject([{ is_maintained: false }, { is_maintained: false }]);
  const original = readFileSync(join(FIXTURES, '960057a/workspace/countersign.db'));
  expect(readFileSync(join(home, 'replaced-other/countersign.db')).equals(original)).toBe(true);

  await expect(replaced.deleteWorkspace('..')).rejects.toMatchObject({ code: 'not_found' });
  await replaced.deleteWorkspace('replaced-other');
  expect(existsSync(join(home, 'replaced-other'))).toBe(false);
  expect(findInFiles(home, CONTENT)).toEqual([]);
});
