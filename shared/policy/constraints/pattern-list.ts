import type { ConstraintType } from '../constraint.ts';

const MAX_QUOTED_PATTERNS = 10;

export type PatternListType<Value = string> = ConstraintType<string | string[], readonly string[], Value>;

interface PatternSyntax {
  readonly parsePattern: (written: string) => string;
  readonly matchesPattern: (pattern: string, value: string) => boolean;
  readonly containsPattern: (outer: string, inner: string) => boolean;
  /** The pattern that matches only `value`. */
  readonly toPattern: (value: string) => string;
}

/** Matches a value if any pattern in a list does. */
export function createPatternListType(syntax: PatternSyntax): PatternListType {
  return {
    parseConstraint: (written) => [...new Set([written].flat().map(syntax.parsePattern))],
    matchesValue: (patterns, value) => patterns.some((pattern) => syntax.matchesPattern(pattern, value)),
    containsConstraint: (outer, inner) =>
      inner.every((entry) => outer.some((pattern) => syntax.containsPattern(pattern, entry))),
    createExactConstraint: (values) => values.map(syntax.toPattern),
    describeConstraint: (patterns) => patterns,
    describeMismatch(patterns, value) {
      const suffix = patterns.length > MAX_QUOTED_PATTERNS ? ' and others' : '';
      return `${JSON.stringify(value)} is outside ${patterns.slice(0, MAX_QUOTED_PATTERNS).join(', ')}${suffix}`;
    },
  };
}
