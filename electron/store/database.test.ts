import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from './database.ts';
import { openDatabase } from './migrate.ts';

function openTestDatabase() {
  const directory = mkdtempSync(join(tmpdir(), 'countersign-'));
  const db = new Database(join(directory, 'test.db'));
  onTestFinished(() => {
    db.close();
    rmSync(directory, { recursive: true });
  });
  return db;
}

test('every commit is synced', () => {
  const db = openTestDatabase();
  const pragmas = ['journal_mode', 'synchronous', 'fullfsync'].map((name) => db.get(`PRAGMA ${name}`)[name]);
  expect(pragmas).toEqual(['wal', 2, 1]);
});

test('a failed transaction undoes its rows and its memory, nested work included', () => {
  const db = openTestDatabase();
  db.exec('CREATE TABLE t (n)');
  const calls = [];
  const insertRow = (n) => {
    db.run('INSERT INTO t VALUES (?)', n);
    db.afterCommit(() => calls.push(`committed ${n}`));
    db.onRollback(() => calls.push(`undone ${n}`));
  };
  expect(() =>
    db.transaction(() => {
      insertRow(1);
      db.transaction(() => insertRow(2));
      throw new Error('no');
    }),
  ).toThrow('no');
  db.transaction(() => insertRow(3));
  expect(calls).toEqual(['undone 2', 'undone 1', 'committed 3']);
  expect(db.all('SELECT n FROM t').map((row) => row.n)).toEqual([3]);
});

test('opening a database again changes nothing, and one from a newer release is refused', async () => {
  const { path } = openTestDatabase();
  const dataKey = new Uint8Array(32);
  (await openDatabase(path, dataKey)).close();
  const db = await openDatabase(path, dataKey);
  expect(db.commits).toBe(0);
  db.exec('PRAGMA user_version = 999');
  db.close();
  await expect(openDatabase(path, dataKey)).rejects.toMatchObject({ code: 'newer_database' });
});
