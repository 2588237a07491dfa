/** Containment of clauses. Where it cannot be proven the result is "wider", which costs a rewrite but no authority. */
import type { BoundDescriptor, BoundSet } from './bound.ts';
import { resolveBounds, selectClosestViolation, type BoundViolation } from './matching.ts';
import type { PolicyClause } from './rule.ts';

/** The first bound of `parent` that `child` does not imply. An unknown bound is never implied. */
export function findWiderBound(
  declared: readonly BoundDescriptor[],
  parent: BoundSet,
  child: BoundSet,
): BoundViolation | null {
  for (const { name, checkOrder, constraint, descriptor } of resolveBounds(declared, parent)) {
    const inner = child[name];
    const isImplied =
      descriptor?.isImpliedBy?.(constraint, child) ??
      (inner !== undefined && descriptor?.type.containsConstraint(constraint, inner));
    if (isImplied) continue;
    const message = inner === undefined ? 'is missing, and the parent has it' : "is wider than the parent's";
    return { bound: name, checkOrder, message };
  }
  return null;
}

/** Describes how `child` is wider than every clause in `parents`, or returns null if one contains it. */
export function findClauseWidening(
  declared: readonly BoundDescriptor[],
  parents: readonly PolicyClause[],
  child: PolicyClause,
): string | null {
  const { capability } = child;
  const listed = parents.filter((parent) => parent.capability === capability);
  if (listed.length === 0) return `the parent does not allow ${capability}`;
  const candidates = listed.filter((parent) => parent.approval === 'standing' || child.approval === 'each');
  if (candidates.length === 0) return `the parent's approval for ${capability} is "each", not "standing"`;
  const violations = candidates.map((parent) => findWiderBound(declared, parent.bounds, child.bounds));
  const closest = violations.includes(null) ? undefined : selectClosestViolation(violations);
  return closest ? `the bound "${closest.bound}" of ${capability} ${closest.message}` : null;
}
