import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { argumentsType } from './arguments.ts';

test.each([
  [{ equals: ['main'] }, 'main', true],
  [{ equals: ['main'] }, 'next', false],
  [{ equals: ['main'] }, ['main', 'next'], undefined],
  [{ equals: [5] }, '5', undefined],
  [{ equals: [{ a: 1, b: 2 }] }, { b: 2, a: 1 }, true],
  [{ max: 500 }, 500, true],
  [{ max: 500 }, [501, 502], false],
  [{ max: 500 }, '9000', undefined],
  [{ max: 500 }, undefined, undefined],
  [{ matches: ['/srv/docs/**'] }, '/srv/docs/a/b.md', true],
  [{ matches: ['/srv/docs/**'] }, '/srv/other', false],
  [{ matches: ['/srv/docs/**'] }, '/srv/docs/../keys', undefined],
])('the condition %j on %j gives %s', (condition, value, expected) => {
  expect(
    argumentsType.matchesValue([{ name: 'order.field', ...condition }], { order: { field: value } }),
  ).toBe(expected);
});

test('a condition has exactly one test', () => {
  for (const condition of [{}, { equals: [1], max: 1 }, { min: 2, max: 1 }])
    expect(() => argumentsType.parseConstraint([{ name: 'a', ...condition }])).toThrow(
      expect.objectContaining({ code: 'invalid_bounds' }),
    );
});

test('conditions that contain others match every call that those match', async () => {
  const scalar = fc.constantFrom(1, 2, 3, 'a', 'a/b', 'b', null);
  const value = fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }));
  const condition = fc.oneof(
    fc.record({ equals: fc.array(value, { minLength: 1, maxLength: 2 }) }),
    fc.record({ matches: fc.subarray(['*', 'a', 'a/**', '**'], { minLength: 1 }) }),
    fc.record({ max: fc.integer({ min: 1, max: 3 }) }),
  );
  const conditions = condition.map((entry) => [{ name: 'x', ...entry }]);
  const isSound = (outer, inner, x) =>
    !argumentsType.containsConstraint(outer, inner) ||
    argumentsType.matchesValue(inner, { x }) !== true ||
    argumentsType.matchesValue(outer, { x }) === true;
  await fc.assert(fc.property(conditions, conditions, value, isSound), { seed: 1, numRuns: 3000 });
});
