import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readReferenceJson, referenceMissing } from '../testing/reference.ts';
import { getFuzzParameters } from '../testing/fuzz.ts';
import { serialiseCanonicalJson } from './canonical.ts';
import { parseForDigests } from './compact-json.ts';
import { digestJson } from './digest.ts';
import { parseStrictJson, REQUEST_JSON } from './strict-json.ts';

const SEEDED = getFuzzParameters(1500, 8785);

function captureResult(read: () => unknown) {
  try {
    const value = read();
    return { value: JSON.stringify(value), canonical: serialiseCanonicalJson(value) };
  } catch ({ name, code, message }) {
    return { name, code, message };
  }
}

/** RFC 8785 as plainly as it can be written. */
function serialiseReferenceJson(value): string {
  if (Array.isArray(value)) return `[${value.map(serialiseReferenceJson).join()}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const members = Object.keys(value)
    .toSorted()
    .map((key) => `${JSON.stringify(key)}:${serialiseReferenceJson(value[key])}`);
  return `{${members.join()}}`;
}

describe('canonical JSON', () => {
  test.skipIf(referenceMissing)('gives the profile’s vectors', () => {
    const vectors = readReferenceJson('mission-gate-0.2/canonical-vectors.json');
    expect(vectors).toHaveLength(7);
    for (const vector of vectors) {
      for (const value of [parseStrictJson(vector.json), parseForDigests(vector.json, REQUEST_JSON)]) {
        expect([serialiseCanonicalJson(value), digestJson(value)]).toEqual([vector.canonical, vector.digest]);
      }
    }
  });

  test('sorts by UTF-16 code unit, and leaves out undefined members', () => {
    expect(serialiseCanonicalJson({ '\uff5e': 1, '😀': 2, gone: undefined, 10: 3, 9: 4 })).toBe(
      '{"10":3,"9":4,"😀":2,"～":1}',
    );
  });

  test('equals the reference serialisation on every code path', async () => {
    await fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const expected = serialiseReferenceJson(value);
        expect(serialiseCanonicalJson(value)).toBe(expected);
        expect(serialiseCanonicalJson(parseStrictJson(expected))).toBe(expected);
        expect(serialiseCanonicalJson(parseForDigests(JSON.stringify(value), REQUEST_JSON))).toBe(expected);
      }),
      SEEDED,
    );
  });
});

describe.each([
  ['the strict parser', parseStrictJson],
  ['the parser for digests', (text: string) => parseForDigests(text, REQUEST_JSON)],
])('%s', (_, parse) => {
  test.each([
    '7300000000000000123',
    '7300000000000000124',
    '-9007199254740993',
    '7300000000000000123.0',
    '1e999',
  ])('refuses %s, and says to send a string', (number) => {
    expect(() => parse(`{"rows":[{"record":${number}}]}`)).toThrow(
      expect.objectContaining({
        code: 'unsafe_number',
        message: expect.stringMatching(/rows\.0\.record .*send it as a string/),
      }),
    );
  });

  test.each([
    '9007199254740992',
    '7300000000000000000',
    '1e21',
    '1000000000000000000000',
    '0.1',
    '-0',
    '1.50',
  ])('accepts %s, which keeps its value', (number) => expect(parse(`[${number}]`)).toEqual([Number(number)]));

  test.each([
    ['{"note":"ok \\ud83d"}', 'lone_surrogate', 'note'],
    ['{"a":["\\udc00\\ud83d"]}', 'lone_surrogate', 'a.0'],
    ['{"note":"raw \ud83d"}', 'lone_surrogate', 'note'],
    ['{"a":{"\\ud83d":1}}', 'lone_surrogate', 'a.\ufffd'],
    ['{"branch":"dev","branch":"main"}', 'duplicate_key', 'branch'],
    ['{"a":[{},{"b":1,"c":{"b":1},"\\u0062":1}]}', 'duplicate_key', 'a.1.b'],
  ])('refuses %s and names the field', (text, code, field) => {
    expect(captureResult(() => parse(text))).toMatchObject({
      code,
      message: expect.stringContaining(`field ${field} `),
    });
  });

  test('accepts surrogate pairs, and text that only looks like an escape or a key', () => {
    expect(parse('["\\ud83d\\ude00","\\\\ud83d",{"a":"\\"a\\":","b":"\\\\"}]')).toEqual([
      '😀',
      '\\ud83d',
      { a: '"a":', b: '\\' },
    ]);
  });

  test('keeps __proto__ as a member', () => {
    const value = parse('{"a":1,"__proto__":{"admin":true}}');
    expect(value.admin).toBeUndefined();
    expect(serialiseCanonicalJson(value)).toBe('{"__proto__":{"admin":true},"a":1}');
  });

  test('limits depth and the number of values', () => {
    const createNestedJson = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
    expect(serialiseCanonicalJson(parse(createNestedJson(64)))).toBe(createNestedJson(64));
    expect(captureResult(() => parse(createNestedJson(65))).code).toBe('too_deep');
    expect(captureResult(() => parse(createNestedJson(400_000))).code).toBe('too_deep');
    expect(captureResult(() => parse(`[${'0,'.repeat(2_000_001)}0]`)).code).toBe('too_many_values');
  });

  test('reads a body of 48 MB', () => {
    expect(parse(`{"content":"${'QUJD\\n'.repeat(8_000_000)}"}`).content).toHaveLength(40_000_000);
  });
});

test('fuzz: the parsers agree on any text, refuse cleanly, and accept only what JSON.parse reads alike', async () => {
  const key = fc.constantFrom('"a"', '"b"', '"1"', '"a\\\\"', '"\\""', '"\\u0061"', '"__proto__"', '""');
  const leaf = fc.oneof(
    key,
    fc.constantFrom('1', '1.0', '10', '-0', 'null', 'true', '9007199254740993', '"\\/"', ' 1'),
  );
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('json'), { maxLength: 3 }).map((items) => `[${items.join()}]`),
      fc
        .array(fc.tuple(key, tie('json')), { maxLength: 3 })
        .map((members) => `{${members.map((one) => one.join(':')).join()}}`),
    ),
  }));
  const damaged = fc
    .tuple(json, fc.nat(), fc.constantFrom('', '"', '\\', ',', '}', '[', '-', 'e'))
    .map(([text, at, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + 1));
  await fc.assert(
    fc.property(fc.oneof(json, damaged), (text) => {
      const strict = captureResult(() => parseStrictJson(text));
      expect(captureResult(() => parseForDigests(text, REQUEST_JSON))).toEqual(strict);
      if (strict.canonical) expect(strict.canonical).toBe(serialiseReferenceJson(JSON.parse(text)));
      else expect(strict.name).toBe('Refusal');
    }),
    getFuzzParameters(6000, SEEDED.seed),
  );
});
