import type { Json, JsonObject } from '../json.ts';

/** Cleared for each parsed text, which costs the garbage collector far less than a `WeakMap`. */
let canonicalCache = new Map<object, string>();

/** Caches `text` as the canonical form of `object`, which must never be mutated. */
export function cacheCanonicalJson(object: JsonObject, text: string): void {
  canonicalCache.set(object, text);
}

export function clearCanonicalCache(): void {
  canonicalCache = new Map();
}

/**
 * RFC 8785: members sorted by UTF-16 code unit, strings and numbers as `JSON.stringify` writes them. Members that
 * are `undefined` are left out.
 */
export function serialiseCanonicalJson(value: Json): string {
  const text = canonicalCache.get(value as object);
  if (text !== undefined) return text;
  // Whatever was read from canonical text is already in order, and the engine writes it fastest.
  return hasSortedKeys(value) ? JSON.stringify(value) : serialiseSorted(value);
}

function isList(value: Json): value is readonly Json[] {
  return Array.isArray(value);
}

function hasSortedKeys(value: Json | undefined): boolean {
  if (typeof value !== 'object' || value === null) return true;
  if (isList(value)) return value.every(hasSortedKeys);
  let previous = '';
  for (const key in value) {
    if (key < previous || !hasSortedKeys(value[key])) return false;
    previous = key;
  }
  return true;
}

function serialiseSorted(value: Json): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  return isList(value)
    ? `[${value.map((item) => serialiseSorted(item ?? null)).join(',')}]`
    : serialiseSortedMembers(value);
}

function serialiseSortedMembers(object: JsonObject): string {
  let text = '';
  for (const key of Object.keys(object).toSorted()) {
    const member = object[key];
    if (member !== undefined) text += `${text && ','}${JSON.stringify(key)}:${serialiseSorted(member)}`;
  }
  return `{${text}}`;
}
