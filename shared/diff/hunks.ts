/** Of the equally short diffs, chooses one that reads well: few hunks, which start at the start of a block. */
import type { Sequence } from './myers.ts';

/** How many of a hunk's possible positions are scored, counted from the last. */
const SCORED_POSITIONS = 100;

/** For each count of unchanged lines, 1 if a hunk follows that many. */
function locateHunks(changed: Uint8Array): Uint8Array {
  const hasHunk = new Uint8Array(changed.length + 1);
  let unchangedCount = 0;
  for (const isChanged of changed) {
    if (isChanged) hasHunk[unchangedCount] = 1;
    else unchangedCount += 1;
  }
  return hasHunk;
}

/** Lower is better: the indentation of the hunk's first line. A blank line or a closing bracket starts no block. */
function scoreFirstLine(line = ''): number {
  const indentation = line.search(/\S/);
  return indentation < 0 || /[)\]}]/.test(line.charAt(indentation)) ? Infinity : indentation;
}

/**
 * Shifts the hunks of one sequence, where its repeated lines allow, so that they merge with their neighbours. Each then
 * lies opposite a hunk of `other` if it can, and otherwise starts at its least indented line.
 */
export function shiftHunks({ ids, changed }: Sequence, lines: readonly string[], other: Sequence): void {
  const hasOppositeHunk = locateHunks(other.changed);
  let [start, end, unchangedCount] = [0, 0, 0];

  function shiftUp(): void {
    changed[--start] = 1;
    changed[--end] = 0;
    unchangedCount -= 1;
  }

  while (end < ids.length) {
    if (!changed[end]) {
      end += 1;
      unchangedCount += 1;
      continue;
    }
    start = end;
    while (changed[end]) end += 1;
    while (start > 0 && ids[start - 1] === ids[end - 1]) {
      shiftUp();
      while (start > 0 && changed[start - 1]) start -= 1;
    }
    let slack = 0;
    while (end < ids.length && ids[start] === ids[end]) {
      changed[start++] = 0;
      changed[end++] = 1;
      unchangedCount += 1;
      slack = changed[end] ? 0 : slack + 1;
      while (changed[end]) end += 1;
    }
    // A merge can make further positions available above.
    while (slack < SCORED_POSITIONS && start > slack && !changed[start - slack - 1]) {
      if (ids[start - slack - 1] !== ids[end - slack - 1]) break;
      slack += 1;
    }
    let best = { offset: 0, score: Infinity };
    for (let offset = 0; slack > 0 && offset <= Math.min(slack, SCORED_POSITIONS); offset += 1) {
      const score = hasOppositeHunk[unchangedCount - offset] ? -1 : scoreFirstLine(lines[start - offset]);
      if (score < best.score) best = { offset, score };
    }
    for (let offset = 0; offset < best.offset; offset += 1) shiftUp();
  }
}
