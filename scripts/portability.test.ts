import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSkipReason } from '../shared/testing/system-features.ts';
import { resolvePackageName } from './apt.ts';
import { ROOT } from './root.ts';

const POSIX_USAGE = /symlinkSync\(|\.mode & |'\/bin\/(ba)?sh'|\('bash'|'openssl'|start(Authority|Dovecot)\(/;
const GUARD = /lacksFeatures\(|DOVECOT_SKIP_REASON|(skip|skipIf|runIf)\(\s*process\.platform/;

test('a test file that needs a POSIX feature or program says when it skips', () => {
  const pathspecs = [
    '*.test.ts',
    'e2e/*.spec.ts',
    ':!e2e/agents/',
    ':!electron/providers/host/shell/',
    ':!scripts/portability.test.ts',
  ];
  const files = execFileSync('git', ['ls-files', '--', ...pathspecs], { cwd: ROOT, encoding: 'utf8' })
    .trim()
    .split('\n');
  const unguarded = files.filter((file) => {
    const source = readFileSync(join(ROOT, file), 'utf8').replaceAll(/^.*'junction'.*$/gm, '');
    return POSIX_USAGE.test(source) && !GUARD.test(source);
  });
  expect(files.length).toBeGreaterThan(100);
  expect(unguarded).toEqual([]);
});

test('only Windows skips the tests of modes, links and shells', () => {
  for (const feature of ['symbolic links', 'file modes', 'a POSIX shell'])
    expect(['linux', 'darwin', 'win32'].filter((platform) => findSkipReason(feature, platform))).toEqual([
      'win32',
    ]);
});

test('a library is installed under its t64 name where the distribution has one', () => {
  const isOnUbuntu2404 = (name) => ['libasound2t64', 'libnss3'].includes(name);
  expect(['libasound2', 'libnss3', 'git'].map((name) => resolvePackageName(name, isOnUbuntu2404))).toEqual([
    'libasound2t64',
    'libnss3',
    'git',
  ]);
});
