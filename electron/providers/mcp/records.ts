export type UnknownRecord = Record<string, unknown>;

export function isRecord(value: unknown): value is UnknownRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Many serialisers write null for an absent member. `depth` is the number of object levels to clean. */
export function omitNullMembers(record: UnknownRecord, depth = 1): UnknownRecord {
  const cleanValue = (value: unknown): unknown =>
    isRecord(value) ? omitNullMembers(value, depth - 1) : value;
  return Object.fromEntries(
    Object.entries(record)
      .filter(([, value]) => value !== null)
      .map(([key, value]) => [
        key,
        depth === 1 ? value : Array.isArray(value) ? value.map(cleanValue) : cleanValue(value),
      ]),
  );
}
