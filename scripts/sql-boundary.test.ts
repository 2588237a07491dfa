import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './root.ts';

/** A string that starts an SQL statement, a query through `Database`, or an import of a SQLite binding. */
const SQL_USE =
  /['"`]\s*(SELECT|INSERT|REPLACE|UPDATE|DELETE FROM|CREATE|ALTER|DROP|PRAGMA|VACUUM|ATTACH)\s|\bdb\.(get|all|run|exec|iterate)\b|['/:]sqlite';/;

function listFilesWithSql(): string[] {
  return globSync('{electron,shared,client,renderer}/**/*.{ts,tsx}', { cwd: ROOT })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => !/\.test\.tsx?$|\/testing\//.test(path))
    .filter((path) => SQL_USE.test(readFileSync(join(ROOT, path), 'utf8')));
}

test('all SQL is in electron/store', () => {
  const paths = listFilesWithSql();
  expect(paths).toContain('electron/store/notes.ts');
  expect(paths.filter((path) => !path.startsWith('electron/store/'))).toEqual([]);
});
