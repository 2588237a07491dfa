/** The rules that "Approve and allow similar" offers for one action. */
import type { ActionOffer, OfferScope, RuleChoice } from '../../shared/policy/saved-rule.ts';
import { PROJECT_CODE_WARNING, type Offer } from '../../shared/policy/rule-descriptor.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { mayHoldSecret } from '../secrets/action-secrets.ts';
import type { RuleDependencies } from './dependencies.ts';
import { describeRule } from './describe-rule.ts';
import { parseRule } from './parse-rule.ts';
import { evaluateLoadedAction, indexDrafts, type LoadedAction } from './stored-action.ts';

/** Undefined if a rule of `choice` is invalid, or if the choice would not let the action run. */
function createChoice(
  dependencies: RuleDependencies,
  loaded: LoadedAction,
  { project }: Offer,
  choice: Offer['choices'][number],
  { all_agents, expires_at }: OfferScope,
): RuleChoice | undefined {
  const scope = {
    effect: 'allow',
    agent_id: all_agents ? null : loaded.action.agent_id,
    expires_at,
  } as const;
  let definitions;
  try {
    // The project was resolved when the action was prepared, and the file system may have changed since.
    definitions = choice.rules.map(({ capability, bounds }) => ({
      ...parseRule(dependencies, { ...scope, capability, bounds }),
      project,
    }));
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
  const ruleIndexes = [dependencies.policies.rules.getIndex(), indexDrafts(definitions)];
  if (evaluateLoadedAction(dependencies, loaded, ruleIndexes).effect !== 'allow') return undefined;

  const rules = definitions.map((definition) => describeRule(dependencies, definition));
  const warnings = rules.flatMap((rule) => rule.warnings);
  return {
    id: choice.id,
    digest: digestJson(definitions),
    description: choice.description ?? rules.map((rule) => rule.description).join(' and '),
    scope: rules[0]?.scope ?? '',
    warnings: [...new Set(choice.runsProjectCode ? [PROJECT_CODE_WARNING, ...warnings] : warnings)],
    rules,
  };
}

/** Null if the action holds a secret, if it already runs by rule, or if no allow rule would let it. */
export function createActionOffer(
  dependencies: RuleDependencies,
  loaded: LoadedAction,
  scope: OfferScope = {},
): ActionOffer | null {
  const { action, payload } = loaded;
  if (mayHoldSecret(action) || evaluateLoadedAction(dependencies, loaded).effect !== 'ask') return null;
  const offer = findCapabilityDescriptor(action.capability)?.rules?.createOffer(
    action.capability,
    payload,
    scope.groups ?? [],
  );
  if (!offer) return null;
  const choices = offer.choices.flatMap(
    (choice) => createChoice(dependencies, loaded, offer, choice, scope) ?? [],
  );
  const preferred = choices.find(({ id }) => id === offer.defaultChoice) ?? choices[0];
  return preferred ? { choices, default_choice: preferred.id } : null;
}
