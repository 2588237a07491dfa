import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasHiddenCharacters, splitHiddenCharacters, markHiddenCharacters } from './hidden.ts';

test.each([
  ['rel\u200bease', 'rel[U+200B]ease'],
  ['bot\u202e7', 'bot[U+202E]7'],
  ['سلام\u202e', 'سلام[U+202E]'],
  ['a\u2066b\u2069', 'a[U+2066]b[U+2069]'],
  ['pay\u200dpal', 'pay[U+200D]pal'],
  ['100\u200f 200', '100[U+200F] 200'],
  ['a\u0323\u200cb', 'a\u0323[U+200C]b'],
  ['\ufeffa\u00adb\u3164', '[U+FEFF]a[U+00AD]b[U+3164]'],
  ['safe\rrm\u001b[2K', 'safe[U+000D]rm[U+001B][2K'],
  ['ok \ud83d', 'ok [U+D83D]'],
  ['می\u200c\u200c\u200cخواهم', 'می\u200c[U+200C ×2]خواهم'],
  ['🙂\ufe0f\ufe01\u{e0101}', '🙂\ufe0f[U+FE01][U+E0101]'],
  ['🏴\u{e0068}\u{e0069}\u{e007f}', '🏴[U+E0068][U+E0069][U+E007F]'],
  ['1\ufe0f0', '1[U+FE0F]0'],
])('marks %j', (text, expected) => {
  expect(markHiddenCharacters(text)).toBe(expected);
  expect(hasHiddenCharacters(text)).toBe(true);
});

test.each([
  ['Persian', 'می\u200cخواهم کتاب\u200cها و PDF\u200cها را ببینم'],
  ['Hebrew with a direction mark', 'שלום!\u200f (Dana)'],
  ['Hindi', 'क्\u200dष क्\u200cष'],
  ['Sinhala', 'ශ්\u200dරී'],
  ['Thai word breaks', 'สวัสดี\u200bครับ'],
  ['a Japanese name', '葛\u{e0100}城'],
  ['French spacing', 'Prix\u00a0: 1\u202f000\u00a0€'],
  ['a family', '👨\u200d👩\u200d👧\u200d👦'],
  ['other emoji', '❤\ufe0f\u200d🔥 👩🏽\u200d⚕\ufe0f 1\ufe0f\u20e3 🇳🇬'],
  ['the flag of Scotland', '🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}'],
  ['line endings and tabs', 'a\r\n\tb\n'],
])('%s is not marked', (_name, text) => {
  expect(splitHiddenCharacters(text)).toEqual([{ hidden: false, text }]);
  expect(hasHiddenCharacters(text)).toBe(false);
});

test('the segments hold the original, unchanged', async () => {
  const unit = fc.constantFrom(
    'a',
    'ی',
    '\u200c',
    '\u200d',
    '\u202e',
    '👩',
    '\ud83d',
    '\r',
    '\n',
    '\u{e0067}',
  );
  await fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect(splitHiddenCharacters(text).reduce((joined, segment) => joined + segment.text, '')).toBe(text);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test('a long run is one marker', () => {
  expect(markHiddenCharacters('\u200b'.repeat(2_000_000))).toBe('[U+200B ×2000000]');
});
