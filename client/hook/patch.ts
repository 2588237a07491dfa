/** The `apply_patch` format of Codex, which opencode and Copilot CLI also offer to OpenAI's models. */
import { resolve } from 'node:path';
import { Refusal } from '../../shared/refusal.ts';
import type { Operation } from './event.ts';

/** Each file is an action, and an agent's open actions are limited. */
const MAX_PATCH_FILES = 50;
/** Repetitive lines make a search quadratic, and a program may run a call whose hook has timed out. */
const MAX_LINE_COMPARISONS = 50_000_000;
const FILE_HEADER = /^\s*\*\*\* (Add|Delete|Update) File: (.*\S)\s*$/s;
const MOVE_HEADER = /^\*\*\* Move to: (.*\S)\s*$/s;
const END_OF_FILE = '*** End of File';
/** Codex looks for an exact match first, and then ignores more and more white space. */
const LINE_NORMALISERS = [
  (line: string) => line,
  (line: string) => line.trimEnd(),
  (line: string) => line.trim(),
];

interface Chunk {
  /** The text after `@@`: a line that precedes the change. */
  readonly anchor: string;
  /** Each starts with a space, `-` or `+`. */
  readonly lines: string[];
  isAtEnd: boolean;
}

/**
 * One operation for each file: `Write`, `Delete`, or `Patch` with that file's chunks. A move is a `Patch` of the new
 * path and a `Delete` of the old one. Returns undefined for unknown syntax, or if a path occurs twice.
 */
export function splitPatch(patch: string, cwd: string): Operation[] | undefined {
  const lines = patch.trim().split(/\r?\n/);
  if (lines.shift()?.trim() !== '*** Begin Patch' || lines.pop()?.trim() !== '*** End Patch')
    return undefined;
  const sections: { verb: string; path: string; body: string[] }[] = [];
  for (const line of lines) {
    const [, verb, path] = FILE_HEADER.exec(line) ?? [];
    // An indented header may be a header or a context line, depending on the program's parser.
    if (verb && !line.startsWith('***')) return undefined;
    if (verb && path) sections.push({ verb, path: resolve(cwd, path.trim()), body: [] });
    else if (!sections.at(-1)?.body.push(line)) return undefined;
  }

  const operations: Operation[] = [];
  for (const { verb, path, body } of sections) {
    const deletion = { tool: 'Delete', input: { file_path: path }, cwd };
    if (verb === 'Delete') {
      if (body.length > 0) return undefined;
      operations.push(deletion);
    } else if (verb === 'Add') {
      if (!body.every((line) => line.startsWith('+'))) return undefined;
      const content = body.map((line) => `${line.slice(1)}\n`).join('');
      operations.push({ tool: 'Write', input: { file_path: path, content }, cwd });
    } else {
      const newPath = MOVE_HEADER.exec(body[0] ?? '')?.[1];
      const chunks = body.slice(newPath ? 1 : 0).join('\n');
      if (!parseChunks(chunks)) return undefined;
      const paths = newPath ? { file_path: resolve(cwd, newPath), source_path: path } : { file_path: path };
      operations.push({ tool: 'Patch', input: { ...paths, chunks }, cwd }, ...(newPath ? [deletion] : []));
    }
  }
  const pathCount = new Set(operations.map(({ input }) => input['file_path'])).size;
  const isSplittable = pathCount === operations.length && pathCount > 0 && pathCount <= MAX_PATCH_FILES;
  return isSplittable ? operations : undefined;
}

function parseChunks(text: string): Chunk[] | undefined {
  const chunks: Chunk[] = [];
  for (const line of text ? text.split('\n') : []) {
    const anchor = /^@@(?: (.*))?$/s.exec(line.trimEnd());
    if (anchor || chunks.length === 0) chunks.push({ anchor: anchor?.[1] ?? '', lines: [], isAtEnd: false });
    const chunk = chunks.at(-1);
    if (anchor || !chunk || (chunk.isAtEnd && line === '')) continue;
    if (chunk.isAtEnd) return undefined;
    if (line.trimEnd() === END_OF_FILE) chunk.isAtEnd = true;
    else if (/^(?:[ +-]|$)/.test(line)) chunk.lines.push(line || ' ');
    else return undefined;
  }
  return chunks;
}

/** Returns `text` after `chunksText`, or undefined for unknown syntax. Throws `stale` if a chunk does not match. */
export function applyChunks(text: string, chunksText: string, path: string): string | undefined {
  const chunks = parseChunks(chunksText);
  if (!chunks) return undefined;
  const newline = /\r?\n/.exec(text)?.[0] ?? '\n';
  const original = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const bareLines = original.map((line) => line.replace(/\r?\n$/, ''));
  const findLines = createLineFinder(bareLines, path);
  const terminateLine = (line: string): string => (line.endsWith('\n') ? line : line + newline);
  const createMismatch = (line: string | undefined): Refusal =>
    new Refusal(
      'stale',
      `The patch does not match ${path} at ${JSON.stringify(line)}. Read the file and patch it afresh.`,
    );

  const output: string[] = [];
  const appended: string[] = [];
  let copiedCount = 0;
  let searchStart = 0;
  const copyLinesUntil = (end: number): void => {
    for (; copiedCount < end; copiedCount += 1) output.push(original[copiedCount] ?? '');
  };
  for (const { anchor, lines, isAtEnd } of chunks) {
    if (anchor) {
      searchStart = findLines([anchor], searchStart) + 1;
      if (searchStart === 0) throw createMismatch(anchor);
    }
    let expected = lines.filter((line) => !line.startsWith('+')).map((line) => line.slice(1));
    if (expected.length === 0) {
      for (const line of lines) appended.push(line.slice(1));
      continue;
    }
    const findExpected = (): number =>
      findLines(expected, Math.max(searchStart, isAtEnd ? original.length - expected.length : 0));
    let index = findExpected();
    if (index < 0 && expected.length > 1 && lines.at(-1) === ' ') {
      // A final blank line stands for the file's last line break.
      lines.pop();
      expected = expected.slice(0, -1);
      index = findExpected();
    }
    if (index < 0) throw createMismatch(expected[0]);
    copyLinesUntil(index);
    for (const line of lines) {
      if (line.startsWith('+')) output.push(line.slice(1));
      else if (line.startsWith('-')) copiedCount += 1;
      else copyLinesUntil(copiedCount + 1);
    }
    searchStart = copiedCount;
  }
  copyLinesUntil(original.length);
  return [...output, ...appended].map(terminateLine).join('');
}

/** The function that it returns gives the index of the first occurrence of `expected` at or after `start`, or -1. */
function createLineFinder(
  lines: readonly string[],
  path: string,
): (expected: readonly string[], start: number) => number {
  let comparisonCount = 0;
  const readLine = (index: number): string => {
    if ((comparisonCount += 1) <= MAX_LINE_COMPARISONS) return lines[index] ?? '';
    throw new Refusal(
      'too_large',
      `Matching the patch to ${path} takes more than ${MAX_LINE_COMPARISONS} line comparisons. Split the patch, and copy its context lines exactly.`,
    );
  };
  return (expected, start) => {
    for (const normaliseLine of LINE_NORMALISERS) {
      const pattern = expected.map(normaliseLine);
      for (let index = start; index + pattern.length <= lines.length; index += 1) {
        if (pattern.every((line, offset) => normaliseLine(readLine(index + offset)) === line)) return index;
      }
    }
    return -1;
  };
}
