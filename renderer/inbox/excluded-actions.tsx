import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { Callout, formatPlural, Text } from '../ui/index.ts';
import { describeHold } from './hold.tsx';

function describeExclusion({ hold, flags }: ActionDetail): string {
  return hold ? describeHold(hold) : (flags.find(({ level }) => level === 'danger')?.message ?? '');
}

interface Props {
  readonly actions: readonly ActionDetail[];
  /** Nothing remains for Approve to run. */
  readonly all: boolean;
}

/** Lists the actions that Approve would skip, with each distinct cause and title once. */
export function ExcludedActions({ actions, all }: Props): ReactNode {
  if (actions.length === 0) return null;
  return (
    <Callout
      tone="warning"
      title={
        all
          ? 'These cannot be approved together'
          : `${formatPlural(actions.length, 'request is', 'requests are')} left out of this approval`
      }
    >
      <div className="stack-tight">
        {!all && (
          <p>
            What is left out stays in the Inbox for a decision of its own. The others would run without it.
          </p>
        )}
        {[...Map.groupBy(actions, describeExclusion)].map(([cause, group]) => (
          <div key={cause}>
            <Text>{cause}</Text>
            <ul>
              {[...Map.groupBy(group, ({ title }) => title)].map(([title, { length }]) => (
                <li key={title} className="medium">
                  <Text>{title}</Text>
                  {length > 1 && ` (${length} times)`}
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
    </Callout>
  );
}
