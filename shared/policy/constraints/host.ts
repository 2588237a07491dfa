import { createBoundsError } from '../constraint.ts';
import { createPatternListType } from './pattern-list.ts';

const PATTERN = /^(\*\.)?([^\s*/\\?#@%]+)$/u;

function parsePattern(written: string): string {
  const [, wildcard = '', host] = PATTERN.exec(written.trim()) ?? [];
  if (host === undefined || !URL.canParse(`https://${host}`)) {
    throw createBoundsError(
      `${JSON.stringify(written)} is not a host pattern. Give a host, or *.example.org for its subdomains.`,
    );
  }
  return wildcard + new URL(`https://${host}`).host;
}

/** `inner` is a host or another pattern. */
function containsPattern(pattern: string, inner: string): boolean {
  return pattern.startsWith('*.') ? inner.endsWith(pattern.slice(1)) : pattern === inner;
}

/** A pattern is one host, or `*.domain` for its subdomains. Values are `URL.host`, so a port must match too. */
export const hostType = createPatternListType({
  parsePattern,
  containsPattern,
  matchesPattern: containsPattern,
  // A URL may have a literal `*` in its host. Encoding it keeps the pattern from becoming a wildcard.
  toPattern: (host) => host.replaceAll('*', '%2A'),
});
