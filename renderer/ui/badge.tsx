import './badge.css';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { getStatusDisplay } from './status.ts';
import type { Tone } from './tone.ts';

interface Props {
  readonly tone?: Tone;
  readonly icon?: LucideIcon;
  readonly children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, children }: Props): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

export function StatusPill({
  action,
}: {
  readonly action: Pick<ActionSummary, 'status' | 'ending' | 'background'>;
}): ReactNode {
  const { label, tone } = getStatusDisplay(action);
  return <Badge tone={tone}>{label}</Badge>;
}
