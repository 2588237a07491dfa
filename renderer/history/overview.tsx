import type { ReactNode } from 'react';
import type { Status } from '../../shared/actions/action.ts';
import type { ActivityDay } from '../../shared/actions/history.ts';
import { getStartOfDay } from '../../shared/days.ts';
import { useCall } from '../bridge.ts';
import { formatCount, formatPlural, Loaded, Pane, Section, type Tone } from '../ui/index.ts';
import { NO_CRITERIA, type Criteria } from '../history-criteria.ts';
import { Totals } from './totals.tsx';

export const LONG_DATE_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });
const SHORT_DATE_FORMAT = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short' });

/** The segments of a stacked bar, bottom first. Every status belongs to one. */
const SERIES: readonly {
  readonly label: string;
  readonly tone: Tone;
  readonly statuses: readonly Status[];
}[] = [
  { label: 'Done', tone: 'success', statuses: ['completed'] },
  { label: 'Failed', tone: 'danger', statuses: ['failed', 'failed_safe'] },
  { label: 'Unknown', tone: 'warning', statuses: ['outcome_unknown'] },
  { label: 'Not run', tone: 'neutral', statuses: ['revoked', 'refused'] },
  { label: 'Open', tone: 'info', statuses: ['awaiting_approval', 'approved', 'queued', 'working'] },
];

function parseActivityDate({ day }: ActivityDay): Date {
  return new Date(getStartOfDay(day));
}

function countByStatus({ counts }: ActivityDay, statuses: readonly Status[]): number {
  return statuses.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

function countActions({ counts }: ActivityDay): number {
  return Object.values(counts).reduce((sum, each) => sum + each, 0);
}

function describeDay(day: ActivityDay): string {
  const parts = SERIES.filter(({ statuses }) => countByStatus(day, statuses) > 0).map(
    ({ label, statuses }) => `${countByStatus(day, statuses)} ${label.toLowerCase()}`,
  );
  return `${SHORT_DATE_FORMAT.format(parseActivityDate(day))}: ${parts.join(', ') || 'nothing'}`;
}

interface ChartProps {
  readonly days: readonly ActivityDay[];
  readonly chosen: string;
  readonly onChoose: (day: string) => void;
}

function Chart({ days, chosen, onChoose }: ChartProps): ReactNode {
  const maxCount = Math.max(...days.map(countActions));
  const ends = [days[0], days.at(-1)].map((day) => day && SHORT_DATE_FORMAT.format(parseActivityDate(day)));
  return (
    <div className="stack-tight">
      <span className="small muted">Busiest day: {formatCount(maxCount)}</span>
      <div className="activity-chart" role="radiogroup" aria-label="Activity by day">
        {days.map((day) => (
          <label key={day.day} title={describeDay(day)}>
            <input
              type="radio"
              name="day"
              aria-label={describeDay(day)}
              checked={day.day === chosen}
              onChange={() => onChoose(day.day)}
            />
            {SERIES.filter(({ statuses }) => countByStatus(day, statuses) > 0).map(({ tone, statuses }) => (
              <span
                key={tone}
                className="activity-part"
                data-tone={tone}
                style={{ height: `${(100 * countByStatus(day, statuses)) / maxCount}%` }}
              />
            ))}
          </label>
        ))}
      </div>
      <div className="activity-legend row small muted">
        <span className="grow">{ends[0]}</span>
        {SERIES.map(({ label, tone }) => (
          <span key={tone} className="activity-key">
            <span className="activity-part" data-tone={tone} />
            {label}
          </span>
        ))}
        <span className="grow">{ends[1]}</span>
      </div>
    </div>
  );
}

function DaySummary({
  day,
  onChange,
}: {
  readonly day: ActivityDay;
  readonly onChange: (criteria: Criteria) => void;
}): ReactNode {
  const tiles: readonly [label: string, count: number, criteria: Partial<Criteria>][] = [
    ['Done', countByStatus(day, ['completed']), { result: 'completed' }],
    ['Done by rule, policy or sandbox', day.by_policy, { result: 'completed', decided_by: 'policy' }],
    ['Done by a mission, without you', day.by_mission, { result: 'completed', decided_by: 'mission' }],
    ['Outcome unknown', countByStatus(day, ['outcome_unknown']), { result: 'outcome_unknown' }],
    ['Failed with no effect', countByStatus(day, ['failed_safe']), { result: 'failed_safe' }],
    ['Failed with an error', countByStatus(day, ['failed']), { result: 'failed' }],
    ['Still waiting', countByStatus(day, ['awaiting_approval']), { result: 'awaiting_approval' }],
    ['Ended without running', countByStatus(day, ['revoked']), { result: 'revoked' }],
    ['Of those, expired', day.expired, { result: 'expired' }],
    ['Refused by the gate', countByStatus(day, ['refused']), { result: 'refused' }],
  ];
  return (
    <Section
      title={`${LONG_DATE_FORMAT.format(parseActivityDate(day))}: ${formatCount(countActions(day))} proposed`}
    >
      <div className="day-summary">
        {tiles
          .filter(([, amount, { decided_by }]) => amount > 0 || decided_by !== 'mission')
          .map(([label, amount, criteria]) => (
            <button
              key={label}
              type="button"
              disabled={amount === 0}
              onClick={() => onChange({ ...NO_CRITERIA, from: day.day, to: day.day, ...criteria })}
            >
              <strong>{formatCount(amount)}</strong> <span className="small muted">{label}</span>
            </button>
          ))}
      </div>
    </Section>
  );
}

export function Overview({
  criteria,
  onChange,
}: {
  readonly criteria: Criteria;
  readonly onChange: (criteria: Criteria) => void;
}): ReactNode {
  return (
    <Loaded query={useCall('history.activity')}>
      {(days) => {
        const chosen = days.find(({ day }) => day === criteria.to) ?? days.at(-1);
        const proposed = days.reduce((sum, day) => sum + countActions(day), 0);
        return (
          <Pane
            label="Activity"
            toolbar={
              <h2 className="small muted medium">
                {formatPlural(proposed, 'request')} in the last {days.length} days
              </h2>
            }
          >
            <Chart
              days={days}
              chosen={chosen?.day ?? ''}
              onChoose={(day) => onChange({ ...criteria, from: day, to: day })}
            />
            {chosen && <DaySummary day={chosen} onChange={onChange} />}
            <Totals onChange={onChange} />
          </Pane>
        );
      }}
    </Loaded>
  );
}
