/** The open actions and unknown outcomes: read once, then kept current from the `actions` event. */
import type { ActionSummary } from '../../shared/actions/action.ts';
import { belongsInInbox } from '../../shared/actions/host-call.ts';
import { callChannel } from '../bridge.ts';
import { createStore, useStore } from '../store.ts';

interface Unsettled {
  /** Oldest first; null until they have been read. */
  readonly actions: readonly ActionSummary[] | null;
  readonly error?: unknown;
}

const unsettled = createStore<Unsettled>({ actions: null });

function compareByRequestTime({ asked_at: one }: ActionSummary, { asked_at: other }: ActionSummary): number {
  return Number(one > other) - Number(one < other);
}

/** The store is first set once `onRead` has resolved. Returns a function that unsubscribes and clears the store. */
export function subscribeToUnsettled(
  onRead: (actions: readonly ActionSummary[]) => Promise<void>,
): () => void {
  const actionsById = new Map<string, ActionSummary>();
  let bufferedChanges: ActionSummary[] | null = [];
  let stopped = false;

  function applyChanges(changes: readonly ActionSummary[]): void {
    let hasChanged = bufferedChanges !== null;
    for (const action of changes) {
      const belongs = belongsInInbox(action);
      if (belongs) actionsById.set(action.id, action);
      if (belongs || actionsById.delete(action.id)) hasChanged = true;
    }
    if (hasChanged) unsettled.set({ actions: [...actionsById.values()].sort(compareByRequestTime) });
  }

  const unsubscribe = window.countersign.on('actions', (changes) =>
    bufferedChanges ? bufferedChanges.push(...changes) : applyChanges(changes),
  );
  callChannel('actions.inbox').then(
    async (actions) => {
      if (!stopped) await onRead(actions);
      if (stopped) return;
      applyChanges([...actions, ...(bufferedChanges ?? [])]);
      bufferedChanges = null;
    },
    (error: unknown) => stopped || unsettled.set({ actions: null, error }),
  );
  return () => {
    stopped = true;
    unsubscribe();
    unsettled.set({ actions: null });
  };
}

export function useUnsettled(): Unsettled {
  return useStore(unsettled);
}
