import { expect, test } from 'vitest';
import { normaliseUnicode } from './unicode.ts';

test.each(['NFC', 'NFD', 'NFKC', 'NFKD'])('%s is unchanged for up to 30 marks in a row', (form) => {
  const text = `ﬁ é ｶﾞ a${'\u0301\u0316'.repeat(15)}`;
  expect(normaliseUnicode(text, form)).toBe(text.normalize(form));
});

test.each(['\u0301\u0316', '\u0f73', '\u0301\uff9e'])(
  'a long run of marks is sorted in short pieces',
  (marks) => {
    const pieces = normaliseUnicode(marks.repeat(1000), 'NFKD').split('\u034f');
    expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThanOrEqual(60);
    expect(pieces.join('').normalize('NFKD')).toBe(marks.repeat(1000).normalize('NFKD'));
  },
);
