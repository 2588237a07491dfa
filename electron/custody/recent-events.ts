import type { LogReader } from './log-reader.ts';
import { walkLog } from './log-walk.ts';
import type { Seals } from './seals.ts';

/**
 * The log as it was at start-up, verified backwards on demand. A seal proves that an event is authentic, but only an
 * unbroken hash chain proves that none is missing.
 */
export class RecentEvents {
  readonly #log: LogReader;
  readonly #seals: Seals;
  readonly #end: number;
  readonly #lastSeqBySubject = new Map<string, number>();
  #walkedFrom: number;
  #lastCorruptSeq = -1;

  constructor(log: LogReader, seals: Seals, size: number) {
    this.#log = log;
    this.#seals = seals;
    this.#end = this.#walkedFrom = size;
  }

  /**
   * Returns null if `seq` is provably the last event about `subject` before start-up, or else the suspect event's seq.
   */
  findCorruptionAfter(subject: string, seq: number): number | null {
    if (seq < this.#walkedFrom) this.#walkLogFrom(seq);
    if (this.#lastCorruptSeq > seq) return this.#lastCorruptSeq;
    const last = this.#lastSeqBySubject.get(subject) ?? seq;
    return last > seq ? last : null;
  }

  #walkLogFrom(seq: number): void {
    // One event of overlap verifies the link to the range that is already verified.
    for (const step of walkLog(this.#log, this.#seals, seq, Math.min(this.#walkedFrom + 1, this.#end))) {
      if (step.isCorrupt) this.#lastCorruptSeq = Math.max(this.#lastCorruptSeq, step.seq);
      else
        this.#lastSeqBySubject.set(
          step.row.subject,
          Math.max(step.seq, this.#lastSeqBySubject.get(step.row.subject) ?? 0),
        );
    }
    this.#walkedFrom = seq;
  }
}
