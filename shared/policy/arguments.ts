/** Conditions on the JSON arguments of a tool call. */
import { z } from 'zod';
import type { Json, JsonObject } from '../json.ts';
import { serialiseCanonicalJson } from '../protocol/canonical.ts';
import { defineBound, toValueList } from './bound.ts';
import {
  CONSTRAINT_LIMITS,
  createBoundsError,
  nameSchema,
  patternsSchema,
  type ConstraintType,
} from './constraint.ts';
import { containsGlob, matchesGlob } from './constraints/glob.ts';
import { createPatternListType } from './constraints/pattern-list.ts';
import { rangeType } from './constraints/range.ts';

/** A longer string is not compared with a glob. */
const MAX_MATCHED_CHARACTERS = 8192;
const PARENT_SEGMENT = /(?:^|[\\/])\.\.(?:[\\/]|$)/;

/** A dot in `name` selects a member of an object. It has `equals`, or `matches`, or `min` and `max`. */
export type ArgumentCondition = {
  readonly name: string;
  readonly equals?: readonly Json[];
  readonly matches?: readonly string[];
  readonly min?: number;
  readonly max?: number;
};
type Conditions = readonly ArgumentCondition[];

export interface ArgumentAttributes {
  readonly arguments?: JsonObject;
}

function isJsonObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function selectArgument(values: JsonObject, name: string): Json | undefined {
  return name
    .split('.')
    .reduce<Json | undefined>(
      (value, key) => (isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined),
      values,
    );
}

function includesJson(entries: readonly Json[], value: Json): boolean {
  const text = serialiseCanonicalJson(value);
  return entries.some((entry) => serialiseCanonicalJson(entry) === text);
}

/** Undefined for a value of another type, which a tool might coerce, and for an array that matches only in part. */
function matchesArgument(condition: ArgumentCondition, value: Json | undefined): boolean | undefined {
  const { equals, matches } = condition;
  if (value === undefined) return undefined;
  if (equals && includesJson(equals, value)) return true;
  if (Array.isArray(value)) {
    const results = new Set((value as Json[]).map((item) => matchesArgument(condition, item)));
    return results.size === 1 ? [...results][0] : undefined;
  }
  if (equals) return equals.some((entry) => typeof entry === typeof value) ? false : undefined;
  if (!matches) return typeof value === 'number' ? rangeType.matchesValue(condition, value) : undefined;
  if (typeof value !== 'string' || value.length > MAX_MATCHED_CHARACTERS || PARENT_SEGMENT.test(value))
    return undefined;
  return matches.some((glob) => matchesGlob(glob, value));
}

function containsCondition(outer: ArgumentCondition, inner: ArgumentCondition): boolean {
  if (outer.name !== inner.name) return false;
  if (inner.equals) return inner.equals.every((value) => matchesArgument(outer, value) === true);
  if (inner.matches)
    return inner.matches.every((glob) => outer.matches?.some((wider) => containsGlob(wider, glob)));
  return !outer.equals && !outer.matches && rangeType.containsConstraint(outer, inner);
}

function formatCondition(condition: ArgumentCondition): string {
  const { name, equals, matches } = condition;
  if (matches) return `${name} matches ${matches.join(' or ')}`;
  const alternatives =
    equals?.map((value) => JSON.stringify(value)) ?? rangeType.describeConstraint(condition);
  return `${name} is ${alternatives.join(' or ')}`;
}

function parseCondition(condition: ArgumentCondition): ArgumentCondition {
  const { name, equals, matches, min, max } = condition;
  if ([equals, matches, min ?? max].filter((test) => test !== undefined).length !== 1)
    throw createBoundsError(
      `The condition on ${JSON.stringify(name)} must have exactly one of equals, matches, or min and max.`,
    );
  rangeType.parseConstraint(condition);
  return condition;
}

/** Matches if every condition holds. Arguments that no condition names are not restricted. */
export const argumentsType: ConstraintType<Conditions, Conditions, JsonObject> = {
  parseConstraint: (conditions) => conditions.map(parseCondition),
  matchesValue(conditions, values) {
    const results = conditions.map((entry) => matchesArgument(entry, selectArgument(values, entry.name)));
    if (results.includes(false)) return false;
    return results.includes(undefined) ? undefined : true;
  },
  containsConstraint: (outer, inner) =>
    outer.every((wider) => inner.some((condition) => containsCondition(wider, condition))),
  createExactConstraint([values, ...others]) {
    const entries = Object.entries(values ?? {});
    if (others.length > 0 || entries.length === 0 || entries.some(([name]) => !/^[^.]+$/.test(name)))
      return undefined;
    return entries.map(([name, value]) => ({ name, equals: [value ?? null] }));
  },
  describeConstraint: (conditions) => conditions.map(formatCondition),
  describeMismatch: (conditions, values) =>
    `the arguments break the condition that ${conditions
      .filter((entry) => matchesArgument(entry, selectArgument(values, entry.name)) === false)
      .map(formatCondition)
      .join(' and ')}`,
};

/** Matches any of a list of literal names. */
export const nameListType = createPatternListType({
  parsePattern: (written) => written,
  matchesPattern: Object.is,
  containsPattern: Object.is,
  toPattern: (name) => name,
});

const conditionsSchema: z.ZodType<Conditions> = z
  .array(
    z.strictObject({
      name: nameSchema,
      equals: z.array(z.json()).min(1).max(CONSTRAINT_LIMITS.patterns).optional(),
      matches: z.array(nameSchema).min(1).max(CONSTRAINT_LIMITS.patterns).optional(),
      min: z.number().optional(),
      max: z.number().optional(),
    }),
  )
  .min(1)
  .max(100);

export const argumentsBound = defineBound({
  name: 'arguments',
  type: argumentsType,
  schema: conditionsSchema.describe('Conditions that must all hold: equals, matches (globs), or min and max'),
  selectValues: (attributes: ArgumentAttributes) => toValueList(attributes.arguments),
  words: { present: 'where', absent: 'with any arguments' },
  describePhrases: (conditions) =>
    conditions.map((entry, index) => ({ words: index ? 'and' : 'where', values: [formatCondition(entry)] })),
  form: { kind: 'conditions' },
});

export const argumentNamesBound = defineBound({
  name: 'argument_names',
  type: nameListType,
  schema: patternsSchema.describe('The only arguments that a call may have'),
  selectValues: (attributes: ArgumentAttributes) => attributes.arguments && Object.keys(attributes.arguments),
  words: { present: 'with no arguments other than' },
  form: { kind: 'patterns', label: 'Permitted arguments' },
});

export const ARGUMENT_BOUNDS = [argumentsBound, argumentNamesBound] as const;
