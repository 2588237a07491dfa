import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { argvType } from './argv.ts';
import { emailType } from './email.ts';
import { createExactType } from './exact.ts';
import { createGlobType } from './glob.ts';
import { hostType } from './host.ts';
import { pathType } from './path.ts';
import { rangeType } from './range.ts';

const pickSome = (...values) => fc.subarray(values, { minLength: 1, maxLength: 2 });
const GLOBS = pickSome('**', '*', 'a/*', 'a/**', 'a/?', '**/b', 'a/b');
const NAMES = ['a', 'b', 'a/b', 'a/bb', 'a/*', 'a/b/c'];
const COMMANDS = [['git'], ['git', 'log'], ['git log'], ['git', 'log', '-p'], ['git', 'push']];

const TYPES = [
  [
    'exact',
    createExactType({ toKey: (value) => value.toLowerCase() }),
    fc.constantFrom('a', 'A', 'b'),
    ['a', 'B'],
  ],
  ['glob', createGlobType(), GLOBS, NAMES],
  ['path', pathType, GLOBS, NAMES],
  [
    'email',
    emailType,
    pickSome('*', '*@a.example', 'Li@a.example', '@b.a.example'),
    ['li@a.example', 'jo@a.example', 'li@b.a.example'],
  ],
  [
    'host',
    hostType,
    pickSome('a.example', '*.a.example', '*.b.a.example', 'B.a.example', 'a.example:8080'),
    ['a.example', 'b.a.example', 'c.b.a.example', 'ba.example', 'a.example:8080'],
  ],
  [
    'argv',
    argvType,
    fc.array(fc.record({ tokens: fc.constantFrom(...COMMANDS), prefix: fc.boolean() }), {
      minLength: 1,
      maxLength: 2,
    }),
    COMMANDS,
  ],
  [
    'range',
    rangeType,
    fc.record({ min: fc.nat(2), max: fc.integer({ min: 2, max: 4 }) }, { requiredKeys: [] }),
    [-1, 0, 1, 2, 3, 5],
  ],
];

describe.each(TYPES)('%s', (_name, type, written, values) => {
  test('a constraint matches every value of a constraint that it contains', async () => {
    const constraint = written.map((value) => type.parseConstraint(value));
    const results = new Set();
    const property = fc.property(constraint, constraint, (outer, inner) => {
      expect(type.containsConstraint(outer, outer)).toBe(true);
      const isContained = type.containsConstraint(outer, inner);
      results.add(isContained);
      const unmatched = values.filter(
        (value) => type.matchesValue(inner, value) && !type.matchesValue(outer, value),
      );
      return !isContained || unmatched.length === 0;
    });
    await fc.assert(property, { seed: 14, numRuns: 300 });
    expect(results.size).toBe(2);
  });

  test('an exact constraint matches its value and no other', () => {
    for (const value of values) {
      const exact = type.parseConstraint(type.createExactConstraint([value]));
      expect(values.filter((other) => type.matchesValue(exact, other))).toEqual([value]);
    }
  });
});

test.each([
  ['*.a.example', 'a.example', false],
  ['*.a.example', 'b.a.example', true],
  ['*.a.example', 'ba.example', false],
  ['a.example', 'a.example:8080', false],
  ['Bücher.example', 'xn--bcher-kva.example', true],
])('the host pattern %s matches %s: %s', (pattern, host, expected) => {
  expect(hostType.matchesValue(hostType.parseConstraint(pattern), host)).toBe(expected);
});

test('a host with a literal * does not become a wildcard', () => {
  expect(hostType.matchesValue(hostType.createExactConstraint(['*.a.example']), 'b.a.example')).toBe(false);
});

test.each(['/etc/passwd', '../a', 'docs/../../a'])(
  'the path %s is outside the root, so no glob matches it',
  (path) => {
    expect(pathType.matchesValue(['**'], path)).toBeUndefined();
  },
);

test.each([
  ['a host with a path', hostType, 'a.example/docs'],
  ['a host with an inner wildcard', hostType, 'a.*.example'],
  ['a command with no program', argvType, [{ tokens: [], prefix: true }]],
  ['a reversed range', rangeType, { min: 2, max: 1 }],
])('%s is refused', (_title, type, written) => {
  expect(() => type.parseConstraint(written)).toThrow(expect.objectContaining({ code: 'invalid_bounds' }));
});

test('a description keeps the boundaries of tokens and the ends of a range', () => {
  expect(argvType.describeConstraint([{ tokens: ['git', 'log -p'], prefix: true }])).toEqual([
    'git "log -p" …',
  ]);
  expect([{ min: 1 }, { max: 2 }, { min: 1, max: 2 }].flatMap(rangeType.describeConstraint)).toEqual([
    'at least 1',
    'at most 2',
    '1 to 2',
  ]);
});
