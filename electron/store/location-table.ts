/** The `locations` table: each project and branch once, encrypted, for the `history` table to refer to. */
import type { ActionLocation } from '../../shared/sessions/session.ts';
import type { Database } from './database.ts';

export class LocationTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns the id of the row for `location`, which it inserts if there is none. */
  internLocation({ project, branch }: ActionLocation): number {
    const { cipher } = this.#db;
    const text = JSON.stringify({ project, branch });
    const key = cipher.computeBlindIndex('location', text);
    const existing = this.#db.get<{ id: number }>('SELECT id FROM locations WHERE key = ?', key);
    if (existing) return existing.id;
    const id = this.#db.get<{ id: number }>('SELECT coalesce(max(id), 0) + 1 AS id FROM locations')?.id ?? 1;
    this.#db.run(
      'INSERT INTO locations VALUES (?, ?, ?, ?)',
      id,
      key,
      cipher.computeBlindIndex('project', project),
      cipher.encrypt(`location ${id}`, text),
    );
    return id;
  }

  /** Null for a null `id`, and for a row that cannot be decrypted. */
  readLocation(id: number | null): ActionLocation | null {
    const row = this.#db.get<{ value: unknown }>('SELECT value FROM locations WHERE id = ?', id);
    return JSON.parse(
      this.#db.cipher.decryptText(`location ${id}`, row?.value) ?? 'null',
    ) as ActionLocation | null;
  }

  listProjects(): string[] {
    return this.#db
      .all<{ id: number }>('SELECT min(id) AS id FROM locations GROUP BY project')
      .flatMap(({ id }) => this.readLocation(id)?.project ?? [])
      .toSorted();
  }

  deleteIfUnused(id: number | null): void {
    const sql =
      'DELETE FROM locations WHERE id = ? AND NOT EXISTS (SELECT 1 FROM history WHERE location = ?)';
    this.#db.run(sql, id, id);
  }
}
