/** A bound ties a constraint type to one attribute of an action, and says how it is written and displayed. */
import type { z } from 'zod';
import type { Json } from '../json.ts';
import { nameSchema, type ConstraintType } from './constraint.ts';
import { createExactType } from './constraints/exact.ts';

/** What an action would do, in the terms that bounds are written in. Each provider declares its own type. */
export type ActionAttributes = object;

/** Normalised constraints by bound name. An absent bound allows any value. */
export type BoundSet = { readonly [name: string]: Json | undefined };

/** A file that may only have the content with this digest. A null digest means its deletion. */
export type Pin = { readonly path: string; readonly digest: string | null };

/** Untrusted `values` are kept apart from the application's `words`, so that they cannot be mistaken for them. */
export interface Phrase {
  readonly words: string;
  readonly values: readonly string[];
}

export interface FormField {
  readonly name: string;
  readonly label: string;
  readonly placeholder?: string;
  /**
   * `text` is trimmed, while `verbatim` and the multi-line `content` are not. `lines` has one entry on each line.
   * `patterns` and `paths` are also split at commas. `commands` has one command pattern on each line, and
   * `choices` is any number of `options`.
   */
  readonly kind:
    'text' | 'verbatim' | 'content' | 'number' | 'lines' | 'patterns' | 'paths' | 'commands' | 'choices';
  readonly options?: readonly { readonly value: string; readonly label: string }[];
  readonly required?: true;
  /** The field of the previous clause that gives this one its initial value. */
  readonly defaultFrom?: string;
}

/** One input for the whole bound, an input for each property of an object, pinned files, or conditions on arguments. */
export type BoundForm =
  | Omit<FormField, 'name' | 'required'>
  | { readonly kind: 'group'; readonly fields: readonly FormField[] }
  | { readonly kind: 'pins' }
  | { readonly kind: 'conditions' };

export interface BoundDescriptor<
  Attributes = ActionAttributes,
  Name extends string = string,
  Written = unknown,
  Constraint = Json,
  Value = unknown,
> {
  readonly name: Name;
  readonly type: ConstraintType<Written, Constraint, Value>;
  /** The written form. Its description is shown to agents. */
  readonly schema: z.ZodType<Written>;
  /** The attribute's values, or undefined if it is missing. */
  selectValues(attributes: Attributes): readonly Value[] | undefined;
  /** Bounds are checked in ascending order, from the general to the specific. By default it is checked last. */
  readonly checkOrder?: number;
  /** Every clause must set it. */
  readonly required?: true;
  /** The words before its entries, and the words for its absence. */
  readonly words: { readonly present: string; readonly absent?: string };
  /** Replaces the default phrase, unless it returns undefined. */
  describePhrases?(constraint: Constraint): readonly Phrase[] | undefined;
  /** Absent if the form does not show it. */
  readonly form?: BoundForm;
  /** "Allow more like this…" leaves it unset. */
  readonly omitFromDraft?: true;
  /** Replaces `type.containsConstraint` where containment depends on other bounds of `inner`. */
  isImpliedBy?(constraint: Constraint, inner: BoundSet): boolean;
  listPins?(constraint: Constraint): readonly Pin[];
  /** The content behind the digests of its pins, where the request gave it. */
  listPinnedTexts?(written: Written): readonly string[];
}

/** Infers the types of a bound, from which the types of requests and contracts are derived. */
export function defineBound<Attributes, const Name extends string, Written, Constraint extends Json, Value>(
  bound: BoundDescriptor<Attributes, Name, Written, Constraint, Value>,
): BoundDescriptor<Attributes, Name, Written, Constraint, Value> {
  return bound;
}

/** The result of `selectValues` for an attribute that has one value. */
export function toValueList<Value>(value: Value | undefined): Value[] | undefined {
  return value === undefined ? undefined : [value];
}

/** Every clause for a capability with a connection is bound to one account, and so is every allow rule. */
export const accountBound = defineBound({
  name: 'account',
  type: createExactType<string>(),
  schema: nameSchema.describe('Defaults to the only account that you may use'),
  selectValues: ({ account }: { readonly account?: string }) => toValueList(account),
  checkOrder: 1,
  words: { present: 'as the account' },
  form: { kind: 'text', label: 'Account', placeholder: 'Needed only if you have several' },
});
