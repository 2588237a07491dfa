/**
 * Decides whether an action is allowed, asks or is denied. Inside one contract the most permissive covering clause
 * wins. Across rules, contracts and the parts of an action the strictest effect wins.
 */
import type { JsonObject } from '../json.ts';
import { Refusal } from '../refusal.ts';
import type { CapabilityDescriptor } from './descriptor.ts';
import {
  findBoundViolation,
  matchesRestriction,
  selectClosestViolation,
  type ActionPart,
} from './matching.ts';
import type { PolicyContract, PolicyEffect, Rule } from './rule.ts';

/** With `input` the evaluation is provisional: it can deny the action early, but only a `payload` can allow it. */
export type PolicyAction = { readonly capability: string } & (
  { readonly input: JsonObject } | { readonly payload: JsonObject }
);

export interface PolicyInputs {
  readonly rules?: readonly Rule[];
  /** Each one must cover every part of the action. */
  readonly contracts?: readonly PolicyContract[];
  /** The effect for a part that no rule or contract decides. It is `ask` by default. */
  readonly defaultEffect?: 'allow' | 'ask';
}

export interface PolicyDecision {
  readonly effect: PolicyEffect;
  /** The rules and clauses that gave `effect`. It is empty if only the default did. */
  readonly matchedRules: readonly Rule[];
  /** It follows "because". */
  readonly reason: string;
  /** The effect for each part of the action, in order. */
  readonly partEffects: readonly PolicyEffect[];
}

const STRICTEST_FIRST = ['deny', 'ask', 'allow'] as const;

export class PolicyEngine {
  readonly #findDescriptor: (capability: string) => CapabilityDescriptor | undefined;

  constructor(findDescriptor: (capability: string) => CapabilityDescriptor | undefined) {
    this.#findDescriptor = findDescriptor;
  }

  evaluateAction(action: PolicyAction, inputs: PolicyInputs): PolicyDecision {
    const { capability } = action;
    const { contracts = [], defaultEffect = 'ask' } = inputs;
    const descriptor = this.#findDescriptor(capability) ?? { id: capability, bounds: [] };
    const rules = (inputs.rules ?? []).filter((rule) => rule.capability === capability);
    const needsAttributes =
      contracts.length > 0 ||
      rules.some(({ effect, bounds }) => effect === 'allow' || Object.keys(bounds).length > 0);

    const matchesByPart = extractParts(needsAttributes ? descriptor : undefined, action).map((part) => [
      ...contracts.map((contract) => evaluateContract(descriptor, contract, part)),
      ...evaluateRules(descriptor, rules, part),
    ]);
    const partEffects = matchesByPart.map((matches) =>
      matches.length > 0 ? selectStrictest(matches.map((rule) => rule.effect)) : defaultEffect,
    );
    const effect = selectStrictest(partEffects);
    const matchedRules = [...new Set(matchesByPart.flat())].filter((rule) => rule.effect === effect);
    return { effect, matchedRules, reason: describeReason(effect, matchedRules), partEffects };
  }
}

function selectStrictest(effects: readonly PolicyEffect[]): PolicyEffect {
  return STRICTEST_FIRST.find((candidate) => effects.includes(candidate)) ?? 'deny';
}

export function checkNotDenied({ effect, reason }: PolicyDecision): void {
  if (effect !== 'deny') return;
  throw new Refusal(
    'out_of_bounds',
    `This is refused because ${reason}. Stay inside the contract, or propose a mission that covers it.`,
  );
}

/** An action has at least one part, so that an empty list of parts cannot pass every bound. */
function extractParts(descriptor: CapabilityDescriptor | undefined, action: PolicyAction): ActionPart[] {
  const isProvisional = 'input' in action;
  const parts = isProvisional
    ? descriptor?.extractInputAttributes?.(action.input)
    : descriptor?.extractPayloadAttributes?.(action.payload);
  // The gate puts the selected account in the input of every capability that uses one.
  const account =
    isProvisional && typeof action.input['account'] === 'string' ? action.input['account'] : null;
  return (parts?.length ? parts : [{}]).map((attributes) => ({
    attributes: account === null ? attributes : { ...attributes, account },
    isProvisional,
  }));
}

function evaluateRules(descriptor: CapabilityDescriptor, rules: readonly Rule[], part: ActionPart): Rule[] {
  const restrictions = rules.filter(
    (rule) => rule.effect !== 'allow' && matchesRestriction(descriptor.bounds, rule.bounds, part),
  );
  const covering = rules.filter(
    (rule) => rule.effect === 'allow' && findBoundViolation(descriptor.bounds, rule.bounds, part) === null,
  );
  const selected = selectMostPermissive(descriptor, covering, part);
  return selected ? [...restrictions, selected] : restrictions;
}

/** The clause that decides `part`, as a rule, or a deny rule that names the violated bound. */
function evaluateContract(
  descriptor: CapabilityDescriptor,
  contract: PolicyContract,
  part: ActionPart,
): Rule {
  const base = { id: contract.id, source: 'mission', capability: descriptor.id } as const;
  const clauses = contract.clauses
    .filter((clause) => clause.capability === descriptor.id)
    .map(({ approval, bounds }): Rule => ({
      ...base,
      effect: approval === 'standing' ? 'allow' : 'ask',
      bounds,
    }));
  const violations = clauses.map((clause) => findBoundViolation(descriptor.bounds, clause.bounds, part));
  const covering = clauses.filter((_, index) => violations[index] === null);
  const selected = selectMostPermissive(descriptor, covering, part);
  if (selected) return selected;
  const closest = selectClosestViolation(violations);
  const reason = closest
    ? `it breaks the mission's bound "${closest.bound}": ${closest.message}`
    : `it is outside the mission's capabilities, which do not list ${descriptor.id}`;
  return { ...base, effect: 'deny', bounds: {}, reason };
}

/** An allow rule becomes an ask rule if the descriptor finds a reason for approval. */
function selectMostPermissive(
  descriptor: CapabilityDescriptor,
  covering: readonly Rule[],
  part: ActionPart,
): Rule | undefined {
  let downgraded: Rule | undefined;
  for (const rule of covering) {
    if (rule.effect !== 'allow') continue;
    const reason = descriptor.findApprovalReason?.(part.attributes, rule.bounds) ?? null;
    if (reason === null) return rule;
    downgraded ??= { ...rule, effect: 'ask', reason };
  }
  return downgraded ?? covering[0];
}

function describeReason(effect: PolicyEffect, matchedRules: readonly Rule[]): string {
  const [first] = matchedRules;
  if (!first) return `no rule matches, and the default is "${effect}"`;
  const explained = matchedRules.find((rule) => rule.reason !== undefined);
  return explained?.reason ?? `the ${first.source} rule "${first.id}" has the effect "${effect}"`;
}
