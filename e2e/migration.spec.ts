import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { findInFiles } from '../electron/store/testing/scan-files.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { openScreen } from './window.ts';

const FIXTURE = join(import.meta.dirname, '../electron/workspace/testing/fixtures/34b45ea');
/** Makes the migration last long enough to be seen and killed. */
const PAD_SQL = `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 400000)
  INSERT INTO notes SELECT 'padding', n, n FROM numbers`;

test('a workspace of an earlier release is encrypted behind a progress bar, and survives a kill', async ({
  launch,
}) => {
  const { passphrase } = JSON.parse(readFileSync(join(FIXTURE, 'expected.json'), 'utf8'));
  const app = await launch({ practice: false, keychain: false, start: false });
  cpSync(join(FIXTURE, 'workspace'), app.home, { recursive: true });
  function runSql(sql: string): void {
    const database = new DatabaseSync(join(app.home, 'countersign.db'));
    database.exec(sql);
    database.close();
  }
  async function unlockWorkspace(): Promise<void> {
    await app.start();
    await app.page.getByLabel('Passphrase').fill(passphrase);
    await app.page.keyboard.press('Enter');
  }

  runSql(PAD_SQL);
  await unlockWorkspace();
  await expect(app.page.getByRole('progressbar', { name: 'Encrypted' })).toHaveAttribute(
    'aria-valuenow',
    /^[1-9]/,
  );
  await inspectScreen(app, 'migrating');
  await app.stop({ kill: true });
  expect(existsSync(join(app.home, 'countersign.db.migrating'))).toBe(true);

  runSql(`DELETE FROM notes WHERE topic = 'padding'`);
  await unlockWorkspace();
  await openScreen(app.page, 'History');
  await app.page.getByRole('searchbox').fill('grüß');
  await expect(app.page.getByRole('option', { name: /dana@client\.example/ })).toHaveCount(4);
  expect(findInFiles(app.home, ['dana@client.example', 'Grüße', 'Renewals'])).toEqual([]);
});
