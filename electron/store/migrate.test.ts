import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { Database } from './database.ts';
import { openDatabase } from './migrate.ts';

/** The migration from 6 moves ciphertext without reading it, so any key serves. */
const DATA_KEY = new Uint8Array(32);

function copyDatabase6() {
  const path = join(createTemporaryHome(), 'countersign.db');
  cpSync(
    join(import.meta.dirname, '../workspace/testing/fixtures/database-6/workspace/countersign.db'),
    path,
  );
  const db = new Database(path);
  onTestFinished(() => db.close());
  return db;
}

function readSchema(db) {
  return {
    version: db.get('PRAGMA user_version').user_version,
    objects: db
      .all('SELECT name, sql FROM sqlite_schema ORDER BY name')
      .map(({ name, sql }) => [name, sql?.replaceAll(/\s*--.*/g, '')]),
  };
}

test('a migrated database 6 has the schema of a new one, and its unsettled records have moved', async () => {
  const old = copyDatabase6();
  const unsettled = old.all(
    `SELECT seq, record FROM actions WHERE status IN ('awaiting_approval', 'outcome_unknown') ORDER BY seq`,
  );
  expect(unsettled).toHaveLength(2);
  const migrated = await openDatabase(old.path, DATA_KEY);
  const created = await openDatabase(join(createTemporaryHome(), 'new.db'), DATA_KEY);
  onTestFinished(() => [migrated, created].forEach((db) => db.close()));
  expect(readSchema(migrated)).toEqual(readSchema(created));
  expect(migrated.all('SELECT * FROM unsettled_records')).toEqual(unsettled);
  expect(migrated.all('SELECT seq FROM actions WHERE record = 0 ORDER BY seq')).toEqual(
    unsettled.map(({ seq }) => ({ seq })),
  );
});

test('a migration from database 6 that fails changes nothing', async () => {
  const old = copyDatabase6();
  old.exec(`CREATE TRIGGER fail BEFORE UPDATE ON actions BEGIN SELECT raise(FAIL, 'write failed'); END`);
  const before = [readSchema(old), old.all('SELECT * FROM actions')];
  await expect(openDatabase(old.path, DATA_KEY)).rejects.toMatchObject({ code: 'migration_failed' });
  expect([readSchema(old), old.all('SELECT * FROM actions')]).toEqual(before);
});
