import { diffWordsWithSpace } from 'diff';
import type { Side } from './rows.ts';

/** Longer lines, and lines that differ in more words, are marked only as a whole. */
const MAX_COMPARED_CHARACTERS = 2000;
const MAX_WORD_EDITS = 40;

/** A line's syntax tokens: consecutive ranges, each with its end index and CSS class. */
export type Tokens = readonly (readonly [end: number, className: string])[];

export interface Span {
  readonly text: string;
  readonly className: string;
  readonly changed: boolean;
}

function diffLineWords(
  text: string,
  other: string | undefined,
  side: Side,
): { value: string; changed: boolean }[] {
  const whole = [{ value: text, changed: false }];
  if (other === undefined || text.length + other.length > MAX_COMPARED_CHARACTERS) return whole;
  const [before, after] = side === 'before' ? [text, other] : [other, text];
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const unchangedLength = parts.reduce(
    (sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length),
    0,
  );
  // Lines with little in common are a full replacement, where word highlights would only be noise.
  if (parts.length === 0 || unchangedLength * 3 < Math.min(before.trim().length, after.trim().length))
    return whole;
  return parts
    .filter((part) => !(side === 'before' ? part.added : part.removed))
    .map(({ value, added, removed }) => ({ value, changed: added || removed }));
}

/** Splits a line at every token and changed-word boundary. The spans concatenate to `text`. */
export function buildSpans(text: string, other: string | undefined, side: Side, tokens: Tokens = []): Span[] {
  const spans: Span[] = [];
  let [at, token] = [0, 0];
  for (const { value, changed } of diffLineWords(text, other, side)) {
    for (const wordEnd = at + value.length; at < wordEnd;) {
      while ((tokens[token]?.[0] ?? Infinity) <= at) token += 1;
      const [tokenEnd = wordEnd, className = ''] = tokens[token] ?? [];
      const end = Math.min(tokenEnd, wordEnd);
      spans.push({ text: text.slice(at, end), className, changed });
      at = end;
    }
  }
  return spans;
}
