import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommandPatterns } from '../policy/command-patterns.ts';
import { createBlankRule, toRuleDraft, toRuleForm } from './rule-form.ts';

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...' \n"\'\\*…$|5a'.split('')) }),
  fc.constantFrom('*', '…', '...', 'true', 'null', '[1]'),
);

function expectRoundTrip(capability, bounds) {
  const definition = { ...createBlankRule(null), capability, bounds };
  expect(toRuleDraft(toRuleForm(definition))).toEqual(definition);
}

test('opening a command rule in the editor and saving it changes no token', async () => {
  const pattern = fc.record({ tokens: fc.array(text, { minLength: 1 }), prefix: fc.boolean() });
  await fc.assert(
    fc.property(fc.array(pattern, { minLength: 1 }), (commands) =>
      expectRoundTrip('host.command.run', { commands }),
    ),
    { seed: 15, numRuns: 300 },
  );
});

test('opening an argument rule in the editor and saving it changes no value or type', async () => {
  const values = fc.array(fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null), fc.array(text)), {
    minLength: 1,
  });
  await fc.assert(
    fc.property(values, (equals) =>
      expectRoundTrip('mcp.tracker.create_issue', {
        arguments: [
          { name: 'team', equals },
          { name: 'path', matches: ['docs/**'] },
          { name: 'count', min: 0 },
        ],
      }),
    ),
    { seed: 15, numRuns: 300 },
  );
});

test('the editor keeps groups, a file without an extension, and bounds that have no field', () => {
  expectRoundTrip('host.command.run', {
    groups: ['edit', 'git'],
    paths: ['Makefile'],
    project: ['/srv/shop'],
  });
  expectRoundTrip('github.content.write', { account: 'octocat' });
});

test('a final asterisk allows further arguments, and quotes keep a token whole', () => {
  expect(parseCommandPatterns(" npm  test *\r\n\ngit commit -m 'a * b'\ngo test ./...")).toEqual([
    { tokens: ['npm', 'test'], prefix: true },
    { tokens: ['git', 'commit', '-m', 'a * b'], prefix: false },
    { tokens: ['go', 'test', './...'], prefix: false },
  ]);
});

test.for([
  ['make && make install', 'shell syntax'],
  ['echo $HOME', 'shell syntax'],
  ['npm run test:*', 'wildcard'],
  ['git * main', 'wildcard'],
  ['*', 'wildcard'],
  ['git commit -m "open', 'stray quote'],
])('the pattern %s is refused, not matched literally', ([pattern, cause]) => {
  expect(() => parseCommandPatterns(pattern)).toThrow(cause);
});
