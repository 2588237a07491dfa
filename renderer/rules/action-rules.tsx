import type { ReactNode } from 'react';
import { useCall } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { Callout, LinkButton, Text } from '../ui/index.ts';
import { RuleWords } from './rule-words.tsx';

/** The rules that decided action `id`, as they were then, or that make it ask. */
export function ActionRules({ id }: { readonly id: string }): ReactNode {
  const rules = useCall('rules.for-action', { id }).data?.rules ?? [];
  if (rules.length === 0) return null;
  return (
    <Callout tone="neutral" title={rules.length > 1 ? 'Because of these rules' : 'Because of this rule'}>
      <ul className="plain-list stack-tight">
        {rules.map((rule) => (
          <li key={rule.digest}>
            <RuleWords effect={rule.definition.effect} rule={rule} />
            {rule.definition.note && <Text block>{rule.definition.note}</Text>}
            <p className="small">
              <LinkButton onClick={() => navigateTo('rules', rule.digest)}>Show in Rules</LinkButton>
            </p>
          </li>
        ))}
      </ul>
    </Callout>
  );
}
