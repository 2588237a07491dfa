/**
 * Globs for paths and other slash-separated names. `*` is any run of characters within one segment, `?` is one
 * character, and a segment `**` is any number of segments (at least one, at the end). A backslash makes the next
 * character literal. Matching is case-sensitive, and a leading dot has no special meaning.
 *
 * Narrowing must decide whether one glob contains another, which no matching library does. So there is one
 * algorithm, `containsGlob`, and a name is matched as its escaped glob: the two cannot disagree.
 */
import { createBoundsError } from '../constraint.ts';
import { createPatternListType, type PatternListType } from './pattern-list.ts';

const TOKEN = /\\.|./gsu;

export function createGlobType(
  parsePattern = normaliseGlob,
  containsPattern = containsGlob,
): PatternListType {
  return createPatternListType({
    parsePattern,
    containsPattern,
    matchesPattern: matchesGlob,
    toPattern: escapeGlob,
  });
}

export function hasWildcard(glob: string): boolean {
  return /(?<!\\)[*?]/.test(glob);
}

/** The glob that matches only `name`. */
export function escapeGlob(name: string): string {
  return name.replace(/[*?{!\\]/g, '\\$&');
}

/** The canonical form of a glob. Syntax of other dialects is refused, because a literal reading would mislead. */
export function normaliseGlob(written: string): string {
  const expanded = written.endsWith('/') ? `${written}**` : written;
  const segments = expanded.split('/').filter((segment) => segment !== '' && segment !== '.');
  const error = findSyntaxError(written, segments);
  if (error !== null) throw createBoundsError(`The pattern ${JSON.stringify(written)} ${error}.`);
  return segments.join('/').replace(/\\?([{!])/g, '\\$1');
}

function findSyntaxError(written: string, segments: readonly string[]): string | null {
  if (segments.length === 0) return 'matches nothing. Use ** to allow everything';
  if (segments.includes('..')) return 'contains "..". Write it relative to the root directory';
  if (/\p{Cc}/u.test(written)) return 'contains a control character. Remove it';
  if (/\\(?![*?{!])/.test(written)) return 'contains a backslash. Separate directories with /';
  if (written.startsWith('!')) return 'is a negation. List what is allowed instead';
  if (/(?<!\\)\{[^{}]*,/.test(written))
    return 'contains alternatives in braces. Give each as its own pattern';
  if (hasWildcard(written) && /[,;]|\*\*\s/.test(written))
    return 'looks like several patterns in one string. Give each as its own pattern, or write ? for a comma in a name';
  return null;
}

export function matchesGlob(glob: string, name: string): boolean {
  return containsGlob(glob, escapeGlob(name));
}

/**
 * True only if `outer` matches every name that `inner` does. A wildcard of `inner` is consumed only by one of
 * `outer` that is at least as wide, so a few equivalent forms, such as `*?` and `?*`, are not recognised.
 */
export function containsGlob(outer: string, inner: string): boolean {
  if (!hasWildcard(outer)) return outer === inner;
  return matchWildcardSequence(splitSegments(outer), splitSegments(inner), '**', containsSegment);
}

function splitSegments(glob: string): string[] {
  const segments = glob.split('/');
  return segments.at(-1) === '**' ? [...segments, '*'] : segments;
}

function containsSegment(outer: string, inner: string): boolean {
  return matchWildcardSequence(
    outer.match(TOKEN) ?? [],
    inner.match(TOKEN) ?? [],
    '*',
    (patternToken, token) => patternToken === '?' || patternToken === token,
  );
}

/** Backtracks only to the latest `star`, so its time is at most the product of the two lengths. */
export function matchWildcardSequence(
  pattern: readonly string[],
  subject: readonly string[],
  star: string,
  matchesToken: (patternToken: string, token: string) => boolean,
): boolean {
  let patternIndex = 0;
  let latestStar: { readonly patternIndex: number; subjectIndex: number } | null = null;
  for (let subjectIndex = 0; subjectIndex < subject.length;) {
    const patternToken = pattern[patternIndex];
    const token = subject[subjectIndex] ?? '';
    if (patternToken === star) {
      patternIndex += 1;
      latestStar = { patternIndex, subjectIndex };
    } else if (patternToken !== undefined && token !== star && matchesToken(patternToken, token)) {
      patternIndex += 1;
      subjectIndex += 1;
    } else if (latestStar) {
      latestStar.subjectIndex += 1;
      ({ patternIndex, subjectIndex } = latestStar);
    } else {
      return false;
    }
  }
  return pattern.slice(patternIndex).every((patternToken) => patternToken === star);
}
