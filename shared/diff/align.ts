/**
 * Marks the lines of two sequences that have no counterpart. The result is minimal up to about 2,800 edits, and for
 * any number of additions alone or removals alone. A larger change is split at anchors into segments that are each
 * minimal, so that the time stays near-linear in the length of the files.
 */
import { areAnchorsDense, findAnchors } from './anchors.ts';
import { findEditPath, sliceSequence, type EditPath, type Position, type Sequence } from './myers.ts';
import type { Steps } from './steps.ts';

/** An exact search for D edits takes about D² / 2 steps. */
const EXACT_SEARCH_STEPS = 4_000_000;
const PARTIAL_SEARCH_STEPS = 125_000;
/** The lines of both sides between two splits, unless no anchor lies between them. */
const SEGMENT_LENGTH = 1024;
const MAX_SPLIT_DEPTH = 3;
/** No multiple of `SEGMENT_LENGTH`, so that the second pass spans the splits of the first. */
const REFINED_LENGTH = 1700;

function countChanged({ changed }: Sequence): number {
  return changed.reduce((sum, isChanged) => sum + isChanged, 0);
}

/** Runs `align` on unmarked copies, and takes its marks if they are fewer than the present ones. */
function* keepShorter(
  before: Sequence,
  after: Sequence,
  align: (before: Sequence, after: Sequence) => Steps,
): Steps {
  const copyUnmarked = ({ ids }: Sequence): Sequence => ({ ids, changed: new Uint8Array(ids.length) });
  const [beforeCopy, afterCopy] = [copyUnmarked(before), copyUnmarked(after)];
  yield* align(beforeCopy, afterCopy);
  if (countChanged(beforeCopy) >= countChanged(before)) return;
  before.changed.set(beforeCopy.changed);
  after.changed.set(afterCopy.changed);
}

function markPath(before: Sequence, after: Sequence, path: EditPath): void {
  for (const index of path.removedIndexes) before.changed[index] = 1;
  for (const index of path.addedIndexes) after.changed[index] = 1;
}

function trimCommonSuffix(before: Sequence, after: Sequence): [Sequence, Sequence] {
  let [beforeEnd, afterEnd] = [before.ids.length, after.ids.length];
  while (beforeEnd > 0 && afterEnd > 0 && before.ids[beforeEnd - 1] === after.ids[afterEnd - 1]) {
    beforeEnd -= 1;
    afterEnd -= 1;
  }
  return [sliceSequence(before, 0, beforeEnd), sliceSequence(after, 0, afterEnd)];
}

/** For sequences with no anchor: commits to the furthest position of each bounded search. */
function* alignIncrementally(before: Sequence, after: Sequence): Steps {
  while (before.ids.length > 0 && after.ids.length > 0) {
    const path = yield* findEditPath(before.ids, after.ids, PARTIAL_SEARCH_STEPS);
    markPath(before, after, path);
    [before, after] = [sliceSequence(before, path.end[0]), sliceSequence(after, path.end[1])];
  }
  before.changed.fill(1);
  after.changed.fill(1);
}

function* alignSegment(wholeBefore: Sequence, wholeAfter: Sequence, depth: number): Steps {
  const [before, after] = trimCommonSuffix(wholeBefore, wholeAfter);
  const end: Position = [before.ids.length, after.ids.length];
  if (end.includes(0)) return yield* alignIncrementally(before, after);
  const path = yield* findEditPath(before.ids, after.ids, EXACT_SEARCH_STEPS + end[0] + end[1]);
  if (path.isComplete) return markPath(before, after, path);
  const anchors = depth < MAX_SPLIT_DEPTH ? yield* findAnchors(before.ids, after.ids) : [];
  if (anchors.length === 0) return yield* alignIncrementally(before, after);

  const isDense = areAnchorsDense(anchors, before.ids, after.ids);
  anchors.push(end);
  let start: Position = [0, 0];
  for (const [index, anchor] of anchors.entries()) {
    const next = anchors[index + 1];
    if (next && next[0] + next[1] - start[0] - start[1] <= SEGMENT_LENGTH) continue;
    yield* alignSegment(
      sliceSequence(before, start[0], anchor[0]),
      sliceSequence(after, start[1], anchor[1]),
      depth + 1,
    );
    start = anchor;
  }
  // Sparse anchors can be coincidences.
  if (!isDense) yield* keepShorter(before, after, alignIncrementally);
  if (depth === 0) yield* refineAlignment(before, after);
}

/** Searches again in parts of the present alignment, since an anchor that was split at may lie on no shortest path. */
function* refineAlignment(before: Sequence, after: Sequence): Steps {
  let [beforeStart, afterStart, beforeEnd, afterEnd] = [0, 0, 0, 0];
  while (beforeEnd < before.ids.length && afterEnd < after.ids.length) {
    beforeEnd += 1;
    afterEnd += 1;
    if (before.changed[beforeEnd - 1] !== after.changed[afterEnd - 1]) {
      if (before.changed[beforeEnd - 1]) afterEnd -= 1;
      else beforeEnd -= 1;
    }
    const isLast = beforeEnd === before.ids.length || afterEnd === after.ids.length;
    if (!isLast && beforeEnd - beforeStart + afterEnd - afterStart < REFINED_LENGTH) continue;
    yield* keepShorter(
      sliceSequence(before, beforeStart, beforeEnd),
      sliceSequence(after, afterStart, afterEnd),
      (beforePart, afterPart) => alignSegment(beforePart, afterPart, MAX_SPLIT_DEPTH),
    );
    [beforeStart, afterStart] = [beforeEnd, afterEnd];
  }
}

/** If `shorter` is a subsequence of `longer`, replaces the marks of both with that alignment, which is minimal. */
function alignSubsequence(shorter: Sequence, longer: Sequence): void {
  let matchCount = 0;
  const changed = new Uint8Array(longer.ids.length);
  for (let index = 0; index < changed.length; index += 1) {
    if (longer.ids[index] === shorter.ids[matchCount]) matchCount += 1;
    else changed[index] = 1;
  }
  if (matchCount < shorter.ids.length) return;
  shorter.changed.fill(0);
  longer.changed.set(changed);
}

export function* alignSequences(before: Sequence, after: Sequence): Steps {
  yield* alignSegment(before, after, 0);
  const [shorter, longer] = before.ids.length < after.ids.length ? [before, after] : [after, before];
  if (shorter.changed.includes(1)) alignSubsequence(shorter, longer);
}
