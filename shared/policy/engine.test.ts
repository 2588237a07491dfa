import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toValueList } from './bound.ts';
import { pathType } from './constraints/path.ts';
import { rangeType } from './constraints/range.ts';
import { PolicyEngine } from './engine.ts';
import { findWiderBound } from './narrowing.ts';

const capability = 'files.copy';
const descriptor = {
  id: capability,
  bounds: [
    { name: 'paths', type: pathType, selectValues: ({ paths }) => paths },
    { name: 'size', type: rangeType, selectValues: ({ size }) => toValueList(size) },
  ],
  extractPayloadAttributes: ({ parts }) => parts,
  findApprovalReason: ({ overwrites }) => (overwrites ? 'it overwrites a file' : null),
};
const engine = new PolicyEngine((id) => (id === capability ? descriptor : undefined));

function createRule(effect, bounds = {}, id = effect) {
  return { id, source: 'setting', effect, capability, bounds };
}

function createContract(...clauses) {
  return { id: 'mission', clauses: clauses.map(([approval, bounds]) => ({ capability, approval, bounds })) };
}

function evaluateParts(parts, inputs) {
  return engine.evaluateAction({ capability, payload: { parts } }, inputs);
}

const DOCS = { paths: ['docs/**'] };
const DOCS_PART = { paths: ['docs/a.md'] };

test('with no matching rule the default decides, and it is to ask', () => {
  const rules = [{ ...createRule('deny'), capability: 'files.delete' }];
  expect(evaluateParts([DOCS_PART], { rules })).toMatchObject({ effect: 'ask', matchedRules: [] });
  expect(evaluateParts([DOCS_PART], { rules, defaultEffect: 'allow' }).effect).toBe('allow');
});

test('the strictest matching rule wins, and the decision names it', () => {
  const [allow, ask] = [createRule('allow'), createRule('ask', DOCS)];
  const deny = { ...createRule('deny', DOCS), reason: 'the docs are frozen' };
  expect(evaluateParts([DOCS_PART], { rules: [allow, ask] })).toMatchObject({
    effect: 'ask',
    matchedRules: [ask],
  });
  expect(evaluateParts([DOCS_PART], { rules: [allow, deny, ask] })).toEqual({
    effect: 'deny',
    matchedRules: [deny],
    reason: deny.reason,
    partEffects: ['deny'],
  });
});

test('an allow rule must match every value, and a deny rule any value', () => {
  const parts = [{ paths: ['docs/a.md', 'src/a.ts'] }];
  expect(evaluateParts(parts, { rules: [createRule('allow', DOCS)] }).effect).toBe('ask');
  expect(evaluateParts(parts, { rules: [createRule('deny', DOCS)] }).effect).toBe('deny');
});

test.each([
  ['a missing attribute', DOCS, [{}]],
  ['an action with no parts', DOCS, []],
  ['a value that cannot be evaluated', DOCS, [{ paths: ['docs/../secret'] }]],
  ['an unknown bound', { owner: 'sam' }, [DOCS_PART]],
])('%s fails an allow rule and a clause, and matches a deny rule', (_title, bounds, parts) => {
  expect(evaluateParts(parts, { rules: [createRule('allow', bounds)] }).effect).toBe('ask');
  expect(evaluateParts(parts, { contracts: [createContract(['standing', bounds])] }).effect).toBe('deny');
  expect(evaluateParts(parts, { rules: [createRule('deny', bounds)] }).effect).toBe('deny');
});

test('a child cannot satisfy a bound that the capability does not declare', () => {
  expect(findWiderBound(descriptor.bounds, { owner: 'sam' }, { owner: 'sam' })?.bound).toBe('owner');
});

test('an input is not denied for an attribute that only the payload has', () => {
  const inputs = { rules: [createRule('deny', DOCS)], contracts: [createContract(['each', DOCS])] };
  expect(engine.evaluateAction({ capability, input: {} }, inputs).effect).toBe('ask');
});

