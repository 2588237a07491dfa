/** The `sessions` table, and the `fold` column of `history`. A session's id is stored only in its actions' records. */
import type { Database } from './database.ts';

/** A folded list shows the latest routine action of each session in place of all its routine actions. */
export const FOLD = { notRoutine: 0, latestRoutine: 1, earlierRoutine: 2 } as const;

export interface SessionRow {
  readonly id: number;
  /** The seq of its latest action. */
  readonly last_seq: number;
}

export class SessionTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  findSession(key: string): SessionRow | undefined {
    return this.#db.get('SELECT id, last_seq FROM sessions WHERE key = ?', this.#computeIndex(key));
  }

  /** Records that the action `seq` belongs to the session `key`. Returns the session as it was before. */
  addAction(key: string, seq: number): SessionRow {
    const session = this.findSession(key);
    if (!session) {
      const sql = 'INSERT INTO sessions (key, last_seq) VALUES (?, ?)';
      return { id: this.#db.run(sql, this.#computeIndex(key), seq).rowid, last_seq: seq };
    }
    if (seq > session.last_seq)
      this.#db.run('UPDATE sessions SET last_seq = ? WHERE id = ?', seq, session.id);
    return session;
  }

  /** The most recently active first. */
  listLatest(limit: number): SessionRow[] {
    return this.#db.all('SELECT id, last_seq FROM sessions ORDER BY last_seq DESC LIMIT ?', limit);
  }

  markLatestRoutine(id: number): void {
    const { latestRoutine, earlierRoutine } = FOLD;
    this.#db.run(
      `UPDATE history SET fold = ${earlierRoutine} WHERE session = ? AND fold = ${latestRoutine}`,
      id,
    );
    this.#db.run(
      `UPDATE history SET fold = ${latestRoutine}
       WHERE seq = (SELECT max(seq) FROM history WHERE session = ? AND fold = ${earlierRoutine})`,
      id,
    );
  }

  countActions(id: number): { action_count: number; routine_count: number } {
    const sql = `SELECT count(*) AS action_count, total(fold != ${FOLD.notRoutine}) AS routine_count
      FROM history WHERE session = ?`;
    return this.#db.get(sql, id) ?? { action_count: 0, routine_count: 0 };
  }

  /** For each of `seqs` that stands for its session's routine actions: their count, by the action's id. */
  countFoldedActions(seqs: readonly number[]): Record<string, number> {
    const rows = this.#db.all<{ id: string; count: number }>(
      `SELECT a.id, (SELECT count(*) FROM history WHERE session = h.session AND fold > ${FOLD.notRoutine}) AS count
       FROM json_each(?) j CROSS JOIN history h ON h.seq = j.value CROSS JOIN actions a ON a.seq = h.seq
       WHERE h.fold = ${FOLD.latestRoutine}`,
      JSON.stringify(seqs),
    );
    return Object.fromEntries(rows.filter(({ count }) => count > 1).map(({ id, count }) => [id, count]));
  }

  #computeIndex(key: string): Buffer {
    return this.#db.cipher.computeBlindIndex('session', key);
  }
}
