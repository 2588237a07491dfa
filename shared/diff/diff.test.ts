import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getFuzzParameters } from '../testing/fuzz.ts';
import { compareContents } from './compare.ts';
import { getDiffFlags } from './notes.ts';

const text = fc.string({
  unit: fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', 'd', '\ufeff', '\r'),
  maxLength: 40,
});
const createNumberedLines = (count: number) => Array.from({ length: count }, (_, index) => `line ${index}\n`);

function applyEdits(old: string, next: string): string {
  const { before, after, edits } = compareContents(old, next);
  const lines = [...before.lines];
  for (const edit of edits.toReversed()) {
    lines.splice(edit.before, edit.removed, ...after.lines.slice(edit.after, edit.after + edit.added));
  }
  return lines.join('');
}

function getFlagSummaries(before, after, path = 'file.txt') {
  const getMode = (content) => (content === null ? null : '100644');
  return getDiffFlags(
    { path, modeBefore: getMode(before), modeAfter: getMode(after) },
    compareContents(before, after),
  ).map(({ level, code }) => `${level} ${code}`);
}

test('the edits turn the old text into the new, so no change goes unshown', async () => {
  await fc.assert(
    fc.property(text, text, (before, after) => void expect(applyEdits(before, after)).toBe(after)),
    getFuzzParameters(1000, 3),
  );
});

test('a change past the search limit still yields complete edits', () => {
  const lines = createNumberedLines(3000);
  const reversed = lines.toReversed().join('');
  expect(applyEdits(lines.join(''), reversed)).toBe(reversed);
});

test('thousands of separate edits are each found', () => {
  const lines = createNumberedLines(20_000);
  const edited = lines.map((line, index) => (index % 2 ? line : `new ${line}`));
  expect(compareContents(lines.join(''), edited.join('')).edits).toHaveLength(10_000);
});

test.each([
  ['an ordinary edit', 'a\nb\n', 'a\nc\n', []],
  ['a rewrite of the same length', createNumberedLines(50).join(''), createNumberedLines(50).join('x'), []],
  ['a short file halved', 'a\nb\nc\n', 'a\n', []],
  ['a deletion', createNumberedLines(50).join(''), null, []],
  ['a new file that starts with a BOM', null, '\ufeffa\n', []],
  ['Persian and emoji', '', 'می\u200cخواهم 👨\u200d👩\u200d👧\n', []],
  ['a hidden character that was already there', 'a\u200b\nb\n', 'a\u200b\nc\n', []],
  ['a commit SHA', null, `${'3f'.repeat(20)}\n`, []],
  ['a short file emptied', 'a\n', '', ['danger mostly_removed']],
  ['a reordering character', 'a\n', 'a\u202e\n', ['danger hidden_characters']],
  ['a BOM in the middle', 'a\n', 'a\n\ufeffb\n', ['danger hidden_characters']],
  ['one line ending changed', 'a\nb\n', 'a\r\nb\n', ['warning format_changed']],
  ['base64 sent as text', null, btoa('# A heading\n\nAnd some prose.\n'), ['warning looks_like_base64']],
  [
    'a long run of base64',
    'a\n',
    `a\nrun("${btoa('payload '.repeat(40))}")\n`,
    ['warning looks_like_base64'],
  ],
  ['Latin-1', null, Uint8Array.of(0x63, 0xe9, 0x0a), ['warning not_utf8']],
  ['text that turns binary', 'a\n', Uint8Array.of(0x61, 0, 0xff), ['danger not_text']],
  ['too many lines to show', null, '\n'.repeat(600_000), ['warning not_text']],
])('gives the expected flags for %s', (_name, before, after, expected) => {
  expect(getFlagSummaries(before, after)).toEqual(expected);
});

test('an image needs no note; a workflow file and a disguised path always have one', () => {
  expect(getFlagSummaries(null, 'a\n', 'READ\u200bME.md')).toEqual(['danger hidden_in_path']);
  expect(getFlagSummaries(null, Uint8Array.of(0x89, 0), 'logo.PNG')).toEqual([]);
  expect(getFlagSummaries('a\n', null, '.github/workflows/ci.yml')).toEqual(['danger workflow_file']);
});

test('a large file on one line is examined without running out of stack', () => {
  expect(getFlagSummaries(null, 'aB3/'.repeat(5_000_000))).toEqual(['warning looks_like_base64']);
  expect(getFlagSummaries(null, `${'aB3/'.repeat(19)}\n`.repeat(200_000))).toEqual([
    'warning looks_like_base64',
  ]);
});
