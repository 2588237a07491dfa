import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getFuzzParameters, joinFragments } from '../../../shared/testing/fuzz.ts';
import { createTemporaryHome } from '../../custody/testing/vault.ts';
import { createPathMatcher } from './attribute-pattern.ts';

const PATHS = 'a b A ab aab a.b .a é (a) * a/b a/a/b b/a b/.a/ab a/b/a/b a-b {a}'.split(' ');

test('a pattern matches the paths that git matches', async () => {
  const fragments = [
    ...Array.from('aab.?é(){}'),
    '*',
    '[ab]',
    '[!a]',
    '[^a-b]',
    '[Aa]',
    '[[:upper:]]',
    '\\*',
    '\\a',
  ];
  const segment = fc.oneof(
    joinFragments(fragments, 3).filter((text) => !text.includes('**')),
    fc.constantFrom('**', '*', 'a'),
  );
  const pattern = fc
    .tuple(
      fc.constantFrom('', '', '/'),
      fc.array(segment, { minLength: 1, maxLength: 3 }),
      fc.constantFrom('', '', '', '/', '['),
    )
    .map(([prefix, segments, suffix]) => prefix + segments.join('/') + suffix);
  const patterns = await fc.sample(pattern, getFuzzParameters(300));
  const cwd = createTemporaryHome();
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' };
  const runGit = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  runGit('init', '--quiet');
  writeFileSync(join(cwd, '.gitattributes'), patterns.map((text, index) => `${text} p${index}\n`).join(''));
  const output = runGit('-c', 'core.ignoreCase=false', 'check-attr', '-z', '--all', '--', ...PATHS);
  const matches = new Set(output.split('\0set\0'));
  expect(matches.size).toBeGreaterThan(patterns.length / 2);
  const disagreements = patterns.flatMap((text, index) => {
    const matchesPath = createPathMatcher(text);
    return PATHS.filter((path) => matchesPath(path) !== matches.has(`${path}\0p${index}`)).map(
      (path) => `${text} ${path}`,
    );
  });
  expect(disagreements.slice(0, 12)).toEqual([]);
});

test('a pattern with many stars is decided, where a regular expression would backtrack without end', () => {
  const matchesPath = createPathMatcher(`${'*a'.repeat(40)}*b`);
  expect([matchesPath('a'.repeat(200)), matchesPath(`${'a'.repeat(200)}b`)]).toEqual([false, true]);
});
