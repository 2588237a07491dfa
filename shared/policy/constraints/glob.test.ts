import * as fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { getFuzzParameters } from '../../testing/fuzz.ts';
import { escapeGlob, containsGlob, matchesGlob, normaliseGlob } from './glob.ts';

const joinParts = (parts, maxLength, separator) =>
  fc.array(parts, { minLength: 1, maxLength }).map((all) => all.join(separator));
const segment = joinParts(fc.constantFrom('a', 'b', '*', '?'), 3, '').map((text) =>
  text.replace(/\*+/g, '*'),
);
const glob = joinParts(fc.oneof(segment, segment, fc.constant('**')), 3, '/');
const SEGMENTS = ['a', 'b', 'c', 'ab', 'ba', 'aab', 'acb'];
const deeper = (names) => names.flatMap((name) => SEGMENTS.map((last) => `${name}/${last}`));
const NAMES = [...SEGMENTS, ...deeper(SEGMENTS), ...deeper(deeper(SEGMENTS)), 'a/b/c/a', 'b/a/c/c/b'];

test.each([
  ['docs/**', 'docs/a/b.md', true],
  ['docs/**', 'docs/.hidden', true],
  ['docs/**', 'docs', false],
  ['docs/**', 'docs-private/a.md', false],
  ['docs/**', 'Docs/a.md', false],
  ['agent/*', 'agent/a/b', false],
  ['**/*.md', 'README.md', true],
  ['app/[id]/page.tsx', 'app/[id]/page.tsx', true],
  ['app/[id]/page.tsx', 'app/i/page.tsx', false],
  ['?.md', '😀.md', true],
  ['a.md', '*.md', false],
  ['?.md', '*.md', true],
])('%s on %s is %s', (pattern, name, expected) => {
  expect(matchesGlob(pattern, name)).toBe(expected);
});

test('matching agrees with picomatch', async () => {
  const property = fc.property(glob, (pattern) => {
    // picomatch lets a final ** match nothing, where we follow git and want one segment at least.
    const theirs = picomatch(pattern.replace(/\*\*$/, '**/*'), { dot: true });
    expect(NAMES.filter((name) => matchesGlob(pattern, name))).toEqual(NAMES.filter((name) => theirs(name)));
  });
  await fc.assert(property, getFuzzParameters(200, 4));
});

test('a glob that covers another matches all that the other does', async () => {
  let covered = 0;
  const property = fc.property(glob, glob, (outer, inner) => {
    if (!containsGlob(outer, inner)) return true;
    covered += 1;
    return NAMES.every((name) => !matchesGlob(inner, name) || matchesGlob(outer, name));
  });
  await fc.assert(property, getFuzzParameters(2000, 4));
  expect(covered).toBeGreaterThan(200);
});

test.each([
  ['docs/**', 'docs/api/**', true],
  ['docs/**', 'docs/**/*.md', true],
  ['agent/*', 'agent/docs-*', true],
  ['agent/*', 'agent/**', false],
  ['docs/?', 'docs/*', false],
  ['docs/*.md', 'docs/*', false],
])('%s covers %s: %s', (outer, inner, expected) => {
  expect(containsGlob(outer, inner)).toBe(expected);
});

test('an escaped name survives normalisation and matches itself alone', () => {
  for (const name of ['!a', 'a*b', 'what?.md', '{a,b}.md']) {
    const exact = normaliseGlob(escapeGlob(name));
    expect(matchesGlob(exact, name)).toBe(true);
    expect(matchesGlob(exact, name.replace(/[*?!{]/, 'x'))).toBe(false);
    expect(normaliseGlob(exact)).toBe(exact);
  }
});

test('ordinary spellings of a folder are one glob', () => {
  expect(['docs/', './docs/**', '/docs//**'].map(normaliseGlob)).toEqual(['docs/**', 'docs/**', 'docs/**']);
});

test.each([
  ['!secrets/**', 'negation'],
  ['docs/*.{md,txt}', 'braces'],
  ['docs/../**', '".."'],
  ['docs\\guide', 'backslash'],
  ['.', 'matches nothing'],
])('%s is refused', (pattern, cause) => {
  expect(() => normaliseGlob(pattern)).toThrow(cause);
});

test('a pattern built to backtrack is answered', () => {
  expect(matchesGlob(`${'*a'.repeat(200)}b`, 'a'.repeat(1000))).toBe(false);
  expect(matchesGlob(`${'**/a/'.repeat(100)}b`, `${'a/'.repeat(400)}c`)).toBe(false);
});
