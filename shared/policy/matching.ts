/** Compares one part of an action with one set of bounds. */
import type { Json } from '../json.ts';
import type { ActionAttributes, BoundDescriptor, BoundSet } from './bound.ts';

export interface BoundViolation {
  readonly bound: string;
  readonly checkOrder: number;
  readonly message: string;
}

export interface ActionPart {
  readonly attributes: ActionAttributes;
  /** The provider has not prepared the action yet, so a bound on a missing attribute is checked later. */
  readonly isProvisional: boolean;
}

interface ResolvedBound {
  readonly name: string;
  readonly checkOrder: number;
  readonly constraint: Json;
  /** Undefined if the capability does not declare the bound. */
  readonly descriptor: BoundDescriptor | undefined;
}

/** Iterates over the bounds that are set, not those that are declared, so that an unknown bound is never skipped. */
export function resolveBounds(declared: readonly BoundDescriptor[], bounds: BoundSet): ResolvedBound[] {
  return Object.entries(bounds)
    .flatMap(([name, constraint]) => {
      if (constraint === undefined) return [];
      const descriptor = declared.find((bound) => bound.name === name);
      const checkOrder = descriptor ? (descriptor.checkOrder ?? Number.MAX_SAFE_INTEGER) : -1;
      return { name, checkOrder, constraint, descriptor };
    })
    .sort((left, right) => left.checkOrder - right.checkOrder);
}

/** For an allow rule or a clause: the first bound that some value does not match. A missing attribute violates it. */
export function findBoundViolation(
  declared: readonly BoundDescriptor[],
  bounds: BoundSet,
  part: ActionPart,
): BoundViolation | null {
  for (const bound of resolveBounds(declared, bounds)) {
    const message = findMismatch(bound, part);
    if (message !== null) return { bound: bound.name, checkOrder: bound.checkOrder, message };
  }
  return null;
}

function findMismatch({ descriptor, constraint }: ResolvedBound, part: ActionPart): string | null {
  if (!descriptor) return 'the capability does not declare it, so it cannot be evaluated';
  const values = descriptor.selectValues(part.attributes);
  let isMissing = values === undefined;
  for (const value of values ?? []) {
    const matches = descriptor.type.matchesValue(constraint, value);
    if (matches === false) return descriptor.type.describeMismatch(constraint, value);
    isMissing ||= matches === undefined;
  }
  return isMissing && !part.isProvisional
    ? 'the payload has no value for it, so it cannot be evaluated'
    : null;
}

/** For an ask or deny rule: whether each bound matches some value. A missing attribute or unknown bound matches. */
export function matchesRestriction(
  declared: readonly BoundDescriptor[],
  bounds: BoundSet,
  { attributes, isProvisional }: ActionPart,
): boolean {
  return resolveBounds(declared, bounds).every(({ descriptor, constraint }) => {
    if (!descriptor) return true;
    const matchesIfMissing = !isProvisional;
    return (
      descriptor
        .selectValues(attributes)
        ?.some((value) => descriptor.type.matchesValue(constraint, value) ?? matchesIfMissing) ??
      matchesIfMissing
    );
  });
}

/** The violation that was found last in check order, which is the one that the caller can most easily correct. */
export function selectClosestViolation(
  violations: readonly (BoundViolation | null)[],
): BoundViolation | undefined {
  return violations
    .filter((violation) => violation !== null)
    .sort((left, right) => right.checkOrder - left.checkOrder)[0];
}
