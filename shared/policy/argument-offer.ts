/** The rules that are offered for a call with JSON arguments. */
import type { JsonObject } from '../json.ts';
import type { BoundSet } from './bound.ts';
import { argumentsType } from './arguments.ts';
import type { Offer } from './rule-descriptor.ts';

/** Longer conditions would not be read before the click. */
const MAX_EXACT_CHARACTERS = 300;
const IDENTIFIER = /^\S{1,100}$/;

function createExactBounds(values: JsonObject, names: readonly string[]): BoundSet | undefined {
  const conditions = argumentsType.createExactConstraint([values]);
  const isReadable = conditions && JSON.stringify(values).length <= MAX_EXACT_CHARACTERS;
  return isReadable ? { arguments: conditions, argument_names: names } : undefined;
}

/**
 * The choices are this exact call, calls with the same identifiers, flags and numbers but any free text, and any
 * call. The default is the second, so that a rule for one channel or amount does not reach another.
 */
export function createArgumentOffer(capability: string, values: JsonObject, base: BoundSet = {}): Offer {
  const names = Object.keys(values);
  const withoutText = Object.entries(values).filter(
    ([, value]) => typeof value !== 'string' || IDENTIFIER.test(value),
  );
  const candidates = {
    exact: createExactBounds(values, names),
    same_target:
      withoutText.length < names.length
        ? createExactBounds(Object.fromEntries(withoutText), names)
        : undefined,
    any_arguments: {},
  };
  const choices = Object.entries(candidates).flatMap(([id, bounds]) =>
    bounds ? { id, rules: [{ capability, bounds: { ...base, ...bounds } }] } : [],
  );
  return { project: null, choices, defaultChoice: choices.at(-2)?.id ?? 'any_arguments' };
}
