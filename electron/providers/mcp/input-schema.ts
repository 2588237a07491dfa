import type { JsonObject } from '../../../shared/json.ts';
import { isRecord } from './records.ts';

/**
 * Model APIs reject a tool list in which any input schema has a combinator at its root, so agents are given the union
 * of the branches' properties. Arguments are still validated against the server's own schema.
 */
export function flattenInputSchema(schema: JsonObject): JsonObject {
  const { anyOf, oneOf, allOf, ...keywords } = schema;
  const branches = [anyOf, oneOf, allOf]
    .flatMap((list) => (Array.isArray(list) ? (list as unknown[]) : []))
    .filter(isRecord);
  if (branches.length === 0) return keywords;
  const entries = [keywords, ...branches].flatMap(({ properties }) =>
    isRecord(properties) ? Object.entries(properties) : [],
  );
  const properties = [...Map.groupBy(entries, ([name]) => name)].map(([name, group]) => [
    name,
    group.length === 1 ? group[0]?.[1] : { anyOf: group.map(([, property]) => property) },
  ]);
  return { ...keywords, properties: Object.fromEntries(properties) as JsonObject };
}
