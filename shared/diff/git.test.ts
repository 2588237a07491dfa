import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { compareContents } from './compare.ts';
import { createLockfile, LINES_PER_PACKAGE } from './testing/lockfile.ts';

const SEED = 20;
const createRange = (length) => Array.from({ length }, (_, index) => index);
const joinLines = (values) => values.map((value) => `${value}\n`).join('');

/** Runs one `git diff --numstat` over all `pairs`. */
function countWithGit(pairs, ...options) {
  const directory = mkdtempSync(join(tmpdir(), 'diff-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const [sideIndex, side] of ['a', 'b'].entries()) {
    mkdirSync(join(directory, side));
    for (const [index, pair] of pairs.entries())
      writeFileSync(join(directory, side, `${index}`), pair[sideIndex]);
  }
  const { stdout, status } = spawnSync(
    'git',
    ['diff', '--no-index', '--no-renames', '--numstat', ...options, 'a', 'b'],
    {
      cwd: directory,
      encoding: 'utf8',
      env: { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' },
    },
  );
  expect(status).toBe(1);
  const counts = pairs.map(() => ({ added: 0, removed: 0 }));
  for (const [, added, removed, index] of stdout.matchAll(/^(\d+)\t(\d+)\t.*\/(\d+)$/gm))
    counts[index] = { added: Number(added), removed: Number(removed) };
  return counts;
}

/** Also asserts that the edits turn `before` into `after`. */
function countChanges([before, after]) {
  const comparison = compareContents(before, after);
  const parts = [];
  let index = 0;
  for (const edit of comparison.edits) {
    parts.push(
      comparison.before.lines.slice(index, edit.before),
      comparison.after.lines.slice(edit.after, edit.after + edit.added),
    );
    index = edit.before + edit.removed;
  }
  expect([...parts, comparison.before.lines.slice(index)].flat().join('') === after).toBe(true);
  return { added: comparison.counts.added, removed: comparison.counts.removed };
}

test('the counts of random files equal those of git diff --minimal', async () => {
  const file = fc.string({
    unit: fc.constantFrom('a\n', 'b\n', '  c\n', '}\n', '\n', 'd\r\n'),
    minLength: 30,
    maxLength: 120,
    size: 'max',
  });
  const pairs = await fc.sample(fc.tuple(file, file), { seed: SEED, numRuns: 300 });
  expect(pairs.map(countChanges)).toEqual(countWithGit(pairs, '--minimal'));
});

test('the counts of lockfiles with added, removed and upgraded packages equal those of git diff --minimal', async () => {
  const operation = fc.constantFrom('keep', 'keep', 'keep', 'keep', 'keep', 'add', 'remove', 'upgrade');
  const samples = await fc.sample(fc.array(operation, { minLength: 200, maxLength: 3000, size: 'max' }), {
    seed: SEED,
    numRuns: 8,
  });
  const pairs = samples.map((operations) => {
    const selectIds = (excluded) =>
      createRange(operations.length).filter((id) => operations[id] !== excluded);
    const getVersion = (id) => `${operations[id] === 'upgrade' ? 2 : 1}.${id % 7}.0`;
    return [createLockfile(selectIds('add')), createLockfile(selectIds('remove'), getVersion)];
  });
  expect(pairs.map(countChanges)).toEqual(countWithGit(pairs, '--minimal'));
});

test.each([900, 7700])(
  'packages added to a lockfile of %i are whole entries, and remove nothing',
  (count) => {
    const ids = createRange(count);
    const pair = [createLockfile(ids.filter((id) => id % 4 !== 1)), createLockfile(ids)];
    const expected = { added: (count / 4) * LINES_PER_PACKAGE, removed: 0 };
    expect([countChanges(pair), ...countWithGit([pair], '--minimal')]).toEqual([expected, expected]);
    const { edits, after } = compareContents(...pair);
    expect(edits).toHaveLength(count / 4);
    expect(edits.filter((edit) => !after.lines[edit.after].includes('node_modules/'))).toEqual([]);
  },
);

test('large changes with moved blocks or no unique line are no longer than those of git diff', async () => {
  const digits = await fc.sample(fc.noBias(fc.nat(9)), { seed: SEED, numRuns: 40_000 });
  const numbers = createRange(30_000);
  const pairs = [
    [numbers, [...numbers.slice(6000), ...numbers.slice(0, 6000)]],
    [numbers.slice(0, 5000), numbers.slice(0, 5000).toReversed()],
    [digits.slice(0, 30_000), digits.slice(0, 25_000).toSpliced(5000, 0, ...digits.slice(35_000))],
    [digits, digits.map((digit, index) => (index % 9 ? digit : (digit + 1) % 10))],
    [numbers.map((number) => number % 2), numbers.flatMap((number) => (number % 5 ? number % 2 : [0, 0, 1]))],
    [digits.slice(0, 8000), digits.slice(8000, 16_000)],
  ].map((pair) => pair.map(joinLines));
  const expected = countWithGit(pairs);
  for (const [index, { added }] of pairs.map(countChanges).entries())
    expect(added, `pair ${index}`).toBeLessThanOrEqual(expected[index].added * 1.01);
});
