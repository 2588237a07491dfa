/** Maintains a database that a restore set aside, so that it holds nothing in the clear and nothing that was erased. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { findActionSeq } from './action-rows.ts';
import { Database } from './database.ts';
import { compactDatabase } from './disk-space.ts';
import { migrateDatabase, readSupportedVersion } from './migrate.ts';
import { PayloadStore } from './payload-store.ts';
import { SCHEMA_VERSION } from './schema.ts';
import { SearchIndex } from './search-index.ts';

const ROWS_PER_STEP = 200;
const ERASED_ACTIONS_SQL = `SELECT seq, id FROM history CROSS JOIN actions USING (seq)
  WHERE is_erased AND seq > ? AND seq <= ?`;

/** Deletes the content and the record of the action `id`, if `db` still has them. */
function eraseAction(db: Database, id: string): void {
  const seq = findActionSeq(db, id);
  if (seq === undefined || !db.get('SELECT 1 FROM payloads WHERE seq = ?', seq)) return;
  const [payloads, search] = [new PayloadStore(db), new SearchIndex(db)];
  search.writeDocument(seq, '');
  payloads.erasePayload(seq);
}

async function copyErasures(current: Database, replaced: Database): Promise<void> {
  const lastSeq = current.get<{ seq: number | null }>('SELECT max(seq) AS seq FROM history')?.seq ?? 0;
  for (let from = 0; from < lastSeq; from += ROWS_PER_STEP) {
    const rows = current.all<{ id: string }>(ERASED_ACTIONS_SQL, from, from + ROWS_PER_STEP);
    if (rows.length > 0) replaced.transaction(() => rows.forEach(({ id }) => eraseAction(replaced, id)));
    await yieldToEventLoop();
  }
  await compactDatabase(replaced);
}

/**
 * Migrates the database at `path` if an earlier release wrote it, and erases from it what was erased from `current`.
 * Both must belong to one workspace, since they share the data key. Throws if it is damaged or of a later release.
 */
export async function updateReplacedDatabase(current: Database, path: string): Promise<void> {
  let replaced = new Database(path, { cipher: current.cipher });
  try {
    const version = readSupportedVersion(replaced);
    if (version < SCHEMA_VERSION) replaced = await migrateDatabase(replaced, version);
    await copyErasures(current, replaced);
  } finally {
    replaced.close();
  }
}
