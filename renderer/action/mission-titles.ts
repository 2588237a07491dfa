import { useMemo } from 'react';
import { useCall } from '../bridge.ts';

/** By mission id. */
export function useMissionTitles(): ReadonlyMap<string, string> {
  const { data } = useCall('missions.list');
  return useMemo(() => new Map(data?.map(({ mission_id, title }) => [mission_id, title])), [data]);
}
