import { expect, test } from 'vitest';
import { runSteps } from '../shared/diff/steps.ts';
import { serialiseCanonicalJson } from '../shared/protocol/canonical.ts';
import { digestBytes, digestJson } from '../shared/protocol/digest.ts';
import { digestBytesInSteps, digestJsonInSteps, encodeJson, isLargeJson, LARGE_SIZE } from './large-json.ts';

/** Its period of 7 code units puts a surrogate pair across the end of a slice. */
const LONG_TEXT = '😀"\n😀é'.repeat(LARGE_SIZE / 6);
const ROWS = Array.from({ length: 12_000 }, (_, id) => ({ name: 'row', id, absent: undefined }));

test.each([
  ['a long string', LONG_TEXT],
  ['many small values', { rows: ROWS, count: 1 }],
  [
    'absent and unusual members',
    { z: undefined, 10: 1, 9: [undefined, LONG_TEXT, {}], ['__proto__']: '\ud800', a: [] },
  ],
])('serialising in steps gives the same bytes as one call, for %s', (_name, value) => {
  expect(isLargeJson(value)).toBe(true);
  const digestEncoded = (order) => digestBytes(Buffer.concat(runSteps(encodeJson(value, order))));
  expect(digestEncoded('insertion')).toBe(digestBytes(JSON.stringify(value)));
  expect(digestEncoded('canonical')).toBe(digestBytes(serialiseCanonicalJson(value)));
  expect(runSteps(digestJsonInSteps(value))).toBe(digestJson(value));
});

test('a digest in steps is that of the whole text or bytes', () => {
  for (const data of [LONG_TEXT, Buffer.from(LONG_TEXT)])
    expect(runSteps(digestBytesInSteps(data))).toBe(digestBytes(data));
});
