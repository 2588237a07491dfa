import type { Edit } from '../../shared/diff/lines.ts';
import type { Preferences } from '../../shared/ipc/desktop.ts';

const CONTEXT_LINES = 3;
/** A fold occupies one row, so shorter ranges are not folded. */
const MIN_FOLD_LINES = 3;

export type Layout = Preferences['diff_layout'];
export type Side = 'before' | 'after';

/** Line indices are zero-based. A changed line is paired with the line that it replaces, if any. */
export type LineRow = {
  readonly kind: 'same' | 'changed';
  readonly before: number | null;
  readonly after: number | null;
  /** In the unified layout, each side of a changed pair has a row to itself. */
  readonly only?: Side;
};

export type Row = LineRow | { readonly kind: 'fold'; readonly id: number; readonly count: number };

/** `opened` holds, by fold, how many more lines to show on each side of it. */
export function buildDiffRows(
  edits: readonly Edit[],
  linesBefore: number,
  layout: Layout,
  opened: ReadonlyMap<number, number>,
): Row[] {
  const rows: Row[] = [];
  let [before, after] = [0, 0];

  function appendContextRows(count: number): void {
    for (let left = count; left > 0; left -= 1) rows.push({ kind: 'same', before: before++, after: after++ });
  }

  function appendUnchangedRange(id: number, end: number): void {
    const context = CONTEXT_LINES + (opened.get(id) ?? 0);
    const [head, tail] = [id === 0 ? 0 : context, id === edits.length && id > 0 ? 0 : context];
    const count = end - before - head - tail;
    if (count < MIN_FOLD_LINES) return appendContextRows(end - before);
    appendContextRows(head);
    rows.push({ kind: 'fold', id, count });
    [before, after] = [before + count, after + count];
    appendContextRows(tail);
  }

  function appendChangedRows({ removed, added }: Edit, count: number, only?: Side): void {
    for (let at = 0; at < count; at += 1) {
      rows.push({
        kind: 'changed',
        before: at < removed ? before + at : null,
        after: at < added ? after + at : null,
        only,
      });
    }
  }

  for (const [id, edit] of edits.entries()) {
    appendUnchangedRange(id, edit.before);
    if (layout === 'split') appendChangedRows(edit, Math.max(edit.removed, edit.added));
    else {
      appendChangedRows(edit, edit.removed, 'before');
      appendChangedRows(edit, edit.added, 'after');
    }
    [before, after] = [before + edit.removed, after + edit.added];
  }
  appendUnchangedRange(edits.length, linesBefore);
  return rows;
}
