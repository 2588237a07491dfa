import { useState, type ReactNode } from 'react';
import type { HistoryTotals, Total } from '../../shared/actions/history.ts';
import { formatLocalDate } from '../../shared/days.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { DAY_MS } from '../../shared/time.ts';
import { useCall } from '../bridge.ts';
import { getProjectName } from '../sessions/session-label.tsx';
import {
  ErrorNote,
  formatCount,
  formatDuration,
  formatPlural,
  LinkButton,
  Section,
  Text,
  TextField,
} from '../ui/index.ts';
import { MAX_DATE, NO_CRITERIA, toHistoryFilter, type Criteria } from '../history-criteria.ts';
import { DECIDER_LABELS } from './decider.ts';

const DEFAULT_DAYS = 30;

interface GroupProps<Key> {
  readonly heading: string;
  readonly totals: readonly Total<Key | null>[];
  readonly nullLabel: string;
  readonly formatKey: (key: Key) => string;
  readonly onSelect: (key: Key) => void;
}

function TotalsGroup<Key extends string>({
  heading,
  totals,
  nullLabel,
  formatKey,
  onSelect,
}: GroupProps<Key>): ReactNode {
  return (
    <table className="table history-totals">
      <thead>
        <tr>
          <th>{heading}</th>
          <th>Requests</th>
          <th>Your decisions</th>
          <th>Mean wait</th>
        </tr>
      </thead>
      <tbody>
        {totals.map(({ key, count, click_count, decision_ms }) => (
          <tr key={key ?? ''}>
            <th scope="row">
              {key === null ? (
                <span className="muted">{nullLabel}</span>
              ) : (
                <LinkButton title={markHiddenCharacters(key)} onClick={() => onSelect(key)}>
                  <Text>{formatKey(key)}</Text>
                </LinkButton>
              )}
            </th>
            <td>{formatCount(count)}</td>
            <td>{formatCount(click_count)}</td>
            <td>{click_count > 0 ? formatDuration(decision_ms / click_count) : '–'}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function describeTotals({ by_decider, median_decision_ms, p90_decision_ms }: HistoryTotals): string {
  const requests = formatPlural(
    by_decider.reduce((sum, { count }) => sum + count, 0),
    'request',
  );
  const clickCount = by_decider.find(({ key }) => key === 'click')?.count ?? 0;
  if (median_decision_ms === null || p90_decision_ms === null) return `${requests}. You decided none.`;
  return `You decided ${formatCount(clickCount)} of ${requests}. Time to a decision: ${formatDuration(median_decision_ms)} median, ${formatDuration(p90_decision_ms)} at the 90th percentile.`;
}

export function Totals({ onChange }: { readonly onChange: (criteria: Criteria) => void }): ReactNode {
  const [period, setPeriod] = useState(() => ({
    from: formatLocalDate(Date.now() - (DEFAULT_DAYS - 1) * DAY_MS),
    to: '',
  }));
  const { from, to } = toHistoryFilter({ ...NO_CRITERIA, ...period });
  const { data: totals, error } = useCall('history.totals', { from, to }, { keepPrevious: true });
  const agents = useCall('agents.list').data;
  const showResults = (criteria: Partial<Criteria>): void =>
    onChange({ ...NO_CRITERIA, ...period, ...criteria });
  return (
    <Section title="Totals">
      <div className="columns">
        <TextField
          type="date"
          label="First day"
          max={MAX_DATE}
          value={period.from}
          onChange={(day) => setPeriod({ ...period, from: day })}
        />
        <TextField
          type="date"
          label="Last day"
          max={MAX_DATE}
          value={period.to}
          onChange={(day) => setPeriod({ ...period, to: day })}
        />
      </div>
      <ErrorNote error={error} />
      {totals && <p>{describeTotals(totals)}</p>}
      {totals && totals.by_decider.length > 0 && (
        <>
          <TotalsGroup
            heading="Agent"
            totals={totals.by_agent}
            nullLabel="Unknown"
            formatKey={(id) => agents?.find((agent) => agent.id === id)?.name ?? id}
            onSelect={(agent_id) => showResults({ agent_id })}
          />
          <TotalsGroup
            heading="Project"
            totals={totals.by_project}
            nullLabel="No project, or erased"
            formatKey={getProjectName}
            onSelect={(project) => showResults({ project })}
          />
          <TotalsGroup
            heading="Decided by"
            totals={totals.by_decider}
            nullLabel="No decision"
            formatKey={(decider) => DECIDER_LABELS[decider]}
            onSelect={(decided_by) => showResults({ decided_by })}
          />
        </>
      )}
    </Section>
  );
}
