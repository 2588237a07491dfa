import type { ReactNode } from 'react';
import { hasEnded, type Mission } from '../../shared/missions/mission.ts';
import { formatCount, formatDuration, Meter, useNow } from '../ui/index.ts';

interface AllowanceProps {
  readonly label: string;
  readonly used: number;
  /** Set aside, and not yet used. */
  readonly held?: number;
  readonly limit: number | undefined;
  /** What the tightest limit in the tree above leaves. */
  readonly remaining: number | null;
}

function Allowance({ label, used, held = 0, limit, remaining }: AllowanceProps): ReactNode {
  const over = used - (limit ?? used);
  const shared = remaining !== null && remaining < (limit ?? Infinity) - used - held;
  const notes = [
    over > 0 && `${formatCount(over)} over the limit`,
    held > 0 && `${formatCount(held)} reserved`,
    shared && `${formatCount(remaining)} left in the tree`,
  ].filter(Boolean);
  const tone = over > 0 ? 'danger' : remaining === 0 ? 'warning' : 'info';
  const unlimited = remaining === null ? `${formatCount(used)}, no limit` : formatCount(used);
  return (
    <div className="stack-tight">
      <Meter
        label={label}
        value={used + held}
        max={limit ?? (remaining === null ? 0 : used + held + remaining)}
        text={limit === undefined ? unlimited : `${formatCount(used)} of ${formatCount(limit)}`}
        tone={tone}
      />
      {notes.length > 0 && (
        <span className="small toned" data-tone={over > 0 ? 'danger' : 'neutral'}>
          {notes.join(', ')}
        </span>
      )}
    </div>
  );
}

export function MissionMeters({ mission }: { readonly mission: Mission }): ReactNode {
  const { usage, limits, remaining } = mission;
  const end = Date.parse(mission.expires_at);
  const left = Math.max(0, end - useNow());
  const span = end - Date.parse(mission.authorised_at ?? mission.created_at);
  return (
    <div className="well mission-meters">
      {!hasEnded(mission.status) && (
        <Meter label="Time left" value={left} max={span} text={formatDuration(left)} />
      )}
      <Allowance label="Writes" used={usage.writes} limit={limits.writes} remaining={remaining.writes} />
      <Allowance
        label="Model spend"
        used={usage.model_spend}
        held={usage.model_reserved}
        limit={limits.model_spend}
        remaining={remaining.model_spend}
      />
    </div>
  );
}
