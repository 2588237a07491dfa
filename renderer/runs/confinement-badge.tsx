import { ShieldAlert, ShieldCheck, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCall } from '../bridge.ts';
import { Badge } from '../ui/index.ts';

/** An agent is confined while it has a live run and has proposed nothing from outside one since that started. */
export function ConfinementBadge({ agentId }: { readonly agentId: string }): ReactNode {
  const runs = useCall('runs.list').data;
  const unconfinedTime = useCall('runs.unconfined-times').data?.[agentId] ?? '';
  if (!runs) return null;
  const oldestRun = runs.find(({ agent_id }) => agent_id === agentId);
  if (!oldestRun) return <Badge icon={ShieldOff}>Not confined</Badge>;
  return unconfinedTime > oldestRun.started_at ? (
    <Badge tone="warning" icon={ShieldAlert}>
      Also runs unconfined
    </Badge>
  ) : (
    <Badge tone="success" icon={ShieldCheck}>
      Confined
    </Badge>
  );
}
