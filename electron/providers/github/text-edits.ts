/** Applies exact replacements to a file. Every byte outside them stays as it is. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { TextEdit } from '../../../shared/providers/github/capabilities.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { formatCount } from '../../../shared/text/format.ts';
import { checkSize } from './files.ts';
import { decodeTextFile } from './text-file.ts';

const MAX_REPLACEMENT_COUNT = 10_000;
const MAX_NAMED_LINES = 5;

/** The first `limit` indexes of `needle`, each at least `step` after the one before. */
function listMatches(text: string, needle: string, step: number, limit: number): number[] {
  const indexes: number[] = [];
  let index = text.indexOf(needle);
  for (; index >= 0 && indexes.length < limit; index = text.indexOf(needle, index + step))
    indexes.push(index);
  return indexes;
}

function getLineNumber(text: string, index: number): number {
  return listMatches(text.slice(0, index), '\n', 1, Infinity).length + 1;
}

function explainMissingMatch(text: string, { old_string, new_string }: TextEdit): string {
  const removeWhitespace = (value: string): string => value.replace(/\s+/g, '');
  const visibleText = removeWhitespace(old_string);
  if (visibleText !== '' && removeWhitespace(text).includes(visibleText))
    return 'It does occur with other whitespace or line endings.';
  return new_string !== '' && text.includes(new_string)
    ? 'new_string does, so the edit may have been made already.'
    : 'Read the file again, and copy the text exactly.';
}

function findMatches(text: string, edit: TextEdit, label: string): number[] {
  const { old_string, replace_all } = edit;
  const matches = replace_all
    ? listMatches(text, old_string, old_string.length, MAX_REPLACEMENT_COUNT + 1)
    : listMatches(text, old_string, 1, MAX_NAMED_LINES);
  if (matches.length === 0)
    throw new GitHubRefusal(
      'edit_not_found',
      `${label}: old_string does not occur. ${explainMissingMatch(text, edit)}`,
    );
  if (matches.length > MAX_REPLACEMENT_COUNT) {
    const limit = formatCount(MAX_REPLACEMENT_COUNT);
    throw new GitHubRefusal(
      'write_too_large',
      `${label}: old_string occurs over ${limit} times. Send the whole content.`,
    );
  }
  if (replace_all || matches.length === 1) return matches;
  const lineNumbers = [...new Set(matches.map((index) => getLineNumber(text, index)))];
  throw new GitHubRefusal(
    'edit_ambiguous',
    `${label}: old_string occurs more than once (lines: ${lineNumbers.join(', ')}). Add surrounding text, or set replace_all.`,
  );
}

/** The lengths of the prefix and the suffix that both strings have. They do not overlap. */
function measureCommonEnds(left: string, right: string): [prefixLength: number, suffixLength: number] {
  const limit = Math.min(left.length, right.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < limit && left[prefixLength] === right[prefixLength]) prefixLength += 1;
  while (prefixLength + suffixLength < limit && left.at(-1 - suffixLength) === right.at(-1 - suffixLength))
    suffixLength += 1;
  return [prefixLength, suffixLength];
}

/**
 * An `old_string` without a carriage return matches either line ending, and new lines get the ending of the line that
 * they join. With one, both strings are taken as they are.
 */
function applyEdit(text: string, edit: TextEdit, label: string): string {
  const isNormalised = !edit.old_string.includes('\r') && text.includes('\r\n');
  const normalise = (value: string): string => (isNormalised ? value.replaceAll('\r\n', '\n') : value);
  const [searched, newString] = [normalise(text), normalise(edit.new_string)];
  const matches = findMatches(searched, edit, label);
  checkSize(label, text.length + matches.length * (newString.length - edit.old_string.length));
  const [prefixLength, suffixLength] = measureCommonEnds(edit.old_string, newString);
  const added = newString.slice(prefixLength, newString.length - suffixLength);

  // Indexes ascend, so one pass over the line endings of `text` converts them all.
  let [crlfIndex, crlfCount, newlineIndex] = [isNormalised ? text.indexOf('\r\n') : -1, 0, -1];
  function toTextIndex(searchedIndex: number): number {
    for (; crlfIndex >= 0 && crlfIndex - crlfCount < searchedIndex; crlfCount += 1)
      crlfIndex = text.indexOf('\r\n', crlfIndex + 2);
    return searchedIndex + crlfCount;
  }
  const lastNewlineIndex = text.lastIndexOf('\n');
  function isInCrlfLine(index: number): boolean {
    if (newlineIndex < index)
      newlineIndex = index > lastNewlineIndex ? lastNewlineIndex : text.indexOf('\n', index);
    return text[newlineIndex - 1] === '\r';
  }

  let [edited, copiedLength] = ['', 0];
  for (const index of matches) {
    const start = toTextIndex(index + prefixLength);
    edited += text.slice(copiedLength, start);
    edited += isNormalised && isInCrlfLine(start) ? added.replaceAll('\n', '\r\n') : added;
    copiedLength = toTextIndex(index + edit.old_string.length - suffixLength);
  }
  return edited + text.slice(copiedLength);
}

/** Each edit applies to the result of the one before. */
export async function applyEdits(path: string, bytes: Buffer, edits: readonly TextEdit[]): Promise<Buffer> {
  const file = decodeTextFile(bytes);
  if (!file)
    throw new GitHubRefusal(
      'not_text_file',
      `${path} is binary, so it cannot be edited. Send its whole content.`,
    );
  let { text } = file;
  for (const [index, edit] of edits.entries()) {
    const label = `edits[${index}] of ${path}`;
    if (file.isLegacy && /\P{ASCII}/u.test(edit.new_string)) {
      throw new GitHubRefusal(
        'not_text_file',
        `${label}: the file is not UTF-8 or UTF-16, so new_string must be ASCII. Otherwise send its whole content as base64.`,
      );
    }
    text = applyEdit(text, edit, label);
    await yieldToEventLoop();
  }
  const edited = file.encodeText(text);
  checkSize(path, edited.length);
  return edited;
}
