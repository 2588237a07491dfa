/** Says what would happen to an action, and stores nothing. */
import { DEFAULT_GRANTS } from '../../shared/agents/agent.ts';
import type { Flag } from '../../shared/actions/action.ts';
import type { JsonObject } from '../../shared/json.ts';
import { parseOrRefuse } from '../../shared/parse.ts';
import type { PolicyDecision } from '../../shared/policy/engine.ts';
import type { RuleCheck, RuleDraft } from '../../shared/policy/saved-rule.ts';
import { hostCommand } from '../../shared/providers/host/capabilities.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { listDecidingRules } from '../policy/rule-decision.ts';
import { isAnalysisFlag } from '../providers/host/analysis-flags.ts';
import { createSecretFlags } from '../secrets/action-secrets.ts';
import { findSecretsAsync, maskJson } from '../secrets/mask.ts';
import type { RuleDependencies } from './dependencies.ts';
import { describeRule } from './describe-rule.ts';
import { parseRule } from './parse-rule.ts';
import { indexDrafts } from './stored-action.ts';

export interface CommandTrial {
  readonly command: string;
  readonly cwd: string;
  readonly agent_id?: string;
  /** They apply as if they were saved. */
  readonly drafts?: readonly RuleDraft[];
}

/** A flagged command asks even if a rule matches, so the absence of a rule is not the reason. */
function describeReason({ effect, matchedRules, reason }: PolicyDecision, flags: readonly Flag[]): string {
  const codes = flags.filter(isAnalysisFlag).map(({ code }) => code);
  if (effect !== 'ask' || matchedRules.length > 0 || codes.length === 0) return reason;
  return `it is flagged (${codes.join(', ')}), so no rule can allow it`;
}

/** It lists only the rules that gave the effect, which a proposal would also disclose. */
export function createRuleCheck(
  dependencies: RuleDependencies,
  decision: PolicyDecision,
  flags: readonly Flag[],
): RuleCheck {
  const rules = listDecidingRules(decision).map(({ id, definition }) => {
    const { digest, description } = describeRule(dependencies, definition);
    return { id, digest, effect: definition.effect, description };
  });
  return {
    effect: decision.effect,
    reason: describeReason(decision, flags),
    rules,
    flags,
    part_effects: decision.partEffects,
  };
}

/** The principal's dry run, which disregards grants, missions and the workspace mode. */
export async function tryCommand(
  dependencies: RuleDependencies,
  { command, cwd, agent_id, drafts = [] }: CommandTrial,
): Promise<RuleCheck & { payload: JsonObject }> {
  const { registry, policies } = dependencies;
  const provider = registry.requireProvider(hostCommand.id);
  const draftIndex = indexDrafts(drafts.map((draft) => parseRule(dependencies, draft)));
  const prepared = await provider.prepare(parseOrRefuse(hostCommand.input, { command, cwd }, 'input'), {
    execution_id: '',
    agent_id: agent_id ?? '',
    grants: DEFAULT_GRANTS,
    storeBlob: digestBytes,
    readBlob: () => new Uint8Array(),
    listOpenActions: () => [],
    listLaterActions: () => [],
    listMissionConstraints: () => [],
  });
  const { payload } = prepared;
  const known = await findSecretsAsync(payload);
  const flags = [...createSecretFlags(provider.capability, payload, known), ...(prepared.flags ?? [])];
  const decision = policies.evaluateAction(provider, payload, {
    agentId: agent_id ?? null,
    flags,
    ruleIndexes: [policies.rules.getIndex(), draftIndex],
  });
  return { ...createRuleCheck(dependencies, decision, maskJson(flags, { known })), payload };
}
