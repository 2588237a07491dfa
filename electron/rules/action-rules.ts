/** The rules of one action, and the click that approves it and saves a rule. */
import type { ActionRecord, ActionSummary } from '../../shared/actions/action.ts';
import type { ActionRules, OfferScope } from '../../shared/policy/saved-rule.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { ReviewedActionRef } from '../gate/decisions.ts';
import type { Gate } from '../gate/gate.ts';
import { OS_SESSION } from '../policy/authentication.ts';
import { listDecidingRules } from '../policy/rule-decision.ts';
import type { Database } from '../store/database.ts';
import type { RuleDependencies } from './dependencies.ts';
import { describeRule } from './describe-rule.ts';
import { createActionOffer } from './offer.ts';
import type { RuleEditor } from './rule-editor.ts';
import { evaluateLoadedAction, loadAction, type LoadedAction } from './stored-action.ts';

export interface ActionRuleDependencies extends RuleDependencies {
  readonly db: Pick<Database, 'transaction'>;
  readonly gate: Pick<Gate, 'approveActions' | 'listUnsettled'>;
  readonly editor: RuleEditor;
}

export interface OfferAcceptance extends ReviewedActionRef {
  readonly choice_digest: string;
  readonly scope?: OfferScope;
}

function requireAction({ actions }: RuleDependencies, id: string): ActionRecord {
  const action = actions.get(id);
  if (!action) throw new Refusal('not_found', `There is no action ${JSON.stringify(id)}.`);
  return action;
}

function loadPendingAction(dependencies: RuleDependencies, id: string): LoadedAction | undefined {
  const action = requireAction(dependencies, id);
  return action.status === 'awaiting_approval' ? loadAction(dependencies, action) : undefined;
}

export function getActionRules(dependencies: RuleDependencies, id: string, scope?: OfferScope): ActionRules {
  const loaded = loadPendingAction(dependencies, id);
  const decision = loaded && evaluateLoadedAction(dependencies, loaded);
  const definitions = decision
    ? listDecidingRules(decision).map(({ definition }) => definition)
    : (requireAction(dependencies, id).authority?.rules ?? []);
  const isExplained = decision?.effect !== 'allow' && decision?.matchedRules.length;
  return {
    offer: loaded ? createActionOffer(dependencies, loaded, scope) : null,
    rules: decision?.effect === 'allow' ? [] : definitions.map((rule) => describeRule(dependencies, rule)),
    reason: isExplained ? decision.reason : null,
    part_effects: decision?.partEffects ?? [],
  };
}

/** The pending actions that the rules allow, and that can be approved in a set. */
function listAllowedPendingActions(dependencies: ActionRuleDependencies): ActionSummary[] {
  return dependencies.gate.listUnsettled().filter(({ id, flags }) => {
    if (flags.some(({ level }) => level === 'danger')) return false;
    const loaded = loadPendingAction(dependencies, id);
    return loaded !== undefined && evaluateLoadedAction(dependencies, loaded).effect === 'allow';
  });
}

/** Approves the action and saves the choice with `choice_digest`, both or neither. */
export function approveAndAllow(
  dependencies: ActionRuleDependencies,
  { id, input_hash, choice_digest, scope }: OfferAcceptance,
  authentication = OS_SESSION,
): { ids: string[]; covered: ActionSummary[] } {
  const { db, gate, editor, policies } = dependencies;
  if (requireAction(dependencies, id).status !== 'awaiting_approval')
    throw new Refusal('not_pending', 'This request no longer waits for a decision, so no rule was saved.');
  const { offer } = getActionRules(dependencies, id, scope);
  const choice = offer?.choices.find(({ digest }) => digest === choice_digest);
  if (!choice) {
    const message = 'The rule that was shown is no longer offered. Nothing was approved or saved.';
    throw new Refusal('offer_changed', message);
  }
  const definitions = choice.rules.map(({ definition }) => definition);
  editor.checkStepUp(definitions, [], authentication);
  const allowedBefore = new Set(listAllowedPendingActions(dependencies).map((action) => action.id));
  const ids = db.transaction(() => {
    const savedIds = policies.rules.saveRules(definitions, 'offer');
    gate.approveActions([{ id, input_hash }], authentication);
    return savedIds;
  });
  const covered = listAllowedPendingActions(dependencies).filter((action) => !allowedBefore.has(action.id));
  return { ids, covered };
}
