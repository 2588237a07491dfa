export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Caches the last result: one action formats the same timestamp many times, and `toISOString` is slow. */
let last = { epochMs: NaN, text: '' };

/** Times in this form compare correctly as strings. */
export function formatIsoTimestamp(epochMs: number): string {
  if (epochMs !== last.epochMs) last = { epochMs, text: new Date(epochMs).toISOString() };
  return last.text;
}
