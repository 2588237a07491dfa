/** The principal's changes to rules. No agent route reaches it. */
import {
  type RuleDefinition,
  type RuleDraft,
  type RuleList,
  type RuleOrigin,
  type RuleReview,
} from '../../shared/policy/saved-rule.ts';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { isStepUp, OS_SESSION } from '../policy/authentication.ts';
import { isExpired } from '../policy/rule-index.ts';
import type { RuleDependencies } from './dependencies.ts';
import { describeRule } from './describe-rule.ts';
import { replayRules } from './history-analysis.ts';
import { parseRule } from './parse-rule.ts';
import { loadAction } from './stored-action.ts';

/** The latest actions whose projects are offered in the editor. */
const PROJECT_ACTION_COUNT = 100;

export interface RuleChange {
  readonly rules: readonly RuleDraft[];
  /** The id of the rule that is being edited. */
  readonly replaces?: string;
}

export class RuleEditor {
  readonly #dependencies: RuleDependencies;

  constructor(dependencies: RuleDependencies) {
    this.#dependencies = dependencies;
  }

  listRules(): RuleList {
    const { policies, registry, now } = this.#dependencies;
    const rules = policies.rules
      .listRules()
      .toReversed()
      .toSorted((left, right) => Number(right.origin === 'built_in') - Number(left.origin === 'built_in'))
      .map((rule) => ({
        ...rule,
        ...describeRule(this.#dependencies, rule.definition),
        ...policies.ruleUsage.getUsage(rule.id),
        is_expired: isExpired(rule.definition, now()),
      }));
    const capabilities = registry.listProviders().map(({ capability: { id, label } }) => ({
      id,
      label,
      can_allow: findCapabilityDescriptor(id)?.rules !== undefined,
    }));
    const projects = [
      ...rules.flatMap(({ definition }) => definition.project ?? []),
      ...this.#listRecentProjects(),
    ];
    return { rules, capabilities, projects: [...new Set(projects)].sort() };
  }

  async reviewRules(change: RuleChange): Promise<RuleReview> {
    const { added, removed } = this.#parseChange(change);
    return {
      rules: added.map((definition) => ({
        ...describeRule(this.#dependencies, definition),
        is_saved: this.#dependencies.policies.rules.isInForce(definition),
      })),
      needs_step_up: this.#needsStepUp(added, removed),
      replay: await replayRules(this.#dependencies, added, change.replaces),
    };
  }

  /** Saves all or none, and returns their ids. */
  saveRules(change: RuleChange, origin: RuleOrigin, authentication = OS_SESSION): string[] {
    const { rules } = this.#dependencies.policies;
    const { added, removed } = this.#parseChange(change);
    this.checkStepUp(added, removed, authentication);
    return change.replaces === undefined
      ? rules.saveRules(added, origin)
      : rules.replaceRule(change.replaces, added, origin);
  }

  setEnabled(id: string, enabled: boolean, authentication = OS_SESSION): void {
    const { rules } = this.#dependencies.policies;
    const changed = [rules.requireRule(id).definition];
    this.checkStepUp(enabled ? changed : [], enabled ? [] : changed, authentication);
    rules.setEnabled(id, enabled);
  }

  deleteRule(id: string, authentication = OS_SESSION): void {
    const { rules } = this.#dependencies.policies;
    this.checkStepUp([], [rules.requireRule(id).definition], authentication);
    rules.deleteRule(id);
  }

  /** Throws `step_up_required` if the change widens authority over a class that requires step-up. */
  checkStepUp(
    added: readonly RuleDefinition[],
    removed: readonly RuleDefinition[],
    authentication = OS_SESSION,
  ): void {
    if (this.#needsStepUp(added, removed) && !isStepUp(authentication))
      throw new Refusal('step_up_required', 'Changing this rule needs your passphrase or Touch ID.');
  }

  #needsStepUp(added: readonly RuleDefinition[], removed: readonly RuleDefinition[]): boolean {
    return [
      ...added.filter(({ effect }) => effect === 'allow'),
      ...removed.filter(({ effect }) => effect !== 'allow'),
    ].some(({ capability }) => this.#dependencies.policies.getSetting(capability).step_up);
  }

  #parseChange({ rules, replaces }: RuleChange): Record<'added' | 'removed', RuleDefinition[]> {
    return {
      added: rules.map((draft) => parseRule(this.#dependencies, draft)),
      removed:
        replaces === undefined ? [] : [this.#dependencies.policies.rules.requireRule(replaces).definition],
    };
  }

  #listRecentProjects(): string[] {
    return this.#dependencies.actions.listLatest(PROJECT_ACTION_COUNT).flatMap((action) => {
      const descriptor = findCapabilityDescriptor(action.capability)?.rules;
      const loaded = descriptor?.extractProject && loadAction(this.#dependencies, action);
      return (loaded && descriptor?.extractProject?.(loaded.payload)) ?? [];
    });
  }
}
