import { z } from 'zod';
import type { DecidedBy, Flag } from '../../shared/actions/action.ts';
import { DEFAULT_POLICY, type PolicySetting } from '../../shared/actions/policy-setting.ts';
import type { CapabilityInfo } from '../../shared/capabilities/capability.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { PolicyDecision, PolicyInputs } from '../../shared/policy/engine.ts';
import { createAskRule, type Rule } from '../../shared/policy/rule.ts';
import type { Policy } from '../../shared/protocol/objects.ts';
import { policyEngine } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Vault } from '../custody/vault.ts';
import type { RecordSet } from '../providers/ports.ts';
import type { Provider } from '../providers/provider.ts';
import { isStepUp, OS_SESSION } from './authentication.ts';
import { findFlagReason, isOutboundSecretFlag } from './rule-decision.ts';
import type { RuleIndex } from './rule-index.ts';
import { RuleStore } from './rule-store.ts';
import { RuleUsage } from './rule-usage.ts';

export interface EvaluationInputs extends Pick<PolicyInputs, 'contracts' | 'rules'> {
  /** If null, only the saved rules for every agent apply. */
  readonly agentId: string | null;
  readonly flags: readonly Flag[];
  /** They replace the saved rules. */
  readonly ruleIndexes?: readonly RuleIndex[];
}

const storedSettingSchema = z.object({
  always_ask: z.boolean(),
  step_up: z.boolean(),
  expiry_seconds: z.number(),
});

const APPROVAL = { click: 'exact_preview', policy: 'standing_policy', mission: 'mission_contract' } as const;

/** The policy setting of each capability, the saved rules and the global pause switch. */
export class Policies {
  readonly rules: RuleStore;
  readonly ruleUsage: RuleUsage;
  readonly #now: () => number;
  readonly #settings: RecordSet<PolicySetting>;
  readonly #switches: RecordSet<boolean>;

  constructor(vault: Vault) {
    this.rules = new RuleStore(vault);
    this.ruleUsage = new RuleUsage(vault);
    this.#now = vault.now;
    this.#settings = vault.openRecordSet('policy', storedSettingSchema);
    this.#switches = vault.openRecordSet('switch', z.boolean());
  }

  getSetting(capability: string): PolicySetting {
    return this.#settings.get(capability) ?? DEFAULT_POLICY;
  }

  set(capability: string, setting: PolicySetting, authentication = OS_SESSION): void {
    if (this.getSetting(capability).step_up && !setting.step_up && !isStepUp(authentication)) {
      throw new Refusal('step_up_required', 'Turning this off needs your passphrase or Touch ID.');
    }
    this.#settings.put(capability, setting);
  }

  isPaused(): boolean {
    return this.#switches.get('paused') ?? false;
  }

  setPaused(paused: boolean): void {
    this.#switches.put('paused', paused);
  }

  /** The rules by which only a click can approve this class. */
  listAskRules({ id, approval }: CapabilityInfo): Rule[] {
    const { always_ask, step_up } = this.getSetting(id);
    return [
      approval === 'always_ask' && createAskRule(id, 'capability', 'always_ask', 'this class always asks'),
      always_ask && createAskRule(id, 'setting', 'always_ask', 'the policy for this class is to always ask'),
      step_up && createAskRule(id, 'setting', 'step_up', 'the policy for this class requires step-up'),
    ].filter((rule) => rule !== false);
  }

  /** Evaluates `payload` against the capability's rules, its provider's rules, the saved rules and `inputs`. */
  evaluateAction(provider: Provider, payload: JsonObject, inputs: EvaluationInputs): PolicyDecision {
    const { capability } = provider;
    const { contracts } = inputs;
    const savedRules = this.#selectSavedRules(capability.id, payload, inputs);
    const otherRules = [...this.listAskRules(capability), ...(inputs.rules ?? [])];
    // Inside a mission only the contract allows, so saved rules can only restrict it.
    const rules = contracts?.length
      ? [...otherRules, ...savedRules.filter(({ effect }) => effect !== 'allow')]
      : [...otherRules, ...savedRules, ...(provider.listRules?.(payload) ?? [])];
    const action = { capability: capability.id, payload };
    const defaultEffect = capability.approval === 'allow' ? 'allow' : 'ask';
    const decision = policyEngine.evaluateAction(action, { contracts, rules, defaultEffect });

    if (decision.effect !== 'allow') return decision;
    // A secret that is known to leave the machine also overrides a contract and the class's default.
    const isByRule = !contracts?.length && decision.matchedRules.length > 0;
    const flags = isByRule ? inputs.flags : inputs.flags.filter(isOutboundSecretFlag);
    const reason = findFlagReason(capability.id, payload, flags);
    if (reason === null) return decision;
    return policyEngine.evaluateAction(action, {
      rules: [createAskRule(capability.id, 'request', 'flagged', reason)],
    });
  }

  /** Evaluates `payload` against the saved rules alone. With no matching rule, `matchedRules` is empty. */
  evaluateSavedRules(capability: string, payload: JsonObject, agentId: string): PolicyDecision {
    const rules = this.#selectSavedRules(capability, payload, { agentId });
    return policyEngine.evaluateAction({ capability, payload }, { rules });
  }

  #selectSavedRules(
    capability: string,
    payload: JsonObject,
    { agentId, ruleIndexes = [this.rules.getIndex()] }: Omit<EvaluationInputs, 'flags'>,
  ): Rule[] {
    return ruleIndexes.flatMap((index) =>
      index.selectRules({ capability, payload, agentId, nowMs: this.#now() }),
    );
  }

  /** The protocol's policy object as it stands now. */
  createSnapshot(capability: CapabilityInfo, decider: DecidedBy): Policy {
    const { expiry_seconds, step_up } = this.getSetting(capability.id);
    return {
      approval: step_up ? `step_up_and_${APPROVAL[decider]}` : APPROVAL[decider],
      capability: capability.id,
      default_expiry_seconds: expiry_seconds,
      external_side_effects: capability.external_side_effects,
      max_executions: 1,
      risk_class: capability.risk_class,
      schema: 'mission-capability-policy/v1',
    };
  }
}
