import type { ReactNode } from 'react';
import { useCall } from '../bridge.ts';
import { Meter } from '../ui/index.ts';

const POLL_INTERVAL_MS = 500;
/** A smaller backlog is indexed before a progress bar could be read. */
const MIN_BACKLOG_ACTIONS = 50;

/** History's queries wait for its index, which is rebuilt after a migration. */
export function IndexProgress(): ReactNode {
  const { data } = useCall('history.index-progress', undefined, { once: true, everyMs: POLL_INTERVAL_MS });
  if (!data || data.total - data.done < MIN_BACKLOG_ACTIONS) return null;
  return (
    <div className="list-note stack-tight">
      <Meter progress label="Indexing" value={data.done} max={data.total} />
      <p className="small">History opens when this ends. The Inbox works meanwhile.</p>
    </div>
  );
}
