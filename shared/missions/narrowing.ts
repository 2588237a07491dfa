import { findClauseWidening } from '../policy/narrowing.ts';
import { findCapabilityDescriptor } from '../providers/index.ts';
import type { Limits, Terms } from './contract.ts';

/**
 * Describes how `child` is wider than `parent`, or returns null. `ceiling` has the tightest limits of the child's
 * ancestors. A limit that the child omits is not a widening, because the ancestors' limits count all that it does.
 */
export function findWideningViolation(parent: Terms, ceiling: Limits, child: Terms): string | null {
  if (child.expires_at > parent.expires_at) return `expires_at is after the parent's ${parent.expires_at}`;
  for (const name of ['writes', 'model_spend'] as const) {
    const limit = ceiling[name] ?? Infinity;
    if ((child.limits[name] ?? 0) > limit) return `limits.${name} is above the parent's ${limit}`;
  }
  for (const clause of child.capabilities) {
    const declared = findCapabilityDescriptor(clause.capability)?.bounds ?? [];
    const widening = findClauseWidening(declared, parent.capabilities, clause);
    if (widening !== null) return widening;
  }
  return null;
}
