import type { Origin } from '../../shared/actions/action.ts';
import type { ObservedCalls } from '../../shared/policy/workspace-policy.ts';
import type { Database } from './database.ts';

function toDateString(time: string): string {
  return time.slice(0, 'YYYY-MM-DD'.length);
}

/** Daily counts of the calls that were made outside any mission in Observe mode. */
export class ObservedCallStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  countCall(agentId: string, origin: Origin, capability: string, time: string): void {
    this.#db.run(
      `INSERT INTO observed_calls VALUES (?, ?, ?, ?, 1, ?)
       ON CONFLICT DO UPDATE SET calls = calls + 1, last_at = excluded.last_at`,
      toDateString(time),
      agentId,
      origin,
      capability,
      time,
    );
  }

  /** From the start of the UTC day of `time`, the most frequent first. */
  listCallsSince(time: string): Omit<ObservedCalls, 'agent_name'>[] {
    return this.#db.all(
      `SELECT agent_id, origin, capability, sum(calls) AS calls, max(last_at) AS last_at FROM observed_calls
       WHERE day >= ? GROUP BY agent_id, origin, capability ORDER BY calls DESC`,
      toDateString(time),
    );
  }
}
