/** Finds positions at which two long sequences can be split and compared in parts, as patience diff does. */
import type { Position } from './myers.ts';
import { BATCH_SIZE, type Steps } from './steps.ts';

/** Where few single lines are unique, as in a table of repeated values, runs of lines still are. */
const WINDOW_SIZES = [1, 4, 16, 64];
/** No larger window is tried once this fraction of the shorter side is anchored. */
const SUFFICIENT_COVERAGE = 1 / 8;
const HASH_MULTIPLIER = 0x9e3779b1;
const REPEATED = -1;

/** Maps the rolling hash of each run of `windowSize` ids to the run's start index, or to `REPEATED`. */
function* indexWindows(ids: Int32Array, windowSize: number): Steps<Map<number, number>> {
  const starts = new Map<number, number>();
  let [hash, outgoingFactor] = [0, 1];
  for (let index = 0; index < ids.length; index += 1) {
    hash = (Math.imul(hash, HASH_MULTIPLIER) + (ids[index] ?? 0)) | 0;
    if (index < windowSize) outgoingFactor = Math.imul(outgoingFactor, HASH_MULTIPLIER);
    else hash = (hash - Math.imul(ids[index - windowSize] ?? 0, outgoingFactor)) | 0;
    if (index + 1 >= windowSize) starts.set(hash, starts.has(hash) ? REPEATED : index + 1 - windowSize);
    if (index % BATCH_SIZE === 0) yield;
  }
  return starts;
}

interface ChainLink {
  readonly position: Position;
  readonly previous: ChainLink | undefined;
}

/** Returns the longest chain, increasing on both sides, of windows that occur exactly once on each side. */
function* findChain(before: Int32Array, after: Int32Array, windowSize: number): Steps<Position[]> {
  const afterStarts = yield* indexWindows(after, windowSize);
  const tails: ChainLink[] = [];
  let count = 0;
  for (const [hash, beforeIndex] of yield* indexWindows(before, windowSize)) {
    if ((count += 1) % BATCH_SIZE === 0) yield;
    const afterIndex = afterStarts.get(hash) ?? REPEATED;
    if (beforeIndex === REPEATED || afterIndex === REPEATED) continue;
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((tails[middle]?.position[1] ?? 0) < afterIndex) low = middle + 1;
      else high = middle;
    }
    tails[low] = { position: [beforeIndex, afterIndex], previous: tails[low - 1] };
  }
  const chain: Position[] = [];
  for (let link = tails.at(-1); link; link = link.previous) chain.push(link.position);
  return chain.toReversed();
}

export function areAnchorsDense(
  anchors: readonly Position[],
  before: Int32Array,
  after: Int32Array,
): boolean {
  return anchors.length >= SUFFICIENT_COVERAGE * Math.min(before.length, after.length);
}

/** A hash collision can only make a diff longer: an anchor is a position to split at, never a claimed match. */
export function* findAnchors(before: Int32Array, after: Int32Array): Steps<Position[]> {
  let longest: Position[] = [];
  for (const windowSize of WINDOW_SIZES) {
    const chain = yield* findChain(before, after, windowSize);
    if (chain.length > longest.length) longest = chain;
    if (areAnchorsDense(longest, before, after)) break;
  }
  return longest;
}
