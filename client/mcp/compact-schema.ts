/**
 * Shortens a JSON Schema for the tool list, which some programs send with every model request. The result keeps
 * every property and accepts every input that the full schema accepts. The app validates against the full one.
 */
import type { Json, JsonObject } from '../../shared/json.ts';

interface Schema {
  type?: Json;
  description?: string;
  enum?: readonly Json[];
  const?: Json;
  properties?: Record<string, Schema>;
  required?: readonly string[];
  items?: Schema;
  anyOf?: readonly Schema[];
  oneOf?: readonly Schema[];
}

/** The first sentence, and any that warns of untrusted content. */
export function compactDescription(text: string): string {
  return text
    .split(/(?<=\.)\s+(?=[A-Z])/)
    .filter((sentence, index) => index === 0 || sentence.includes('untrusted'))
    .join(' ');
}

function listVariants(schema: Schema): Schema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(listVariants) ?? [schema];
}

function listAllowedValues(schema: Schema): readonly Json[] | undefined {
  return schema.const === undefined ? schema.enum : [schema.const];
}

/** One schema that accepts whatever any of `variants` accepts. They all have the same `type`. */
function mergeVariants(variants: readonly Schema[]): Schema {
  const valueLists = variants.map(listAllowedValues);
  const items = variants.flatMap((variant) => variant.items ?? []);
  const entries = variants.flatMap((variant) => Object.entries(variant.properties ?? {}));
  const properties = [...Map.groupBy(entries, ([name]) => name)].map(([name, group]): [string, Schema] => [
    name,
    { description: group[0]?.[1].description, anyOf: group.map(([, schema]) => schema) },
  ]);
  return {
    type: variants[0]?.type,
    enum: valueLists.every((values) => values !== undefined) ? [...new Set(valueLists.flat())] : undefined,
    items: items.length > 0 ? { anyOf: items } : undefined,
    properties: properties.length > 0 ? Object.fromEntries(properties) : undefined,
    required: variants[0]?.required?.filter((name) =>
      variants.every(({ required }) => required?.includes(name)),
    ),
  };
}

/** `seenObjects` holds the object schemas that were already spelled out: a repeat is listed as any object. */
function compactNode(schema: Schema, seenObjects: Set<string>, isRoot = false): Schema {
  const groups = Map.groupBy(listVariants(schema), ({ type }) => JSON.stringify(type));
  const variants = [...groups.values()].map((group): Schema => {
    const { type, enum: values, items, properties, required = [] } = mergeVariants(group);
    if (!properties) {
      return {
        type,
        enum: type === 'boolean' ? undefined : values,
        items: items && compactNode(items, seenObjects),
      };
    }
    const signature = JSON.stringify(properties);
    if (seenObjects.has(signature)) return { type };
    seenObjects.add(signature);
    const compactProperties = Object.entries(properties).map(([name, property]): [string, Schema] => {
      // A nested property that only some variants require needs its description to tell the variants apart.
      const isDescribed = isRoot
        ? required.includes(name)
        : !required.includes(name) && group.some((variant) => variant.required?.includes(name));
      const description = isDescribed
        ? property.description && compactDescription(property.description)
        : undefined;
      return [name, { ...compactNode(property, seenObjects), description }];
    });
    return {
      type,
      properties: Object.fromEntries(compactProperties),
      required: required.length > 0 ? required : undefined,
    };
  });
  return variants.length === 1 ? (variants[0] ?? {}) : { anyOf: variants };
}

/** Drops length limits, patterns, and the descriptions of optional and nested arguments. */
export function compactSchema(schema: JsonObject): JsonObject {
  return JSON.parse(
    JSON.stringify({ type: 'object', properties: {}, ...compactNode(schema, new Set(), true) }),
  ) as JsonObject;
}
