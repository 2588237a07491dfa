import { getPublicKeyAsync, Point } from '@noble/ed25519';
import { sha512 } from '@noble/hashes/sha2.js';
import { describe, expect, test } from 'vitest';
import * as browser from './browser.ts';
import { decodeLittleEndian } from './ed25519.ts';
import { generateSeed, derivePublicKey } from './keygen.ts';
import * as node from './node.ts';
import * as sodium from './sodium.ts';

const { n: ORDER, p: FIELD } = Point.CURVE();
const toBytes = (value: bigint) => Buffer.from(value.toString(16).padStart(64, '0'), 'hex').toReversed();

/** A point of order 8, and so a generator of all the points of small order. */
const TORSION = Point.fromHex('c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a');
const SMALL = [0n, 1n, 2n, 3n, 4n, 5n, 6n, 7n].map((times) => TORSION.multiplyUnsafe(times));

/** Signs with chosen scalars and with points of small order added in, as no honest signer would. */
function craftSignature({
  secret = 7n,
  nonce = 11n,
  inKey = Point.ZERO,
  inNonce = Point.ZERO,
  message = 'm',
}) {
  const key = Point.BASE.multiplyUnsafe(secret).add(inKey).toBytes();
  const r = Point.BASE.multiplyUnsafe(nonce).add(inNonce).toBytes();
  const k = decodeLittleEndian(sha512(Buffer.concat([r, key, Buffer.from(message)]))) % ORDER;
  return { key, message, signature: Buffer.concat([r, toBytes((nonce + k * secret) % ORDER)]), k };
}

describe.each(Object.entries({ node, browser, sodium }))('%s', (_, { createVerifier }) => {
  const isAccepted = ({ key, message, signature }) => createVerifier(key)(message, signature);

  test('accepts a native signature by a new key, over these bytes only', () => {
    const seed = generateSeed();
    const sound = { key: derivePublicKey(seed), message: 'é😀', signature: node.createSigner(seed)('é😀') };
    expect(isAccepted(sound)).toBe(true);
    expect(isAccepted({ ...sound, message: Buffer.from('é😀') })).toBe(true);
    expect(isAccepted({ ...sound, message: 'e😀' })).toBe(false);
    expect(isAccepted({ ...sound, key: derivePublicKey(generateSeed()) })).toBe(false);
    expect(isAccepted({ ...sound, signature: sound.signature.subarray(1) })).toBe(false);
    expect(isAccepted({ ...sound, signature: Buffer.concat([sound.signature, Buffer.of(0)]) })).toBe(false);
  });

  test('refuses a scalar that is not reduced', () => {
    const sound = craftSignature({});
    const s = decodeLittleEndian(sound.signature.subarray(32));
    expect(isAccepted(sound)).toBe(true);
    expect(
      isAccepted({
        ...sound,
        signature: Buffer.concat([sound.signature.subarray(0, 32), toBytes(s + ORDER)]),
      }),
    ).toBe(false);
  });

  test('refuses keys and nonces of small order, and keys that are no point or not canonical', () => {
    for (const point of SMALL) {
      for (const message of 'abcdefghijkl') {
        expect(isAccepted(craftSignature({ secret: 0n, inKey: point, message }))).toBe(false);
        expect(isAccepted(craftSignature({ nonce: 0n, inNonce: point, message }))).toBe(false);
      }
    }
    for (const y of [2n, FIELD, FIELD + 1n, FIELD + 3n])
      expect(isAccepted({ ...craftSignature({ secret: 0n }), key: toBytes(y) })).toBe(false);
  });

  test('refuses a signature that is valid only when multiplied by the cofactor', () => {
    for (const point of SMALL.slice(1)) expect(isAccepted(craftSignature({ inNonce: point }))).toBe(false);
    for (const message of 'abcdefghijklmnopqrstuvwx') {
      const mixed = craftSignature({ inKey: TORSION, message });
      expect(isAccepted(mixed)).toBe(mixed.k % 8n === 0n);
    }
  });
});

test('the Node and browser implementations compute the same SHA-256', () => {
  for (const data of ['', '\0é😀', Uint8Array.of(1, 255)]) {
    expect(browser.computeSha256Hex(data)).toBe(node.computeSha256Hex(data));
    expect([...browser.computeSha256(data)]).toEqual([...node.computeSha256(data)]);
  }
});

test('the Node and browser implementations derive the same public key', async () => {
  const seed = generateSeed();
  expect([...derivePublicKey(seed)]).toEqual([...(await getPublicKeyAsync(seed))]);
});
