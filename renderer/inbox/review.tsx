import { useQueries, type UseQueryResult } from '@tanstack/react-query';
import { useMemo, useState, type ReactNode } from 'react';
import type { ActionDetail, ActionSummary } from '../../shared/actions/action.ts';
import { createChannelQuery } from '../bridge.ts';
import { createLazyComponent } from '../ui/index.ts';
import { DecisionButtons } from './decision-buttons.tsx';
import { findSimilarActions, getPendingGroup, type Group } from './entries.ts';
import { useInbox } from './inbox-store.ts';
import { RuleOffer } from './rule-offer.tsx';
import { SingleReview } from './single-review.tsx';

const BatchReview = createLazyComponent(async () => (await import('./batch-review.tsx')).BatchReview);

/** A larger batch is too long to review at once, so it can only be rejected. */
const MAX_BATCH_SIZE = 50;

interface Props {
  /** One request, or a selected set, oldest first. */
  readonly actions: Group;
  /** Every item in the Inbox. */
  readonly waiting: readonly ActionSummary[];
  readonly onTick: (actions: readonly ActionSummary[]) => void;
}

/** Tracks the actions whose preview is rendered. Only those can be approved. */
function useVisibleIds(): [ReadonlySet<string>, (ids: readonly string[], shown: boolean) => void] {
  const [shown, setShown] = useState<ReadonlySet<string>>(new Set());
  return [
    shown,
    (ids, isShown) =>
      setShown(
        (before) => new Set(isShown ? [...before, ...ids] : [...before].filter((id) => !ids.includes(id))),
      ),
  ];
}

function combineQueries(queries: UseQueryResult<ActionDetail>[]): {
  details: ActionDetail[];
  error: unknown;
} {
  return {
    details: queries.every((query) => query.isSuccess) ? queries.map((query) => query.data) : [],
    error: queries.find((query) => query.error)?.error,
  };
}

function isDangerous({ flags }: ActionDetail): boolean {
  return flags.some(({ level }) => level === 'danger');
}

/** What Approve would run, in order. A member of a set may depend on an earlier member. */
function selectApprovable(details: readonly ActionDetail[]): ActionDetail[] {
  const included = new Map<string, ActionDetail>();
  for (const action of details) {
    const { hold } = action;
    const canRun =
      !hold || (hold.code === 'dependency_pending' && hold.waits_for?.every((id) => included.has(id)));
    if (canRun && (details.length === 1 || !isDangerous(action))) included.set(action.id, action);
  }
  return [...included.values()];
}

export function Review({ actions, waiting, onTick }: Props): ReactNode {
  const single = actions.length === 1;
  const readable = actions.length <= MAX_BATCH_SIZE ? actions : [];
  const { details, error } = useQueries({
    queries: readable.map(({ id }) => createChannelQuery('actions.detail', { id })),
    combine: combineQueries,
  });
  const included = useMemo(() => selectApprovable(details), [details]);
  const [shown, markShown] = useVisibleIds();
  const { tickedKeys, notes } = useInbox();
  const approvable = included.every(({ id }) => shown.has(id)) ? included : [];

  return (
    <>
      {single ? (
        <SingleReview
          key={actions[0].id}
          summary={actions[0]}
          action={details[0]}
          error={error}
          onDrawn={markShown}
          alike={findSimilarActions(actions[0], waiting)}
          isTicked={tickedKeys.size > 0}
          onTick={onTick}
          onTickGroup={() => onTick(getPendingGroup(actions[0], waiting))}
        />
      ) : (
        <BatchReview
          actions={actions}
          notes={notes}
          most={MAX_BATCH_SIZE}
          included={included}
          leftOut={details.filter((action) => !included.includes(action))}
          error={error}
          onDrawn={markShown}
          onUntick={() => onTick([])}
        />
      )}
      {single && <RuleOffer key={`offer-${actions[0].id}`} id={actions[0].id} approvable={approvable} />}
      <DecisionButtons selected={actions} approvable={approvable} />
    </>
  );
}
