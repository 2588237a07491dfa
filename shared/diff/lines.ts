import { alignSequences } from './align.ts';
import { shiftHunks } from './hunks.ts';
import type { Sequence } from './myers.ts';
import { BATCH_SIZE, runSteps, type Steps } from './steps.ts';

/** Lines `before` to `before + removed` are replaced by lines `after` to `after + added`. Indexes are zero-based. */
export interface Edit {
  readonly before: number;
  readonly removed: number;
  readonly after: number;
  readonly added: number;
}

/** Each line keeps its ending, so that a changed ending is a changed line. */
export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

function* internLines(lines: readonly string[], idsByLine: Map<string, number>): Steps<Sequence> {
  const ids = new Int32Array(lines.length);
  for (let index = 0; index < lines.length; index += 1) {
    const line = lines[index] ?? '';
    let id = idsByLine.get(line);
    if (id === undefined) idsByLine.set(line, (id = idsByLine.size));
    ids[index] = id;
    if (index % BATCH_SIZE === 0) yield;
  }
  return { ids, changed: new Uint8Array(lines.length) };
}

/** Marks the lines that `other` lacks, and returns the remainder, which are the only lines that can match. */
function extractCandidates({ ids, changed }: Sequence, other: Sequence, idCount: number): Sequence {
  const isMissing = new Uint8Array(idCount).fill(1);
  for (const id of other.ids) isMissing[id] = 0;
  const candidates = new Int32Array(ids.length);
  let count = 0;
  for (let index = 0; index < ids.length; index += 1) {
    const id = ids[index] ?? 0;
    if (isMissing[id]) changed[index] = 1;
    else candidates[count++] = id;
  }
  return { ids: candidates.subarray(0, count), changed: new Uint8Array(count) };
}

function copyCandidateMarks(candidates: Sequence, { changed }: Sequence): void {
  for (let index = 0, candidateIndex = 0; index < changed.length; index += 1)
    changed[index] ||= candidates.changed[candidateIndex++] ?? 0;
}

function collectEdits(removed: Uint8Array, added: Uint8Array): Edit[] {
  const edits: Edit[] = [];
  for (let beforeEnd = 0, afterEnd = 0; beforeEnd < removed.length || afterEnd < added.length;) {
    const [before, after] = [beforeEnd, afterEnd];
    while (removed[beforeEnd]) beforeEnd += 1;
    while (added[afterEnd]) afterEnd += 1;
    if (beforeEnd > before || afterEnd > after)
      edits.push({ before, removed: beforeEnd - before, after, added: afterEnd - after });
    beforeEnd += 1;
    afterEnd += 1;
  }
  return edits;
}

export function* diffLinesInSteps(
  beforeLines: readonly string[],
  afterLines: readonly string[],
): Steps<Edit[]> {
  const idsByLine = new Map<string, number>();
  const before = yield* internLines(beforeLines, idsByLine);
  const after = yield* internLines(afterLines, idsByLine);
  const beforeCandidates = extractCandidates(before, after, idsByLine.size);
  const afterCandidates = extractCandidates(after, before, idsByLine.size);
  yield;
  yield* alignSequences(beforeCandidates, afterCandidates);
  copyCandidateMarks(beforeCandidates, before);
  copyCandidateMarks(afterCandidates, after);
  yield;
  shiftHunks(before, beforeLines, after);
  yield;
  shiftHunks(after, afterLines, before);
  return collectEdits(before.changed, after.changed);
}

export function diffLines(before: readonly string[], after: readonly string[]): Edit[] {
  return runSteps(diffLinesInSteps(before, after));
}
