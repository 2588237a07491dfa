import { type CustodyEvent, encodeLink } from '../../shared/custody/event.ts';
import { HASH_BYTES } from '../../shared/custody/merkle.ts';
import { parseLogEvent, type LogReader, type LogRow } from './log-reader.ts';
import type { Seals } from './seals.ts';

export type LogWalkStep =
  | { readonly isCorrupt: false; readonly seq: number; readonly row: LogRow; readonly event: CustodyEvent }
  /** The event at `seq` is missing, fails its seal, or does not link to the previous event. */
  | { readonly isCorrupt: true; readonly seq: number };

/** Yields each authentic event in the range [`from`, `to`), and each break in the chain, in order. */
export function* walkLog(log: LogReader, seals: Seals, from: number, to: number): Generator<LogWalkStep> {
  let expected = from;
  let link: string | null = null;
  for (const row of log.iterateRows(from, to)) {
    const event = seals.isAuthentic(row) ? parseLogEvent(row) : null;
    if (row.seq !== expected || !event || (link !== null && event.prev !== link)) {
      yield { isCorrupt: true, seq: expected };
    }
    if (event) yield { isCorrupt: false, seq: row.seq, row, event };
    expected = row.seq + 1;
    link = event && encodeLink(row.nodes.subarray(0, HASH_BYTES));
  }
  if (expected < to) yield { isCorrupt: true, seq: expected };
}
