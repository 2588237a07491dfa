import type { ActionSummary, Status } from '../../shared/actions/action.ts';
import { isNotReported } from '../../shared/actions/host-call.ts';
import type { Tone } from './tone.ts';

interface StatusDisplay {
  readonly label: string;
  readonly tone: Tone;
}

export const STATUS_DISPLAYS: Readonly<Record<Status, StatusDisplay>> = {
  awaiting_approval: { label: 'Waiting', tone: 'info' },
  approved: { label: 'Approved', tone: 'info' },
  queued: { label: 'Queued', tone: 'info' },
  working: { label: 'On its way', tone: 'info' },
  completed: { label: 'Done', tone: 'success' },
  failed_safe: { label: 'Failed, no effect', tone: 'danger' },
  failed: { label: 'Failed', tone: 'danger' },
  outcome_unknown: { label: 'Outcome unknown', tone: 'warning' },
  revoked: { label: 'Not run', tone: 'neutral' },
  refused: { label: 'Refused', tone: 'neutral' },
};

export const ENDING_LABELS: Readonly<Record<string, string>> = {
  rejected: 'Rejected',
  expired: 'Expired',
  lapsed: 'Lapsed',
  withdrawn: 'Withdrawn',
  superseded: 'Superseded',
};

/** Returns the label and tone for an action's status. An expiry is never labelled as a refusal. */
export function getStatusDisplay({
  status,
  ending,
  background,
}: Pick<ActionSummary, 'status' | 'ending' | 'background'>): StatusDisplay {
  if (background) return { label: 'Started', tone: 'info' };
  if (isNotReported({ status, ending })) return { label: 'Not reported', tone: 'neutral' };
  const label = status === 'revoked' && ending && ENDING_LABELS[ending.code];
  return label ? { label, tone: 'neutral' } : STATUS_DISPLAYS[status];
}
