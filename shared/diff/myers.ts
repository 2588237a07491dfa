/** The greedy O(ND) search of Myers (1986), with a bound on its work. */
import type { Steps } from './steps.ts';

/** One version of a file. Equal lines have equal ids, and `changed[index]` is 1 for a line with no counterpart. */
export interface Sequence {
  readonly ids: Int32Array;
  readonly changed: Uint8Array;
}

/** A position in the edit graph: the number of lines consumed on each side. */
export type Position = readonly [beforeIndex: number, afterIndex: number];

export interface EditPath {
  /** The end of both sequences if `isComplete`, otherwise the furthest position that the search reached. */
  readonly end: Position;
  readonly isComplete: boolean;
  readonly removedIndexes: readonly number[];
  readonly addedIndexes: readonly number[];
}

const UNREACHABLE = -1;
const YIELD_INTERVAL_STEPS = 100_000;

/** Returns a view: writes to its `changed` reach the original. */
export function sliceSequence({ ids, changed }: Sequence, start: number, end?: number): Sequence {
  return { ids: ids.subarray(start, end), changed: changed.subarray(start, end) };
}

/** Returns the index in `before` at which a removal ends that starts at `reach`. */
function extendByRemoval(reach: number, beforeLength: number): number {
  return reach !== UNREACHABLE && reach < beforeLength ? reach + 1 : UNREACHABLE;
}

/** Returns `reach` if an addition can end there, on the diagonal whose index in `after` is `shift` further. */
function extendByAddition(reach: number, shift: number, afterLength: number): number {
  return reach + shift <= afterLength ? reach : UNREACHABLE;
}

class EditSearch {
  steps = 0;
  readonly #before: Int32Array;
  readonly #after: Int32Array;
  /**
   * By edit count, then by `#getColumn`: the furthest index of `before` that was reached. Each row has an unreachable
   * column at both ends, so that reading a neighbour needs no bounds check.
   */
  readonly #rows: Int32Array[] = [];
  #best = { progress: -1, edits: 0, removals: 0 };

  constructor(before: Int32Array, after: Int32Array) {
    this.#before = before;
    this.#after = after;
  }

  get isComplete(): boolean {
    return this.#best.progress === this.#before.length + this.#after.length;
  }

  /** Extends every path by one edit, unless `steps` passes `maxSteps` first. */
  addRow(maxSteps: number): void {
    const [before, after, edits] = [this.#before, this.#after, this.#rows.length];
    const maxRemovals = Math.min(edits, before.length);
    const row = new Int32Array(this.#getColumn(edits, maxRemovals) + 2).fill(UNREACHABLE);
    const previous = this.#rows.at(-1);
    const [offset, previousOffset] = [this.#getColumn(edits, 0), this.#getColumn(edits - 1, 0)];
    this.#rows.push(row);
    for (let removals = 1 - offset; removals <= maxRemovals && this.steps <= maxSteps; removals += 1) {
      const shift = edits - 2 * removals;
      const start = previous
        ? Math.max(
            extendByRemoval(previous[previousOffset + removals - 1] ?? UNREACHABLE, before.length),
            extendByAddition(previous[previousOffset + removals] ?? UNREACHABLE, shift, after.length),
          )
        : 0;
      this.steps += 1;
      if (start === UNREACHABLE) continue;
      const limit = Math.min(before.length, after.length - shift);
      let index = start;
      while (index < limit && before[index] === after[index + shift]) index += 1;
      this.steps += index - start;
      row[offset + removals] = index;
      if (2 * index + shift > this.#best.progress)
        this.#best = { progress: 2 * index + shift, edits, removals };
    }
  }

  traceBestPath(): EditPath {
    const removedIndexes: number[] = [];
    const addedIndexes: number[] = [];
    for (let { edits, removals } = this.#best; edits > 0; edits -= 1) {
      const shift = edits - 2 * removals;
      const removalEnd = extendByRemoval(this.#getReach(edits - 1, removals - 1), this.#before.length);
      const additionEnd = extendByAddition(this.#getReach(edits - 1, removals), shift, this.#after.length);
      if (removalEnd > additionEnd) {
        removedIndexes.push(removalEnd - 1);
        removals -= 1;
      } else addedIndexes.push(additionEnd + shift - 1);
    }
    const beforeEnd = this.#getReach(this.#best.edits, this.#best.removals);
    const end: Position = [beforeEnd, this.#best.progress - beforeEnd];
    return { end, isComplete: this.isComplete, removedIndexes, addedIndexes };
  }

  /** A row omits the removal counts that would leave more additions than `after` has lines. */
  #getColumn(edits: number, removals: number): number {
    return removals - Math.max(edits - this.#after.length, 0) + 1;
  }

  #getReach(edits: number, removals: number): number {
    return this.#rows[edits]?.[this.#getColumn(edits, removals)] ?? UNREACHABLE;
  }
}

/** Finds the shortest edit path, or the path to the furthest position that `maxSteps` comparisons reach. */
export function* findEditPath(before: Int32Array, after: Int32Array, maxSteps: number): Steps<EditPath> {
  const search = new EditSearch(before, after);
  for (let nextYield = 0; !search.isComplete && search.steps <= maxSteps;) {
    search.addRow(maxSteps);
    if (search.steps < nextYield) continue;
    nextYield = search.steps + YIELD_INTERVAL_STEPS;
    yield;
  }
  return search.traceBestPath();
}
