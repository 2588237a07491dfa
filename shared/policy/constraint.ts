import { z } from 'zod';
import type { Json } from '../json.ts';
import { Refusal } from '../refusal.ts';

/** The size of one constraint. */
export const CONSTRAINT_LIMITS = { patterns: 500, patternCharacters: 1024 } as const;

export const nameSchema = z.string().min(1).max(CONSTRAINT_LIMITS.patternCharacters);
export const patternsSchema = z.union([
  nameSchema,
  z.array(nameSchema).min(1).max(CONSTRAINT_LIMITS.patterns),
]);

/**
 * A kind of restriction on one attribute. `Written` is the form in a request, `Constraint` the normalised form that is
 * stored and signed, and `Value` one value of the attribute.
 */
export interface ConstraintType<Written = unknown, Constraint = Json, Value = unknown> {
  /** Throws `invalid_bounds` if `written` is malformed. */
  parseConstraint(written: Written): Constraint;
  /** Undefined if the result cannot be determined, which is treated as a missing attribute. */
  matchesValue(constraint: Constraint, value: Value): boolean | undefined;
  /** True only if `outer` matches every value that `inner` matches. A false negative is allowed. */
  containsConstraint(outer: Constraint, inner: Constraint): boolean;
  /** The narrowest constraint that matches all `values`, or undefined if this type cannot express one. */
  createExactConstraint(values: readonly Value[]): Written | undefined;
  /** The constraint's entries, for display. They are untrusted text. */
  describeConstraint(constraint: Constraint): readonly string[];
  /** Why `value` does not match, for an error message. */
  describeMismatch(constraint: Constraint, value: Value): string;
}

export function createBoundsError(message: string): Refusal {
  return new Refusal('invalid_bounds', message);
}
