/** The wording that the report and the CSV share. */
import { isPartialResult, isStatement } from '../actions/effect.ts';
import { describeRuleBounds, describeRuleScope } from '../policy/rule-words.ts';
import type { Outcome } from '../protocol/objects.ts';
import { findCapabilityDescriptor } from '../providers/index.ts';
import { formatZonedTime } from '../time-zone.ts';
import type { ExportedAction as LinkedAction } from './format.ts';

type ExportedAction = Omit<LinkedAction, 'n' | 'prev'>;

/** A qualifier for a status such as `completed`, or null if a provider or the gate confirmed the whole effect. */
export function findStatusQualifier({ chain, finding }: ExportedAction): string | null {
  const result = chain?.receipt?.result;
  if (isPartialResult(result)) return 'partial';
  if (result?.['confirmed_by'] === 'agent') return 'reported by the agent';
  return finding && !result ? 'the principal’s statement' : null;
}

export function describeOutcome(outcome: Outcome): string {
  return isStatement(outcome) ? `${outcome.signal} (the principal’s statement)` : outcome.signal;
}

/** The rules that allowed `action`, in the window's words. A rule that cannot be described is given as JSON. */
export function describeRules({ chain, agent_name }: ExportedAction): string[] {
  return (chain?.rules ?? []).map((rule) => {
    const descriptor = findCapabilityDescriptor(rule.capability);
    try {
      const scope = describeRuleScope(rule, descriptor, rule.agent_id && agent_name);
      return `Allow ${describeRuleBounds(rule, descriptor)} ${scope}`;
    } catch {
      // The file is untrusted, so a bound may have any type.
      return JSON.stringify(rule);
    }
  });
}

/** Why the payload of `action` is absent, or null if it is there or there never was one. */
export function describeMissingContent(action: ExportedAction, timeZone: string): string | null {
  if (action.erased_at) return `erased on ${formatZonedTime(action.erased_at, timeZone)}`;
  if (action.withheld) return 'withheld, because it holds a secret or a whole file';
  return action.chain && action.chain.payload === undefined ? 'withheld' : null;
}
