/** What follows from the saved rules in a policy decision. */
import type { Flag } from '../../shared/actions/action.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { PolicyDecision } from '../../shared/policy/engine.ts';
import type { RuleDefinition } from '../../shared/policy/saved-rule.ts';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { isIndexedRule, type IndexedRule } from './rule-index.ts';

export function listSavedRules({ matchedRules }: PolicyDecision): IndexedRule[] {
  return matchedRules.filter(isIndexedRule);
}

/** The saved rules that have the effect of `decision`, without allow rules that the action did not qualify for. */
export function listDecidingRules(decision: PolicyDecision): IndexedRule[] {
  return listSavedRules(decision).filter(({ definition }) => definition.effect === decision.effect);
}

/** The rules that the signed decision names, or undefined if no saved rule allowed the action. */
export function getAllowingRules(decision: PolicyDecision): RuleDefinition[] | undefined {
  const rules = decision.effect === 'allow' ? listSavedRules(decision) : [];
  return rules.length > 0 ? rules.map(({ definition }) => definition) : undefined;
}

function isSecretFlag({ code }: Flag): boolean {
  return code === 'secret' || code === 'secret_file_sent';
}

export function isOutboundSecretFlag(flag: Flag): boolean {
  return isSecretFlag(flag) && flag.level === 'danger';
}

/** Why an action with `flags` must not run by rule, or null. It follows "because". */
export function findFlagReason(
  capability: string,
  payload: JsonObject,
  flags: readonly Flag[],
): string | null {
  const hasSecret = flags.some(isSecretFlag);
  if (!hasSecret && !flags.some(({ level }) => level === 'danger')) return null;
  if (findCapabilityDescriptor(capability)?.rules?.isLocal?.(payload)) return null;
  return hasSecret ? 'it could send a secret off this machine' : 'it is flagged as dangerous';
}

/** Throws `denied_by_rule` if a saved rule denies the action. */
export function checkNotDeniedByRule(decision: PolicyDecision): void {
  const rules = decision.effect === 'deny' ? listSavedRules(decision) : [];
  const rule = rules.find(({ definition }) => definition.note) ?? rules[0];
  if (!rule) return;
  const nextStep = rule.definition.note
    ? `The principal says: ${rule.definition.note}`
    : 'Do not retry it in another form. Go on without it, or ask the principal to do it or to change the rule.';
  throw new Refusal('denied_by_rule', `This is refused because ${rule.reason}. ${nextStep}`);
}

/** Tells the agent and the principal that an ask rule is why the action waits. */
export function createRuleFlags(decision: PolicyDecision): Flag[] {
  return (decision.effect === 'ask' ? listDecidingRules(decision) : []).map(({ reason }) => ({
    code: 'rule_asks',
    level: 'info',
    message: `It waits for a click because ${reason}.`,
  }));
}
