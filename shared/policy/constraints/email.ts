import { createBoundsError } from '../constraint.ts';
import { createPatternListType } from './pattern-list.ts';

const PATTERN = /^(\*?|[^\s*@<>,]+)@([\p{L}\p{M}\p{N}.-]+)$/u;

/** Folds only ASCII: `toLowerCase` would turn the Kelvin sign into the k of a different address. */
function foldAsciiCase(text: string): string {
  return text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

/** Returns the pattern in lower case, with its domain in Punycode. */
function parsePattern(written: string): string {
  if (written === '*') return written;
  const [, localPart, domain] = PATTERN.exec(written.trim()) ?? [];
  const origin = `https://${domain}`;
  if (localPart === undefined || !URL.canParse(origin)) {
    throw createBoundsError(
      `${JSON.stringify(written)} is no recipient pattern. Give a bare address, or *@example.org for a whole domain.`,
    );
  }
  return `${foldAsciiCase(localPart) || '*'}@${new URL(origin).hostname}`;
}

/** `inner` is an address or another pattern. */
function containsPattern(pattern: string, inner: string): boolean {
  const address = foldAsciiCase(inner);
  if (pattern === '*') return true;
  return pattern.startsWith('*@') ? address.endsWith(pattern.slice(1)) : address === pattern;
}

/** A pattern is one address, `*@domain` for every address at exactly that domain, or `*` for any address. */
export const emailType = createPatternListType({
  parsePattern,
  containsPattern,
  matchesPattern: containsPattern,
  toPattern: (address) => address,
});
