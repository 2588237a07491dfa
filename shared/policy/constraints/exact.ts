import type { ConstraintType } from '../constraint.ts';

interface ExactOptions<Value> {
  /** Validates and normalises the written value. */
  readonly parseValue?: (written: Value) => Value;
  /** Values with the same key are equal. */
  readonly toKey?: (value: Value) => Value;
}

/** Matches one value. */
export function createExactType<Value extends string | number>({
  parseValue = (written) => written,
  toKey = (value) => value,
}: ExactOptions<Value> = {}): ConstraintType<Value, Value, Value> {
  const isEqual = (left: Value, right: Value): boolean => toKey(left) === toKey(right);
  return {
    parseConstraint: parseValue,
    matchesValue: isEqual,
    containsConstraint: isEqual,
    createExactConstraint: (values) => (new Set(values.map(toKey)).size === 1 ? values[0] : undefined),
    describeConstraint: (constraint) => [String(constraint)],
    describeMismatch: (constraint, value) =>
      `${JSON.stringify(toKey(value))} is not ${JSON.stringify(toKey(constraint))}`,
  };
}
