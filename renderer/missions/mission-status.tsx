import type { ReactNode } from 'react';
import type { MissionStatus } from '../../shared/missions/mission.ts';
import { Badge, type Tone } from '../ui/index.ts';

const STATUSES: Readonly<Record<MissionStatus, readonly [label: string, tone: Tone]>> = {
  awaiting_authorisation: ['Waiting', 'info'],
  active: ['Active', 'info'],
  contained: ['Contained', 'warning'],
  suspended: ['Suspended', 'warning'],
  completed: ['Completed', 'success'],
  cancelled: ['Cancelled', 'neutral'],
  expired: ['Expired', 'neutral'],
  rejected: ['Rejected', 'neutral'],
};

export function MissionBadge({ status }: { readonly status: MissionStatus }): ReactNode {
  const [label, tone] = STATUSES[status];
  return <Badge tone={tone}>{label}</Badge>;
}
