import { z } from 'zod';
import type { ActionSummary, DecidedBy, Status } from './action.ts';

export const historyFilterSchema = z.strictObject({
  /** Words or their beginnings: recipient, subject, body, path, id, digest. */
  text: z.string().max(500).optional(),
  /** On the time of the proposal: `from` inclusive, `to` exclusive. */
  from: z.iso.datetime().optional(),
  to: z.iso.datetime().optional(),
  agent_id: z.string().optional(),
  mission_id: z.string().optional(),
  capability: z.string().optional(),
  /** The root of a project. */
  project: z.string().optional(),
  /** The key of a session. */
  session: z.string().optional(),
  status: z.string().optional(),
  /** The code of the ending, such as `rejected`. */
  ending: z.string().optional(),
  decided_by: z.enum(['click', 'policy', 'mission']).optional(),
});
export type HistoryFilter = z.infer<typeof historyFilterSchema>;

/** History counts the matches of a filter up to this many, so that a count's time does not grow with the history. */
export const MAX_COUNTED_MATCHES = 10_000;

/** The word by which History finds the actions that the rule with `digest` allowed: the start of its hexadecimal part. */
export function getRuleSearchWord(digest: string): string {
  return digest.slice('sha256:'.length).slice(0, 12);
}

export interface HistoryPage {
  /** Newest first. */
  readonly actions: readonly ActionSummary[];
  /** In a folded page, by action id: the number of routine actions of its session that the action stands for. */
  readonly folded_counts: Readonly<Record<string, number>>;
  /** The `before` of the next page; null on the last. */
  readonly next: number | null;
}

export interface ActivityDay {
  /** A local date, `2027-01-31`. */
  readonly day: string;
  readonly counts: Partial<Record<Status, number>>;
  /** Of the revoked, those that expired; of the completed, those that a mission or a policy approved. */
  readonly expired: number;
  readonly by_mission: number;
  readonly by_policy: number;
}

export interface Total<Key> {
  readonly key: Key;
  readonly count: number;
  readonly click_count: number;
  /** The summed time from proposal to click. */
  readonly decision_ms: number;
}

/** A null key stands for an unknown agent, no project or no decision. The percentiles are null without a click. */
export interface HistoryTotals {
  readonly by_agent: readonly Total<string | null>[];
  readonly by_project: readonly Total<string | null>[];
  readonly by_decider: readonly Total<DecidedBy | null>[];
  readonly median_decision_ms: number | null;
  readonly p90_decision_ms: number | null;
}
