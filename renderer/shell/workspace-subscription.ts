/** Prefetches the Inbox's queries as soon as a workspace is open. */
import { QueryObserver } from '@tanstack/react-query';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { preloadPreview } from '../providers/preview.tsx';
import { createChannelQuery, queryClient } from '../bridge.ts';
import { isPending } from '../inbox/entries.ts';
import { subscribeToUnsettled } from '../inbox/unsettled.ts';

const PREFETCHED_CHANNELS = ['missions.pending', 'pairing.list', 'agents.list', 'gate.state'] as const;

/** A large payload does not hold up the list for longer than this. */
const PREFETCH_TIMEOUT_MS = 150;

/** Waiting for both lets the list and the review appear in one render and one frame, where it would take three. */
async function prefetchOldestAction(actions: readonly ActionSummary[]): Promise<void> {
  const oldest = actions.find(isPending);
  if (!oldest) return;
  const prefetched = Promise.all([
    preloadPreview(oldest.capability),
    queryClient.prefetchQuery(createChannelQuery('actions.detail', { id: oldest.id })),
  ]);
  await Promise.race([prefetched, new Promise((resolve) => setTimeout(resolve, PREFETCH_TIMEOUT_MS))]);
}

export function subscribeToWorkspace(): void {
  const state = new QueryObserver(queryClient, createChannelQuery('workspace.state', undefined));
  let subscription: { readonly opening: unknown; readonly stop: () => void } | undefined;

  state.subscribe(({ data }) => {
    const opening = data?.status === 'ready' ? data.opening : undefined;
    if (opening === subscription?.opening) return;
    subscription?.stop();
    subscription =
      opening === undefined ? undefined : { opening, stop: subscribeToUnsettled(prefetchOldestAction) };
    if (subscription)
      for (const name of PREFETCHED_CHANNELS)
        void queryClient.prefetchQuery(createChannelQuery(name, undefined));
  });
  // Bypasses the refetch throttle, which would delay the first screen while the workspace opens.
  window.countersign.on('changed', () => {
    if (!subscription) void state.refetch();
  });
}
