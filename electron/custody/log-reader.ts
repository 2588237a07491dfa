import type { CustodyEvent } from '../../shared/custody/event.ts';
import { HASH_BYTES, type NodeLookup } from '../../shared/custody/merkle.ts';
import {
  iterateLogRows,
  readLogNodes,
  readLogSize,
  readSubjectRows,
  type LogRow,
} from '../store/custody-rows.ts';
import type { Database } from '../store/database.ts';

export type { LogRow };

export function parseLogEvent(row: LogRow): CustodyEvent {
  return JSON.parse(row.event) as CustodyEvent;
}

/** The digest that the latest readable event of an action gives for its record. */
export function readRecordDigest(db: Database, actionId: string): unknown {
  const events = readSubjectRows(db, actionId)
    .filter(({ event }) => event)
    .map(parseLogEvent);
  return events.findLast(({ data }) => data['record'])?.data['record'];
}

/** Reads raw rows of the custody log through any connection. It verifies no seal, so its results are untrusted. */
export class LogReader {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  readSize(): number {
    return readLogSize(this.#db);
  }

  readRow(seq: number): LogRow | undefined {
    const [row] = this.iterateRows(seq, seq + 1);
    return row;
  }

  /** From `from` up to but not including `to`, without the rows for which `isSkipped` returns true. */
  iterateRows(from: number, to: number, isSkipped?: (seq: number) => boolean): Generator<LogRow> {
    return iterateLogRows(this.#db, from, to, isSkipped);
  }

  /** Oldest first. */
  readSubjectRows(subject: string): LogRow[] {
    return readSubjectRows(this.#db, subject);
  }

  /**
   * A subtree's hash is stored with its last leaf. One that was removed reads as zeros: proofs that need it
   * fail, and the log can still grow.
   */
  readonly readNode: NodeLookup = (level, index) => {
    const nodes = readLogNodes(this.#db, (index + 1) * 2 ** level - 1);
    const stored = nodes?.subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES);
    return stored?.length === HASH_BYTES ? stored : new Uint8Array(HASH_BYTES);
  };
}
