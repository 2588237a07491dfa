import { createBoundsError, type ConstraintType } from '../constraint.ts';

/** Inclusive. An absent end is unlimited. */
export type NumberRange = { readonly min?: number; readonly max?: number };

function containsRange({ min = -Infinity, max = Infinity }: NumberRange, inner: NumberRange): boolean {
  return min <= (inner.min ?? -Infinity) && (inner.max ?? Infinity) <= max;
}

function formatRange({ min, max }: NumberRange): string {
  if (min === undefined) return max === undefined ? 'any number' : `at most ${max}`;
  return max === undefined ? `at least ${min}` : `${min} to ${max}`;
}

export const rangeType: ConstraintType<NumberRange, NumberRange, number> = {
  parseConstraint(range) {
    if ((range.min ?? -Infinity) <= (range.max ?? Infinity)) return range;
    throw createBoundsError(`The range's min (${range.min}) is above its max (${range.max}). Swap them.`);
  },
  matchesValue: (range, value) =>
    Number.isNaN(value) ? undefined : containsRange(range, { min: value, max: value }),
  containsConstraint: containsRange,
  createExactConstraint: (values) =>
    values.length === 0 ? undefined : { min: Math.min(...values), max: Math.max(...values) },
  describeConstraint: (range) => [formatRange(range)],
  describeMismatch: (range, value) => `${value} is not ${formatRange(range)}`,
};
