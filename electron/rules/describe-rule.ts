import { describeRuleBounds, describeRuleScope } from '../../shared/policy/rule-words.ts';
import type { DescribedRule, RuleDefinition } from '../../shared/policy/saved-rule.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';
import type { RuleDependencies } from './dependencies.ts';

const OVERRIDDEN_WARNING = 'It has no effect while the policy for this class is to always ask.';

export function describeRule(
  { agents, policies }: Pick<RuleDependencies, 'agents' | 'policies'>,
  definition: RuleDefinition,
): DescribedRule {
  const { effect, capability, bounds, agent_id } = definition;
  const descriptor = findCapabilityDescriptor(capability);
  const { always_ask, step_up } = policies.getSetting(capability);
  const warnings = [
    ...(descriptor?.rules?.listWarnings?.(bounds) ?? []),
    ...(always_ask || step_up ? [OVERRIDDEN_WARNING] : []),
  ];
  return {
    definition,
    digest: digestJson(definition),
    description: describeRuleBounds(definition, descriptor),
    scope: describeRuleScope(definition, descriptor, agent_id && (agents.get(agent_id)?.name ?? agent_id)),
    warnings: effect === 'allow' ? warnings : [],
  };
}
