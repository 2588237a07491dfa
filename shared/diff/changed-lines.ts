/** The changed lines of an edit, as its payload holds them. The whole files are blobs. */
import type { Comparison } from './compare.ts';

const MAX_HUNK_CHARACTERS = 8 * 1024;
const MAX_HUNK_COUNT = 100;

/** `line` counts from 1 in the file before the edit. */
export type Hunk = { readonly line: number; readonly removed: string; readonly added: string };

export function listHunks(comparison: Comparison): Hunk[] {
  const joinLines = (side: 'before' | 'after', start: number, count: number): string =>
    comparison[side]?.lines.slice(start, start + count).join('') ?? '';
  return comparison.edits.map((edit) => ({
    line: edit.before + 1,
    removed: joinLines('before', edit.before, edit.removed),
    added: joinLines('after', edit.after, edit.added),
  }));
}

/** A larger change is stored in the blobs alone. */
export function fitsInPayload(hunks: readonly Hunk[]): boolean {
  const characterCount = hunks.reduce((sum, hunk) => sum + hunk.removed.length + hunk.added.length, 0);
  return characterCount <= MAX_HUNK_CHARACTERS && hunks.length <= MAX_HUNK_COUNT;
}
