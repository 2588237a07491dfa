import type { Database } from './database.ts';

/** Actions are indexed in the order of `seq`, so the highest `seq` of each table is its count. */
export function readIndexProgress(db: Database): { done: number; total: number } {
  const readLastSeq = (table: string): number =>
    db.get<{ seq: number | null }>(`SELECT max(seq) AS seq FROM ${table}`)?.seq ?? 0;
  return { done: readLastSeq('history'), total: readLastSeq('actions') };
}
