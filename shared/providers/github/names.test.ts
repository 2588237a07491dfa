import { spawnSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWorkflowPath } from '../../diff/workflow-path.ts';
import { normaliseBranch, normalisePath, normaliseRef } from './names.ts';

test.each([
  ['./docs//a.md', 'docs/a.md'],
  ['docs/./Q3 plan #2.md', 'docs/Q3 plan #2.md'],
  ['%2e%2e/..a', '%2e%2e/..a'],
  ['.gitignore', '.gitignore'],
])('the path %j is %j', (path, normal) => {
  expect(normalisePath(path)).toBe(normal);
});

test.each([
  ['docs/../a', '".."'],
  ['/a', 'absolute'],
  ['docs/', 'directory'],
  ['.', 'directory'],
  ['docs\\a', 'backslash'],
  ['a\nb', 'control'],
  ['.git/config', '.git'],
  ['a/.GIT./hooks', '.git'],
  ['.g\u200cit/config', '.git'],
])('the path %j is refused', (path, cause) => {
  expect(() => normalisePath(path)).toThrow(
    expect.objectContaining({ code: 'invalid_path', message: expect.stringContaining(cause) }),
  );
});

test('a branch name has one canonical form', () => {
  expect(normaliseBranch('refs/heads/fix/a')).toBe('fix/a');
  expect(normaliseRef('refs/tags/v1')).toBe('refs/tags/v1');
  for (const name of [
    'refs/heads/refs/heads/main',
    'refs/heads/refs/tags/v1',
    'refs/tags/v1',
    'HEAD',
    'a'.repeat(40),
    'fork:main',
  ]) {
    expect(() => normaliseBranch(name)).toThrow(expect.objectContaining({ code: 'invalid_ref' }));
  }
});

test('git agrees on which branch names are allowed', async () => {
  const name = fc.string({
    unit: fc.constantFrom('a', 'b', 'é', '.', '/', '.lock', '@{', '-', '#', '^'),
    minLength: 1,
    maxLength: 4,
  });
  const isAllowed = (branch: string) => {
    try {
      return normaliseBranch(branch) === branch;
    } catch {
      return false;
    }
  };
  await fc.assert(
    fc.property(
      name,
      (branch) =>
        isAllowed(branch) === (spawnSync('git', ['check-ref-format', '--branch', branch]).status === 0),
    ),
    { seed: 3, numRuns: 100 },
  );
});

test('workflow files are those that GitHub Actions runs', () => {
  const paths = [
    '.github/workflows/a.yml',
    '.github/actions/a/action.yml',
    '.github/workflows.md',
    'a/.github/workflows/a.yml',
  ];
  expect(paths.map(isWorkflowPath)).toEqual([true, true, false, false]);
});
