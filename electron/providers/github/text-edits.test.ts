import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdits } from './text-edits.ts';

const createEdit = (old_string, new_string, replace_all?) => ({ old_string, new_string, replace_all });
const editText = async (text, ...edits) => String(await applyEdits('a.txt', Buffer.from(text), edits));

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['a BOM and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16LE', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
])('a file saved as %s keeps its form', async (_name, saveText) => {
  const edits = [
    createEdit('one\ntwo', '1\n2'),
    createEdit('2', '2\n$& more'),
    createEdit('end', 'end\nlast'),
  ];
  expect(await applyEdits('a.txt', saveText('one\ntwo\ncafé\nend'), edits)).toEqual(
    saveText('1\n2\n$& more\ncafé\nend\nlast'),
  );
});

test('mixed line endings stay, unless old_string names one', async () => {
  expect(await editText('a\r\nb\nc\r\n', createEdit('a\nb\nc\n', 'a\nB\nB\nc\n'))).toBe('a\r\nB\nB\nc\r\n');
  expect(await editText('a\r\nb\r\n', createEdit('\r\n', '\n', true))).toBe('a\nb\n');
});

test('an edit of a CRLF file equals the same edit of its LF copy', async () => {
  const text = (minLength) => fc.string({ unit: fc.constantFrom('a', 'b', '\n'), minLength, maxLength: 6 });
  const toCrlf = (value) => value.replaceAll('\n', '\r\n');
  await fc.assert(
    fc.asyncProperty(text(0), text(1), text(0), text(0), async (prefix, oldString, suffix, newString) => {
      const original = `${prefix}${oldString}\n${suffix}`;
      const expected = original.replaceAll(oldString, newString);
      const edit = createEdit(oldString, newString, true);
      expect(await editText(original, edit)).toBe(expected);
      expect(await editText(toCrlf(original), edit)).toBe(toCrlf(expected));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['x\ny\r\nx\n', createEdit('x\n', ''), 'edit_ambiguous', 'lines: 1, 3'],
  ['aaa', createEdit('aa', 'b'), 'edit_ambiguous', 'edits[0] of a.txt'],
  ['\tx = 1', createEdit('  x = 1', ''), 'edit_not_found', 'whitespace'],
  ['x = 2', createEdit('x = 1', 'x = 2'), 'edit_not_found', 'already'],
  ['a\0', createEdit('a', 'b'), 'not_text_file', 'binary'],
  [[0x61, 0xe9], createEdit('a', '€'), 'not_text_file', 'ASCII'],
  ['a'.repeat(10_001), createEdit('a', 'b', true), 'write_too_large', '10,000'],
  ['a'.repeat(10_000), createEdit('a', 'b'.repeat(100_000), true), 'file_too_large', '25 MiB'],
])('refusal %# names its cause', async (text, edit, code, cause) => {
  await expect(editText(text, edit)).rejects.toMatchObject({ code, message: expect.stringContaining(cause) });
});
