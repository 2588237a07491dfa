/** A rule in words, wherever it is shown. */
import './rule-words.css';
import { Ban, CircleCheck, Hand, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PolicyEffect } from '../../shared/policy/rule.ts';
import type { DescribedRule } from '../../shared/policy/saved-rule.ts';
import { Badge, Text, type Tone } from '../ui/index.ts';

type RulePhrases = Pick<DescribedRule, 'description' | 'scope'>;

interface EffectDisplay {
  /** It precedes the description of a rule. */
  readonly verb: string;
  /** What happens to a call. */
  readonly result: string;
  readonly tone: Tone;
  readonly icon: LucideIcon;
}

export const EFFECT_DISPLAYS: Readonly<Record<PolicyEffect, EffectDisplay>> = {
  allow: { verb: 'Allow', result: 'Runs', tone: 'success', icon: CircleCheck },
  ask: { verb: 'Ask before', result: 'Asks', tone: 'warning', icon: Hand },
  deny: { verb: 'Deny', result: 'Denied', tone: 'danger', icon: Ban },
};

export function formatRule(effect: PolicyEffect, { description, scope }: RulePhrases): string {
  return `${EFFECT_DISPLAYS[effect].verb} ${description} ${scope}`;
}

export function RuleWords({
  effect,
  rule,
}: {
  readonly effect: PolicyEffect;
  /** Without `scope` where a heading gives it. */
  readonly rule: Pick<RulePhrases, 'description'> & Partial<RulePhrases>;
}): ReactNode {
  return (
    <p className="rule-phrase">
      <span className="medium">
        {EFFECT_DISPLAYS[effect].verb} <Text>{rule.description}</Text>
      </span>{' '}
      <span className="muted">
        <Text>{rule.scope ?? ''}</Text>
      </span>
    </p>
  );
}

export function RuleWarnings({ warnings }: { readonly warnings: readonly string[] }): ReactNode {
  return warnings.map((warning) => (
    <p key={warning} className="rule-warning small toned" data-tone="warning">
      <TriangleAlert aria-hidden />
      <Text>{warning}</Text>
    </p>
  ));
}

export function EffectBadge({ effect }: { readonly effect: PolicyEffect }): ReactNode {
  const { result, tone, icon } = EFFECT_DISPLAYS[effect];
  return (
    <Badge tone={tone} icon={icon}>
      {result}
    </Badge>
  );
}
