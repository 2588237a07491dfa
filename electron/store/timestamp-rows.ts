import type { Database } from './database.ts';

export interface StoredTimestamp {
  readonly size: number;
  /** The signed checkpoint whose UTF-8 bytes were stamped. */
  readonly note: string;
  /** A DER `TimeStampResp`. */
  readonly response: Uint8Array;
  /** The authority's host. */
  readonly authority: string;
  readonly time: string;
}

export function storeTimestamp(
  db: Database,
  { size, note, response, authority, time }: StoredTimestamp,
): void {
  db.run('REPLACE INTO timestamps VALUES (?, ?, ?, ?, ?)', size, note, response, authority, time);
}

/** The earliest timestamp that covers the first `size` events. */
export function findCoveringTimestamp(db: Database, size: number): StoredTimestamp | undefined {
  return db.get('SELECT * FROM timestamps WHERE size >= ? ORDER BY size LIMIT 1', size);
}

export function findLatestTimestamp(db: Database): StoredTimestamp | undefined {
  return db.get('SELECT * FROM timestamps ORDER BY size DESC LIMIT 1');
}
