import type { ReactNode } from 'react';
import type { DescribedRule } from '../../shared/policy/saved-rule.ts';
import { Text } from '../ui/index.ts';

interface Props<Rule> {
  readonly label: string;
  readonly rules: readonly Rule[];
  /** Renders a list item. */
  readonly children: (rule: Rule, index: number) => ReactNode;
}

/** One list for each combination of agent, project and expiry, under a heading that gives it. */
export function ScopedLists<Rule extends DescribedRule>({ label, rules, children }: Props<Rule>): ReactNode {
  return (
    <div className="stack" role="group" aria-label={label}>
      {[...Map.groupBy(rules, ({ scope }) => scope)].map(([scope, members]) => (
        <div key={scope} className="stack-tight">
          <p className="rule-scope">
            <Text>{scope}</Text>
          </p>
          <ul className="rule-list" aria-label={scope}>
            {members.map(children)}
          </ul>
        </div>
      ))}
    </div>
  );
}
