import { useMemo } from 'react';
import { useCall } from '../bridge.ts';
import type { Waiting } from './entries.ts';
import { useUnsettled } from './unsettled.ts';

/** Every item in the Inbox; null until all of its queries have loaded. */
export function useWaiting(): { readonly waiting: Waiting | null; readonly error: unknown } {
  const { actions, error } = useUnsettled();
  const missions = useCall('missions.pending');
  const pairings = useCall('pairing.list');
  const loading = missions.isPending || pairings.isPending;
  const waiting = useMemo(
    () =>
      actions && !loading ? { actions, missions: missions.data ?? [], pairings: pairings.data ?? [] } : null,
    [actions, loading, missions.data, pairings.data],
  );
  return { waiting, error: error ?? missions.error ?? pairings.error };
}
