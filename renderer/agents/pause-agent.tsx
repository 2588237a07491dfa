import { Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCall, useCommand } from '../bridge.ts';
import { Button, IconButton } from '../ui/index.ts';

export function PauseAgent({ id, compact }: { readonly id: string; readonly compact?: boolean }): ReactNode {
  const status = useCall('agents.list').data?.find((agent) => agent.id === id)?.status;
  const hasRuns = useCall('runs.list').data?.some(({ agent_id }) => agent_id === id);
  const setStatus = useCommand('agents.set-status');
  if (status !== 'active' && status !== 'paused') return null;
  const paused = status === 'paused';
  const label = paused ? 'Resume this agent' : hasRuns ? 'Pause and stop its runs' : 'Pause this agent';
  const props = {
    small: true,
    icon: paused ? Play : Pause,
    onClick: () => setStatus.mutate({ id, status: paused ? 'active' : 'paused' }),
  };
  return compact ? <IconButton label={label} {...props} /> : <Button {...props}>{label}</Button>;
}
