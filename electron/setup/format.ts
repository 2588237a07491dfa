import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../../client/programs/definition.ts';

export interface Insertion {
  readonly offset: number;
  readonly added: string;
}

/** A configuration syntax. Each function throws, with a clause that says why, on a text it cannot handle. */
export interface Format {
  /** The text that is edited in place of a missing or empty file. */
  readonly emptyDocument: string;
  parseData(text: string): unknown;
  /** The errors that `parseData` tolerates and a program may not. An edit must add none. */
  countToleratedErrors?(text: string): number;
  /** The one insertion that adds `entry`. */
  createInsertion(text: string, entry: Entry): Insertion;
  /** Removes `entry` however it is written now. */
  removeEntry(text: string, entry: Entry): string;
}

/** The value that `data` now has for `entry`, or undefined. */
export function findEntryValue(data: unknown, entry: Entry): unknown {
  const value = entry.path.reduce((table, key) => (table as Record<string, unknown> | null)?.[key], data);
  if (!entry.marker) return value;
  return Array.isArray(value) ? value.find((item) => matchesMarker(item, entry)) : undefined;
}

export function hasEntry(data: unknown, entry: Entry): boolean {
  return findEntryValue(data, entry) !== undefined;
}

export function matchesMarker(item: unknown, { value, marker = '' }: Entry): boolean {
  return typeof value === 'string' ? item === marker : containsText(item, marker);
}

/** Whether a string anywhere in `value` contains `text`. */
export function containsText(value: unknown, text: string): boolean {
  if (typeof value === 'string') return value.includes(text);
  return typeof value === 'object' && Object.values(value ?? {}).some((item) => containsText(item, text));
}

/**
 * Every scalar in `data` with its path, except those of `entry`. Empty containers are ignored.
 * Sorted, since removing a TOML table can change the order of its parent.
 */
export function listOtherValues(data: unknown, entry: Entry, path: readonly string[] = []): string[] {
  const isEntryPath = isDeepStrictEqual(path, entry.path);
  if (isEntryPath && !entry.marker) return [];
  if (typeof data !== 'object' || data === null || data instanceof Date)
    return [`${path.join('.')}=${String(data)}`];
  const members =
    isEntryPath && Array.isArray(data) ? data.filter((item) => !matchesMarker(item, entry)) : data;
  return Object.entries(members)
    .flatMap(([key, member]) => listOtherValues(member, entry, [...path, key]))
    .toSorted();
}

export function detectNewline(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
