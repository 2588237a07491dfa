import { expect, test } from 'vitest';
import { toContentBlocks } from './blocks.ts';

const rows = { count: 2, rows: ['a', 'b'] };
const createTextBlocks = (texts) => texts.map((text) => ({ type: 'text', text }));

test.each([
  ['no text', [], rows],
  ['a summary', ['Found 2 rows.'], rows],
  ['a part of it', ['2'], rows],
])('a structure beside %s is passed on', (_name, texts, structuredContent) => {
  expect(toContentBlocks({ content: createTextBlocks(texts), structuredContent })).toEqual(
    createTextBlocks([...texts, JSON.stringify(structuredContent)]),
  );
});

test.each([
  ['laid out otherwise', [JSON.stringify({ rows: rows.rows, count: 2 }, null, 2)], rows],
  ['wrapped text', ['The file'], { content: 'The file' }],
  ['a wrapped number', ['12'], { result: 12 }],
  ['wrapped blocks', ['A', 'B'], { content: createTextBlocks(['A', 'B']) }],
])('one that the text repeats, as %s, is not doubled', (_name, texts, structuredContent) => {
  expect(toContentBlocks({ content: createTextBlocks(texts), structuredContent })).toEqual(
    createTextBlocks(texts),
  );
});
