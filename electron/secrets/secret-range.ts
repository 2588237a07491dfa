export type SecretKind = 'private key' | 'token' | 'password' | 'credential' | 'secret file';

/** The characters of a secret, from `start` up to `end`. */
export interface SecretRange {
  readonly kind: SecretKind;
  readonly start: number;
  readonly end: number;
}

/** Sorts `ranges` and joins those that overlap. A joined range keeps the kind of the first. */
export function mergeRanges(ranges: readonly SecretRange[]): SecretRange[] {
  const merged: SecretRange[] = [];
  for (const range of ranges.toSorted((left, right) => left.start - right.start)) {
    const previous = merged.at(-1);
    if (!previous || range.start >= previous.end) merged.push(range);
    else merged[merged.length - 1] = { ...previous, end: Math.max(previous.end, range.end) };
  }
  return merged;
}

/** One pass over a text. A scan of a large text yields to the event loop between passes. */
export type ScanPass = (text: string) => SecretRange[];
