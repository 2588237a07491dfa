/** Evaluates stored actions again, under the present rules or under rules that are not saved. */
import type { ActionRecord } from '../../shared/actions/action.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { PolicyDecision } from '../../shared/policy/engine.ts';
import type { RuleDefinition } from '../../shared/policy/saved-rule.ts';
import { Refusal } from '../../shared/refusal.ts';
import { RuleIndex } from '../policy/rule-index.ts';
import type { Provider } from '../providers/provider.ts';
import { removeNonce } from '../secrets/nonce.ts';
import type { RuleDependencies } from './dependencies.ts';

export interface LoadedAction {
  readonly action: ActionRecord;
  readonly provider: Provider;
  readonly payload: JsonObject;
}

/** Undefined if no rule could allow the action: it is in a mission, or its payload or its provider is gone. */
export function loadAction(
  { actions, registry }: RuleDependencies,
  action: ActionRecord,
): LoadedAction | undefined {
  const provider = registry.findProvider(action.capability);
  if (!provider || !action.authority || action.erased_at || action.mission_id !== null) return undefined;
  try {
    return { action, provider, payload: removeNonce(actions.readPayload(action)) };
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export function indexDrafts(definitions: readonly RuleDefinition[]): RuleIndex {
  return new RuleIndex(definitions.map((definition, index) => ({ id: `draft-${index}`, definition })));
}

/** `ruleIndexes` replace the saved rules, if they are given. */
export function evaluateLoadedAction(
  { policies }: RuleDependencies,
  { action, provider, payload }: LoadedAction,
  ruleIndexes?: readonly RuleIndex[],
): PolicyDecision {
  return policies.evaluateAction(provider, payload, {
    agentId: action.agent_id,
    flags: action.flags,
    ruleIndexes,
  });
}
