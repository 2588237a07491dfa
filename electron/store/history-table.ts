/** The `history` table: the columns of each action that History filters and counts by. */
import type { ActionRecord, ActionSummary, Status } from '../../shared/actions/action.ts';
import { getSessionKey, isRoutine, type ActionLocation } from '../../shared/sessions/session.ts';
import { selectActionRows, type ActionRow } from './action-rows.ts';
import type { Database } from './database.ts';
import { LocationTable } from './location-table.ts';
import { UNSETTLED_SQL } from './schema.ts';
import { FOLD, SessionTable } from './session-table.ts';

type IndexedAction = ActionSummary & Partial<Pick<ActionRecord, 'authority'>>;

export interface StatusCount {
  readonly status: Status;
  readonly count: number;
  readonly expired: number;
  readonly by_mission: number;
  readonly by_policy: number;
}

function measureDecisionMs({ decided_by, created_at, authority }: IndexedAction): number | null {
  if (decided_by !== 'click' || !authority?.decision) return null;
  return Date.parse(authority.decision.decided_at) - Date.parse(created_at);
}

export class HistoryTable {
  readonly sessions: SessionTable;
  readonly locations: LocationTable;
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
    this.sessions = new SessionTable(db);
    this.locations = new LocationTable(db);
  }

  /** If `location` is undefined, the action has that of the previous action in its session. */
  writeRow(seq: number, action: IndexedAction, location: ActionLocation | null | undefined): void {
    const { cipher } = this.#db;
    const sessionKey = getSessionKey(action);
    const session = sessionKey === null ? null : this.sessions.addAction(sessionKey, seq);
    const locationId =
      location === undefined
        ? session && this.#readLocationId(Math.min(seq, session.last_seq))
        : location && this.locations.internLocation(location);
    const erasedLocationId = action.erased_at ? this.#readLocationId(seq) : null;
    this.#db.run(
      'INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      seq,
      Date.parse(action.created_at) || 0,
      cipher.computeBlindIndex('agent_id', action.agent_id),
      cipher.computeBlindIndex('mission_id', action.mission_id),
      cipher.computeBlindIndex('capability', action.capability),
      action.status,
      action.decided_by,
      action.ending?.code ?? null,
      Number(action.erased_at !== undefined),
      session?.id ?? null,
      locationId,
      session && isRoutine(action) ? FOLD.earlierRoutine : FOLD.notRoutine,
      measureDecisionMs(action),
    );
    if (session) this.sessions.markLatestRoutine(session.id);
    if (erasedLocationId !== null) this.locations.deleteIfUnused(erasedLocationId);
  }

  readLocation(seq: number): ActionLocation | null {
    return this.locations.readLocation(this.#readLocationId(seq));
  }

  /** The ids of the actions whose status changed after their row was written. */
  listStaleIds(): string[] {
    const sql = `SELECT a.id FROM history h CROSS JOIN actions a USING (seq) WHERE h.${UNSETTLED_SQL} AND a.status != h.status`;
    return this.#db.all<{ id: string }>(sql).map(({ id }) => id);
  }

  /** The actions after the last one that has a row, oldest first. */
  readNewActions(limit: number): ActionRow[] {
    const where = 'seq > (SELECT coalesce(max(seq), 0) FROM history) ORDER BY seq LIMIT ?';
    return selectActionRows(this.#db, where, limit);
  }

  /** Those of `ids` that are not new, oldest first. */
  readIndexedActions(ids: readonly string[]): ActionRow[] {
    const where =
      'id IN (SELECT value FROM json_each(?)) AND +seq <= (SELECT max(seq) FROM history) ORDER BY +seq';
    return selectActionRows(this.#db, where, JSON.stringify(ids));
  }

  /** Newest first. */
  readActions(seqs: readonly number[]): ActionRow[] {
    const where = 'seq IN (SELECT value FROM json_each(?)) ORDER BY seq DESC';
    return selectActionRows(this.#db, where, JSON.stringify(seqs));
  }

  /** Newest first. */
  readIds(seqs: readonly number[]): string[] {
    const sql = 'SELECT id FROM actions WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq DESC';
    return this.#db.all<{ id: string }>(sql, JSON.stringify(seqs)).map(({ id }) => id);
  }

  /** Of the actions proposed from `fromMs` up to but not including `toMs`. */
  countByStatus(fromMs: number, toMs: number): StatusCount[] {
    return this.#db.all(
      `SELECT status, count(*) AS count, sum(ending IS 'expired') AS expired, sum(decided_by IS 'mission') AS by_mission,
         sum(decided_by IS 'policy') AS by_policy
       FROM history INDEXED BY history_by_time WHERE created_at >= ? AND created_at < ? GROUP BY status`,
      fromMs,
      toMs,
    );
  }

  #readLocationId(seq: number): number | null {
    return (
      this.#db.get<{ location: number | null }>('SELECT location FROM history WHERE seq = ?', seq)
        ?.location ?? null
    );
  }
}
