import { diffLinesInSteps, splitLines, type Edit } from './lines.ts';
import { runSteps, type Steps } from './steps.ts';

/** A file with more lines is not shown as text. */
const MAX_LINES = 500_000;

/** Null where the file does not exist. */
export type Content = string | Uint8Array | null;

export interface TextSide {
  readonly text: string;
  readonly lines: readonly string[];
  /** False when the bytes were read as Windows-1252 instead. */
  readonly utf8: boolean;
}

export type LineCounts = { readonly added: number; readonly removed: number; readonly before: number };

export interface Comparison {
  /** Null for a side that is absent, or cannot be shown as text. */
  readonly before: TextSide | null;
  readonly after: TextSide | null;
  readonly edits: readonly Edit[];
  /** Null unless each side is text or absent. */
  readonly counts: LineCounts | null;
}

/** The text, with its byte-order mark if it has one; null when the bytes are not UTF-8. */
export function decodeUtf8OrNull(bytes: Uint8Array): string | null {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return null;
  }
}

function hasTooManyLines(text: string): boolean {
  let lineCount = 0;
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1))
    if ((lineCount += 1) > MAX_LINES) return true;
  return false;
}

/** Falls back to Windows-1252, so that one invalid byte does not make a source file display as binary. */
function createTextSide(content: Content): TextSide | null {
  if (content === null) return null;
  const utf8 = typeof content === 'string' ? content : decodeUtf8OrNull(content);
  const legacy = utf8 === null && typeof content !== 'string' && !content.includes(0);
  const text = legacy ? new TextDecoder('windows-1252').decode(content) : utf8;
  if (text === null || (text.length > MAX_LINES && hasTooManyLines(text))) return null;
  return { text, lines: splitLines(text), utf8: !legacy };
}

export function* compareInSteps(old: Content, next: Content): Steps<Comparison> {
  const before = createTextSide(old);
  yield;
  const after = createTextSide(next);
  yield;
  const edits = yield* diffLinesInSteps(before?.lines ?? [], after?.lines ?? []);
  yield;
  const counts = {
    added: edits.reduce((sum, edit) => sum + edit.added, 0),
    removed: edits.reduce((sum, edit) => sum + edit.removed, 0),
    before: before?.lines.length ?? 0,
  };
  const readable = (old === null || before !== null) && (next === null || after !== null);
  return { before, after, edits, counts: readable ? counts : null };
}

/** Blocks until it is done. The main process uses `compareAsync` from electron/providers/compare-async.ts. */
export function compareContents(old: Content, next: Content): Comparison {
  return runSteps(compareInSteps(old, next));
}
