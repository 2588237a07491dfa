import type { BoundSet } from './bound.ts';

export type PolicyEffect = 'allow' | 'ask' | 'deny';

/**
 * Where a rule comes from: the capability's definition, the user's setting for it, its provider's settings, the
 * circumstances of one request, a mission, or the rules that the principal has saved.
 */
export type RuleSource = 'capability' | 'setting' | 'provider' | 'request' | 'mission' | 'saved';

export interface Rule {
  readonly id: string;
  readonly source: RuleSource;
  readonly effect: PolicyEffect;
  readonly capability: string;
  /** With no bounds, it matches every action of the capability. */
  readonly bounds: BoundSet;
  /** Why it has this effect. It follows "because". */
  readonly reason?: string;
}

/** A rule that asks about every action of `capability`. */
export function createAskRule(capability: string, source: RuleSource, id: string, reason: string): Rule {
  return { id, source, effect: 'ask', capability, bounds: {}, reason };
}

/** One entry of a contract's capability list. Each part of an action must fit wholly inside one clause. */
export type PolicyClause<Bounds = BoundSet> = {
  readonly capability: string;
  readonly approval: 'each' | 'standing';
  readonly bounds: Bounds;
};

/** Denies whatever none of its clauses covers. */
export interface PolicyContract {
  readonly id: string;
  readonly clauses: readonly PolicyClause[];
}
