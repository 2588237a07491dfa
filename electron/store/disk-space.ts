/** Measures the database, and gives freed space back to the file system. */
import { statSync } from 'node:fs';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { CapabilityUsage, StorageUsage } from '../../shared/actions/storage.ts';
import { selectActionRows } from './action-rows.ts';
import type { Database } from './database.ts';
import { parseActionRecord } from './action-schema.ts';

const ROWS_PER_STEP = 2000;
const PAGES_PER_STEP = 1000;

/** By the table whose rowids each query steps through. `seq` is any action of the group. */
const USAGE_SQL = {
  history: `SELECT hex(capability) AS capability, max(h.seq) AS seq, count(*) AS action_count,
      sum(is_erased) AS erased_count,
      total(length(payload)) + total(length(input)) + total(length(output)) + total(length(progress)) AS content_bytes
    FROM history h LEFT JOIN payloads USING (seq) LEFT JOIN outputs USING (seq)
    WHERE h.seq > ? AND h.seq <= ? GROUP BY 1`,
  chunks: `SELECT hex(capability) AS capability, max(h.seq) AS seq, 0 AS action_count, 0 AS erased_count,
      total(length(bytes)) AS content_bytes
    FROM chunks c CROSS JOIN history h
      ON h.seq = (SELECT seq FROM blob_chunks JOIN blob_owners USING (blob_id) WHERE chunk_id = c.id LIMIT 1)
    WHERE c.id > ? AND c.id <= ? GROUP BY 1`,
};

function readCapability(db: Database, seq: number): string {
  const record = selectActionRows(db, 'seq = ?', seq)[0]?.record;
  return parseActionRecord(record)?.capability ?? 'unknown';
}

/** Counts the actions that History has indexed. */
export async function measureUsage(db: Database): Promise<StorageUsage> {
  const totals = new Map<string, CapabilityUsage>();
  for (const [table, sql] of Object.entries(USAGE_SQL)) {
    const last = db.get<{ id: number | null }>(`SELECT max(rowid) AS id FROM ${table}`)?.id ?? 0;
    for (let from = 0; from < last; from += ROWS_PER_STEP) {
      for (const row of db.all<CapabilityUsage & { seq: number }>(sql, from, from + ROWS_PER_STEP)) {
        const total = totals.get(row.capability);
        totals.set(row.capability, {
          capability: total?.capability ?? readCapability(db, row.seq),
          action_count: row.action_count + (total?.action_count ?? 0),
          erased_count: row.erased_count + (total?.erased_count ?? 0),
          content_bytes: row.content_bytes + (total?.content_bytes ?? 0),
        });
      }
      await yieldToEventLoop();
    }
  }
  const sizes = [db.path, `${db.path}-wal`].map(
    (path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0,
  );
  return {
    total_bytes: sizes.reduce((sum, size) => sum + size),
    capabilities: [...totals.values()].toSorted((a, b) => b.content_bytes - a.content_bytes),
  };
}

/**
 * Cuts the free pages off the file, and empties the write-ahead log, which holds earlier versions of pages.
 * Returns false if a reader, such as an export, still needs the log.
 */
export async function compactDatabase(db: Database): Promise<boolean> {
  const countFreePages = (): number =>
    db.get<{ freelist_count: number }>('PRAGMA freelist_count')?.freelist_count ?? 0;
  for (let remaining = countFreePages(); remaining > 0; remaining -= PAGES_PER_STEP) {
    db.transaction(() => db.exec(`PRAGMA incremental_vacuum(${PAGES_PER_STEP})`));
    await yieldToEventLoop();
    if (!db.isOpen) return false;
  }
  return db.truncateWal();
}
