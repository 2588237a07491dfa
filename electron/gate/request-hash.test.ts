import { expect, test } from 'vitest';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { computeRequestHash } from './request-hash.ts';

const LONG = 'a'.repeat(100_000);
const hashInput = (input) => computeRequestHash('email.send.external', input, null);

test('the order of members does not matter', () => {
  expect(hashInput({ a: 1, b: [{ c: LONG, d: null }] })).toBe(hashInput({ b: [{ d: null, c: LONG }], a: 1 }));
});

test('a long text differs from one with another ending, and from its own digest', () => {
  const texts = [LONG, `${LONG}b`, digestBytes(LONG), `\0${digestBytes(LONG)}`];
  expect(new Set(texts.map((text) => hashInput({ files: [{ text }] }))).size).toBe(texts.length);
});