test('the most permissive clause wins inside a contract, and the strictest contract across them', () => {
  const child = createContract(['each', {}], ['standing', DOCS]);
  expect(evaluateParts([DOCS_PART], { contracts: [child] }).effect).toBe('allow');
  expect(evaluateParts([DOCS_PART], { contracts: [child, createContract(['each', {}])] }).effect).toBe('ask');
  expect(
    evaluateParts([DOCS_PART], { contracts: [createContract()], rules: [createRule('allow')] }).effect,
  ).toBe('deny');
});

test("the descriptor's approval reason applies to rules and clauses alike", () => {
  for (const inputs of [
    { rules: [createRule('allow')] },
    { contracts: [createContract(['standing', {}])] },
  ]) {
    expect(evaluateParts([{ overwrites: true }], inputs)).toMatchObject({
      effect: 'ask',
      reason: 'it overwrites a file',
    });
  }
});

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };
const makeOptional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const boundsArbitrary = fc.record({
  paths: makeOptional(
    fc.subarray(['**', 'docs/**', 'docs/*', '**/*.md', 'src/a.ts'], { minLength: 1, maxLength: 2 }),
  ),
  size: makeOptional(fc.record({ max: fc.nat(3) })),
});
const partArbitrary = fc.record({
  paths: makeOptional(fc.subarray(['docs/a.md', 'docs/api/b.md', 'src/a.ts'], { minLength: 1 })),
  size: makeOptional(fc.nat(3)),
});
const partsArbitrary = fc.array(partArbitrary, { minLength: 1, maxLength: 3 });
const createRuleArbitrary = (...effects) =>
  fc
    .tuple(fc.constantFrom(...effects), boundsArbitrary)
    .map(([effect, bounds]) => createRule(effect, bounds));
const inputsArbitrary = fc.record({
  rules: fc.array(createRuleArbitrary('allow', 'allow', 'allow', 'ask', 'deny'), { maxLength: 4 }),
  contracts: fc.array(
    fc
      .array(fc.tuple(fc.constantFrom('each', 'standing'), boundsArbitrary), { maxLength: 3 })
      .map((clauses) => createContract(...clauses)),
    { maxLength: 1 },
  ),
});
const getStrictness = (parts, inputs) => STRICTNESS[evaluateParts(parts, inputs).effect];
const PARAMETERS = { seed: 14, numRuns: 1000 };

test('an action has the effect of its strictest part, in any order of rules', async () => {
  const seen = new Set();
  const property = fc.property(partsArbitrary, inputsArbitrary, (parts, inputs) => {
    const expected = Math.max(...parts.map((part) => getStrictness([part], inputs)));
    seen.add(expected);
    expect(getStrictness(parts, { ...inputs, rules: inputs.rules.toReversed() })).toBe(expected);
  });
  await fc.assert(property, PARAMETERS);
  expect(seen.size).toBe(3);
});

test('adding an ask or deny rule never makes a decision more permissive', async () => {
  const property = fc.property(
    partsArbitrary,
    inputsArbitrary,
    createRuleArbitrary('ask', 'deny'),
    fc.constantFrom('allow', 'ask'),
    (parts, inputs, rule, defaultEffect) => {
      const before = getStrictness(parts, { ...inputs, defaultEffect });
      expect(
        getStrictness(parts, { ...inputs, defaultEffect, rules: [...inputs.rules, rule] }),
      ).toBeGreaterThanOrEqual(before);
    },
  );
  await fc.assert(property, PARAMETERS);
});

test('an allow rule and a standing clause with the same bounds allow the same actions', async () => {
  const property = fc.property(partsArbitrary, boundsArbitrary, (parts, bounds) => {
    const isAllowedByRule = evaluateParts(parts, { rules: [createRule('allow', bounds)] }).effect === 'allow';
    const contracts = [createContract(['standing', bounds])];
    expect(evaluateParts(parts, { contracts }).effect).toBe(isAllowedByRule ? 'allow' : 'deny');
  });
  await fc.assert(property, PARAMETERS);
});
