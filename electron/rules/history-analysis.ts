/** What rules would have done to recent actions. */
import { setImmediate } from 'node:timers/promises';
import type { ActionRecord } from '../../shared/actions/action.ts';
import {
  RULE_LIMITS,
  type RuleDefinition,
  type RuleReplay,
  type RuleSuggestion,
} from '../../shared/policy/saved-rule.ts';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';
import { RuleIndex } from '../policy/rule-index.ts';
import { maskRecord } from '../secrets/action-secrets.ts';
import type { RuleDependencies } from './dependencies.ts';
import { createActionOffer } from './offer.ts';
import { evaluateLoadedAction, indexDrafts, loadAction, type LoadedAction } from './stored-action.ts';

const MAX_LISTED_CHANGES = 50;
const MAX_CANDIDATE_COUNT = 30;
const MAX_SUGGESTION_COUNT = 10;
const MIN_PROMPT_COUNT = 2;
const EXAMPLE_COUNT = 3;

/** Newest first. It holds one payload at a time, and yields to the event loop after each. */
async function* loadRecentActions(
  dependencies: RuleDependencies,
  isRelevant: (action: ActionRecord) => boolean,
): AsyncGenerator<LoadedAction> {
  for (const action of dependencies.actions.listLatest(RULE_LIMITS.historyActionCount)) {
    const loaded = isRelevant(action) && loadAction(dependencies, action);
    if (!loaded) continue;
    yield loaded;
    await setImmediate();
  }
}

/** Compares the present rules with those after adding `added` and removing the rule `replacedId`. */
export async function replayRules(
  dependencies: RuleDependencies,
  added: readonly RuleDefinition[],
  replacedId?: string,
): Promise<RuleReplay> {
  const { rules } = dependencies.policies;
  const removed = replacedId === undefined ? [] : [rules.requireRule(replacedId).definition];
  const capabilities = new Set([...added, ...removed].map(({ capability }) => capability));
  const kept = rules.listRules().filter(({ id, enabled }) => enabled && id !== replacedId);
  const ruleIndexes = [new RuleIndex(kept), indexDrafts(added)];

  const changes: RuleReplay['changes'][number][] = [];
  let action_count = 0;
  for await (const loaded of loadRecentActions(dependencies, (action) =>
    capabilities.has(action.capability),
  )) {
    action_count += 1;
    const before = evaluateLoadedAction(dependencies, loaded).effect;
    const after = evaluateLoadedAction(dependencies, loaded, ruleIndexes).effect;
    if (before === after) continue;
    const { id, title, agent_name, created_at } = maskRecord(loaded.action, dependencies.actions);
    changes.push({ id, title, agent_name, created_at, before, after });
  }
  return { action_count, change_count: changes.length, changes: changes.slice(0, MAX_LISTED_CHANGES) };
}

function wasPrompted({ decided_by, capability }: ActionRecord): boolean {
  return decided_by === 'click' && findCapabilityDescriptor(capability)?.rules !== undefined;
}

function wasRejected({ authority }: ActionRecord): boolean {
  return authority?.decision?.outcome === 'rejected';
}

/** The default offers for approved prompts, by the prompts that each would save. None covers a rejected action. */
export async function suggestRules(dependencies: RuleDependencies): Promise<RuleSuggestion[]> {
  const offered = new Map<string, RuleSuggestion>();
  for await (const loaded of loadRecentActions(dependencies, wasPrompted)) {
    const offer = wasRejected(loaded.action) ? null : createActionOffer(dependencies, loaded);
    const choice = offer?.choices.find(({ id }) => id === offer.default_choice);
    if (!choice) continue;
    const prompt_count = (offered.get(choice.digest)?.prompt_count ?? 0) + 1;
    offered.set(choice.digest, { ...choice, prompt_count, examples: [] });
  }

  const candidates = selectMostFrequent([...offered.values()], MAX_CANDIDATE_COUNT).map((choice) => ({
    choice,
    index: indexDrafts(choice.rules.map(({ definition }) => definition)),
    covered: [] as ActionRecord[],
  }));
  for await (const loaded of loadRecentActions(dependencies, wasPrompted)) {
    if (evaluateLoadedAction(dependencies, loaded).effect !== 'ask') continue;
    const saved = dependencies.policies.rules.getIndex();
    for (const { index, covered } of candidates) {
      if (evaluateLoadedAction(dependencies, loaded, [saved, index]).effect === 'allow')
        covered.push(loaded.action);
    }
  }

  const suggestions = candidates
    .filter(({ covered }) => covered.length >= MIN_PROMPT_COUNT && !covered.some(wasRejected))
    .map(({ choice, covered }) => ({
      ...choice,
      prompt_count: covered.length,
      examples: [...new Set(covered.map(({ title }) => title))].slice(0, EXAMPLE_COUNT),
    }));
  return selectMostFrequent(suggestions, MAX_SUGGESTION_COUNT);
}

function selectMostFrequent(suggestions: readonly RuleSuggestion[], limit: number): RuleSuggestion[] {
  return suggestions.toSorted((left, right) => right.prompt_count - left.prompt_count).slice(0, limit);
}
