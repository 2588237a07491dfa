/** `#crypto` under Node and in Electron's main process. */
import { createPrivateKey, createPublicKey, hash, sign, verify, type KeyObject } from 'node:crypto';
import { isWeakPoint, isWellFormedSignature, KEY_BYTES, type Sign, type Verify } from './ed25519.ts';

/** RFC 8410: the PKCS #8 form of an Ed25519 key, up to its seed. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export function computeSha256(data: string | Uint8Array): Uint8Array {
  return hash('sha256', data, 'buffer');
}

export function computeSha256Hex(data: string | Uint8Array): string {
  return hash('sha256', data, 'hex');
}

function toBytes(message: string | Uint8Array): Uint8Array {
  return typeof message === 'string' ? Buffer.from(message) : message;
}

function importPrivateKey(seed: Uint8Array): KeyObject {
  return createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: 'der', type: 'pkcs8' });
}

/**
 * Derives the raw public key of `seed`. It runs at every unlock, where precomputing noble's tables would add latency.
 */
export function derivePublicKey(seed: Uint8Array): Uint8Array {
  return createPublicKey(importPrivateKey(seed)).export({ format: 'der', type: 'spki' }).subarray(-KEY_BYTES);
}

/** Imports the 32-byte `seed` once, because parsing a key is many times slower than signing with it. */
export function createSigner(seed: Uint8Array): Sign {
  const key = importPrivateKey(seed);
  return (message) => sign(null, toBytes(message), key);
}

export function createVerifier(publicKey: Uint8Array): Verify {
  if (isWeakPoint(publicKey)) return () => false;
  const x = Buffer.from(publicKey).toString('base64url');
  const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  return (message, signature) =>
    isWellFormedSignature(signature) && verify(null, toBytes(message), key, signature);
}
