import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTemporaryHome } from '../../electron/custody/testing/vault.ts';
import { startHarness } from '../../electron/workspace/testing/harness.ts';
import { createFileEditProposal } from './file-edit.ts';

function createInput(content, tool, toolInput) {
  const cwd = realpathSync(createTemporaryHome());
  writeFileSync(join(cwd, 'file'), content);
  const pathField = tool === 'NotebookEdit' ? 'notebook_path' : 'file_path';
  return createFileEditProposal(tool, { [pathField]: 'file', ...toolInput }, cwd)?.input;
}

test.each([
  ['LF', 'a\nb', 'x\ny\nz'],
  ['CRLF', 'a\r\nb', 'x\r\ny\r\nz'],
])('an edit of a CRLF file with %s in its strings keeps CRLF', (_name, old_string, new_string) => {
  expect(createInput('\ufeffa\r\nb\r\nc\r\n', 'Edit', { old_string, new_string })).toMatchObject({
    before: '\ufeffa\r\nb\r\nc\r\n',
    after: '\ufeffx\r\ny\r\nz\r\nc\r\n',
  });
});

test('an edit of a file with mixed line endings leaves the other lines as they are', () => {
  const toolInput = { old_string: 'b', new_string: 'x', replace_all: true };
  expect(createInput('a\r\nb\r\nc\nb\r\n', 'Edit', toolInput).after).toBe('a\r\nx\r\nc\nx\r\n');
});

test('an edit of a UTF-16 file is a diff', () => {
  expect(
    createInput(Buffer.from('\ufeffa=1\r\n', 'utf16le'), 'Edit', { old_string: '1', new_string: '2' }),
  ).toMatchObject({
    after: '\ufeffa=2\r\n',
    encoding: 'utf-16le',
  });
});

test('an edit of a Windows-1252 file is a diff with a warning', async () => {
  const input = createInput(Buffer.from('caf\xe9 \x80 5\n', 'latin1'), 'Edit', {
    old_string: '5',
    new_string: '6',
  });
  expect(input).toMatchObject({ before: 'café € 5\n', after: 'café € 6\n' });
  const { warnings } = await (await startHarness()).proposeAction('host.file.edit', input);
  expect(warnings).toMatchObject([{ code: 'not_utf8', level: 'warning' }]);
});

const NOTEBOOK = JSON.stringify({
  cells: [
    { id: 'intro', cell_type: 'markdown', source: '# Results' },
    { id: 'train', cell_type: 'code', source: ['fit()\n', 'save()'], outputs: [] },
  ],
});

test.each([
  [{ cell_id: 'train', edit_mode: 'delete', new_source: '' }, 'fit()\nsave()', '', ['delete', 1, 'code']],
  [{ cell_id: 'cell-0', new_source: '# Notes' }, '# Results', '# Notes', ['replace', 0, 'markdown']],
  [
    { cell_id: 'intro', edit_mode: 'insert', cell_type: 'code', new_source: 'load()' },
    null,
    'load()',
    ['insert', 1, 'code'],
  ],
])("the notebook edit %j shows the cell's text", (toolInput, before, after, [operation, index, type]) => {
  expect(createInput(NOTEBOOK, 'NotebookEdit', toolInput)).toMatchObject({
    before,
    after,
    cell: { operation, index, type },
  });
});

test('a notebook edit that names no cell, or has an unknown argument, is not shown as a diff', () => {
  expect(createInput(NOTEBOOK, 'NotebookEdit', { cell_id: 'absent', new_source: 'a' })).toBeUndefined();
  expect(
    createInput(NOTEBOOK, 'NotebookEdit', { cell_id: 'train', new_source: 'a', run: true }),
  ).toBeUndefined();
  expect(createInput('{', 'NotebookEdit', { cell_id: 'train', new_source: 'a' })).toBeUndefined();
});
