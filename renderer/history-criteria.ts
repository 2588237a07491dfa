import type { HistoryFilter } from '../shared/actions/history.ts';
import { getStartOfDay } from '../shared/days.ts';
import { createStore } from './store.ts';
import { ENDING_LABELS, STATUS_DISPLAYS } from './ui/status.ts';

/** The values of the filter controls. An empty string disables that filter. */
export interface Criteria {
  readonly text: string;
  /** Local dates, both inclusive. */
  readonly from: string;
  readonly to: string;
  readonly agent_id: string;
  readonly mission_id: string;
  readonly capability: string;
  readonly project: string;
  readonly session: string;
  /** A status, or the code of an ending. */
  readonly result: string;
  readonly decided_by: NonNullable<HistoryFilter['decided_by']> | '';
}

export const MAX_DATE = '9998-12-31';

export const NO_CRITERIA: Criteria = {
  text: '',
  from: '',
  to: '',
  agent_id: '',
  mission_id: '',
  capability: '',
  project: '',
  session: '',
  result: '',
  decided_by: '',
};

/** The search text and filters persist across navigation. */
export const historyCriteria = createStore(NO_CRITERIA);

export function isFiltered(filter: HistoryFilter): boolean {
  return Object.values(filter).some(Boolean);
}

export const RESULTS = [
  ...Object.entries(STATUS_DISPLAYS).map(([value, { label }]) => ({ value, label })),
  ...Object.entries(ENDING_LABELS).map(([value, label]) => ({
    value,
    label: `Not run: ${label.toLowerCase()}`,
  })),
];

export function toHistoryFilter({
  text,
  from,
  to,
  agent_id,
  mission_id,
  capability,
  project,
  session,
  result,
  decided_by,
}: Criteria): HistoryFilter {
  return {
    text: text.trim() || undefined,
    from: from ? getStartOfDay(from) : undefined,
    to: to ? getStartOfDay(to, 1) : undefined,
    agent_id: agent_id || undefined,
    mission_id: mission_id || undefined,
    capability: capability || undefined,
    project: project || undefined,
    session: session || undefined,
    status: result in ENDING_LABELS ? 'revoked' : result || undefined,
    ending: result in ENDING_LABELS ? result : undefined,
    decided_by: decided_by || undefined,
  };
}
