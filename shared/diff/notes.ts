/** Flags for changes that are easy to overlook in a diff. */
import type { Flag } from '../actions/action.ts';
import { isWorkflowPath } from './workflow-path.ts';
import { formatCount, formatPlural } from '../text/format.ts';
import { hasHiddenCharacters } from '../text/hidden.ts';
import type { Comparison, LineCounts, TextSide } from './compare.ts';

/** A file with fewer lines is not flagged for losing half of them. */
const LARGE_FILE_LINES = 20;
const BOM = '\ufeff';
const BASE64_RUN = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{200}/;
const BASE64_FILE = /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{15}[A-Za-z0-9+/\r\n]*={0,2}\s*$/;

const MODES: Readonly<Record<string, string>> = {
  '100644': 'a plain file',
  '100755': 'executable',
  '120000': 'a symlink',
  '160000': 'a submodule',
};

export interface FileChange {
  readonly path: string;
  /** Git's modes; null where the file does not exist. */
  readonly modeBefore: string | null;
  readonly modeAfter: string | null;
}

/** "removes 1,170 of 1,200 lines", when less than half of a file is left; otherwise null. */
export function describeLineLoss({ before, added, removed }: LineCounts): string | null {
  const remainingCount = before - removed + added;
  if (remainingCount * 2 >= before || (remainingCount > 0 && before < LARGE_FILE_LINES)) return null;
  return removed === before
    ? `removes all lines (${formatCount(removed)} of ${formatCount(before)})`
    : `removes ${formatCount(removed)} of ${formatPlural(before, 'line')}`;
}

export function getImageType(path: string): string | null {
  const extension = /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.exec(path)?.[1];
  return extension ? `image/${extension.toLowerCase().replace('jpg', 'jpeg')}` : null;
}

function describeLineEndings(text: string): string | null {
  const [crlf, lf] = [text.includes('\r\n'), /(?<!\r)\n/.test(text)];
  if (crlf) return lf ? 'mixed line endings' : 'CRLF';
  return lf ? 'LF' : null;
}

function listFormatChanges(before: TextSide, after: TextSide): string[] {
  const describeToggle = (name: string, has: (text: string) => boolean): string[] =>
    has(before.text) === has(after.text) ? [] : [`${name} ${has(after.text) ? 'added' : 'removed'}`];
  const [from, to] = [describeLineEndings(before.text), describeLineEndings(after.text)];
  return [
    ...describeToggle('BOM', (text) => text.startsWith(BOM)),
    ...(from && to && from !== to ? [`${from} to ${to}`] : []),
    ...describeToggle('final newline', (text) => text.endsWith('\n')),
    ...(!before.utf8 && after.utf8 ? ['re-encoded as UTF-8'] : []),
  ];
}

function describeModeChange({ modeBefore, modeAfter }: FileChange): string | null {
  if (modeAfter === null || modeAfter === (modeBefore ?? '100644')) return null;
  const kind = MODES[modeAfter] ?? 'of an unknown kind';
  return modeBefore ? `mode ${modeBefore} to ${modeAfter}, now ${kind}` : `mode ${modeAfter}, ${kind}`;
}

/** Each message is a clause that follows the path. */
export function getDiffFlags(file: FileChange, { before, after, edits, counts }: Comparison): Flag[] {
  const added = edits
    .flatMap((edit) => after?.lines.slice(edit.after, edit.after + edit.added) ?? [])
    .join('');
  const bomAdded = edits[0]?.after === 0 && after?.text.startsWith(BOM) && added.startsWith(BOM);
  const opaque = file.modeAfter !== null && after === null;
  const notes: readonly [code: string, level: Flag['level'], message: string | null | false | undefined][] = [
    ['mostly_removed', 'danger', after && counts && describeLineLoss(counts)],
    [
      'workflow_file',
      'danger',
      isWorkflowPath(file.path) && "a workflow file, which runs with the repository's secrets",
    ],
    [
      'hidden_characters',
      'danger',
      hasHiddenCharacters(added.slice(bomAdded ? 1 : 0)) && 'adds hidden or reordering characters',
    ],
    [
      'hidden_in_path',
      'danger',
      hasHiddenCharacters(file.path) && 'the path holds hidden or reordering characters',
    ],
    [
      'not_text',
      before ? 'danger' : 'warning',
      opaque &&
        (before !== null || !getImageType(file.path)) &&
        'the new content is binary, or too long to show',
    ],
    ['not_utf8', 'warning', after?.utf8 === false && 'not UTF-8, so shown as Windows-1252'],
    [
      'format_changed',
      'warning',
      before && after?.text && before.text && listFormatChanges(before, after).join(', '),
    ],
    ['mode_changed', 'warning', describeModeChange(file)],
    [
      'looks_like_base64',
      'warning',
      (BASE64_RUN.test(added) || (added === after?.text && BASE64_FILE.test(added))) &&
        'adds text that looks like base64 (it is not decoded)',
    ],
  ];
  return notes.flatMap(([code, level, message]) => (message ? [{ code, level, message }] : []));
}
