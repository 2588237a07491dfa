import { expect, test } from 'vitest';
import { findFileEdits } from './file-edits.ts';

const EDIT = { oldText: 'a', newText: 'b' };

test.each([
  [{ path: 'a.txt', edits: [EDIT], dryRun: true }, [{ before: 'a', after: 'b' }], ['edits']],
  [
    { file_path: 'a.txt', old_string: 'a', new_string: '', content: 'c' },
    [{ before: 'a', after: '' }],
    ['old_string', 'new_string'],
  ],
  [{ path: 'a.txt', content: 'c', mode: 'append' }, [{ before: null, after: 'c' }], ['content']],
])('the diff of %j covers only the arguments that it shows', (toolArguments, edits, coveredKeys) => {
  expect(findFileEdits(toolArguments)).toEqual({ path: 'a.txt', edits, coveredKeys });
});

test.each([
  { path: 'a.txt', edits: [EDIT, { ...EDIT, replaceAll: true }] },
  { path: 'a.txt', edits: [EDIT, null] },
  { path: 'a.txt', edits: [{ oldText: 'same', newText: 'same' }] },
  { path: 'a.txt', content: 5 },
  { content: 'No path' },
])('%j has no diff, which would hide part of it', (toolArguments) => {
  expect(findFileEdits(toolArguments)).toBeUndefined();
});
