import { encodeLink } from '../../shared/custody/event.ts';
import { listSubtrees, type NodeLookup } from '../../shared/custody/merkle.ts';
import type { Entry } from '../../shared/export/format.ts';

/** Tracks which events an export discloses, and replaces each omitted range with the roots of its subtrees. */
export class GapTracker {
  readonly #readNode: NodeLookup;
  /** The boundaries that have not been passed, in descending order. */
  readonly #boundaries: number[];
  /** Seqs past `#nextSeq` that were disclosed early, inside their action's entry. */
  readonly #disclosedAhead = new Set<number>();
  #nextSeq = 0;

  /** A gap ends at each size in `boundaries`, so that a verifier can recompute the log's root at that size. */
  constructor(readNode: NodeLookup, boundaries: readonly number[]) {
    this.#readNode = readNode;
    this.#boundaries = boundaries.toSorted((left, right) => right - left);
  }

  isDisclosed(seq: number): boolean {
    return seq < this.#nextSeq || this.#disclosedAhead.has(seq);
  }

  discloseEvent(seq: number): void {
    this.#disclosedAhead.add(seq);
    this.#skipDisclosed();
  }

  /** The gaps for all that is undisclosed before `seq`. */
  *generateGapsBefore(seq: number): Generator<Entry> {
    if (this.#nextSeq >= seq) return;
    const boundaries = this.#boundaries.splice(
      this.#boundaries.findLastIndex((boundary) => boundary >= seq) + 1,
    );
    const stops = [...this.#disclosedAhead, ...boundaries].filter(
      (stop) => stop > this.#nextSeq && stop < seq,
    );
    for (const end of [...stops.toSorted((left, right) => left - right), seq]) {
      const start = this.#nextSeq;
      if (end <= start) continue;
      const roots = listSubtrees(start, end).map(({ level, index }) =>
        encodeLink(this.#readNode(level, index)),
      );
      yield { type: 'gap', start, end, roots };
      this.#nextSeq = end;
      this.#skipDisclosed();
    }
  }

  #skipDisclosed(): void {
    while (this.#disclosedAhead.delete(this.#nextSeq)) this.#nextSeq += 1;
  }
}
