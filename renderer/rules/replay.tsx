import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RuleReplay } from '../../shared/policy/saved-rule.ts';
import { formatCount, formatPlural, Text, Time } from '../ui/index.ts';
import { EffectBadge } from './rule-words.tsx';

/** What some rules would have changed in recent history. */
export function Replay({ replay }: { readonly replay: RuleReplay }): ReactNode {
  const { action_count, change_count, changes } = replay;
  if (action_count === 0) return <p className="muted">There are no recent actions to replay.</p>;
  return (
    <>
      <p role="status">
        {change_count === 0 ? 'None' : formatCount(change_count)} of the last{' '}
        {formatPlural(action_count, 'action')} would have been decided differently.
        {change_count > changes.length && ` These are the latest ${changes.length}.`}
      </p>
      {changes.length > 0 && (
        <ul className="rule-list" aria-label="Changed decisions">
          {changes.map(({ id, title, agent_name, created_at, before, after }) => (
            <li key={id} className="row">
              <div className="grow">
                <p className="rule-phrase">
                  <Text>{title}</Text>
                </p>
                <p className="small muted">
                  <Text>{agent_name}</Text> · <Time value={created_at} />
                </p>
              </div>
              <EffectBadge effect={before} />
              <ArrowRight role="img" aria-label="becomes" />
              <EffectBadge effect={after} />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
