import { createBoundsError, type ConstraintType } from '../constraint.ts';

/** Literal tokens, starting with the program. With `prefix`, any further arguments may follow. */
export type ArgvPattern = { readonly tokens: readonly string[]; readonly prefix: boolean };

function containsPattern(outer: ArgvPattern, inner: ArgvPattern): boolean {
  const startsWithTokens = outer.tokens.every((token, index) => token === inner.tokens[index]);
  return startsWithTokens && (outer.prefix || (!inner.prefix && outer.tokens.length === inner.tokens.length));
}

export function formatTokens(tokens: readonly string[]): string {
  return tokens.map((token) => (/^[\w@%+=:,./-]+$/.test(token) ? token : JSON.stringify(token))).join(' ');
}

function formatPattern({ tokens, prefix }: ArgvPattern): string {
  return formatTokens(tokens) + (prefix ? ' …' : '');
}

/** Matches a parsed command token by token, never as text. */
export const argvType: ConstraintType<readonly ArgvPattern[], readonly ArgvPattern[], readonly string[]> = {
  parseConstraint(patterns) {
    if (patterns.every(({ tokens }) => tokens[0])) return patterns;
    throw createBoundsError('A command pattern has no program. Give the program as its first token.');
  },
  matchesValue: (patterns, tokens) =>
    patterns.some((pattern) => containsPattern(pattern, { tokens, prefix: false })),
  containsConstraint: (outer, inner) =>
    inner.every((entry) => outer.some((pattern) => containsPattern(pattern, entry))),
  createExactConstraint: (commands) => commands.map((tokens) => ({ tokens, prefix: false })),
  describeConstraint: (patterns) => patterns.map(formatPattern),
  describeMismatch: (_patterns, tokens) => `${formatTokens(tokens)} matches no command pattern`,
};
