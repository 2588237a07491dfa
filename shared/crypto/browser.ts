/** `#crypto` in a browser, which only ever verifies. */
import { Point } from '@noble/ed25519';
import { sha256 as nobleSha256, sha512 } from '@noble/hashes/sha2.js';
import { bytesToHex, concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { isWeakPoint, isWellFormedSignature, KEY_BYTES, decodeLittleEndian, type Verify } from './ed25519.ts';

const ORDER = Point.CURVE().n;

function toBytes(data: string | Uint8Array): Uint8Array {
  return typeof data === 'string' ? utf8ToBytes(data) : data;
}

export function computeSha256(data: string | Uint8Array): Uint8Array {
  return nobleSha256(toBytes(data));
}

export function computeSha256Hex(data: string | Uint8Array): string {
  return bytesToHex(computeSha256(data));
}

function decodePoint(publicKey: Uint8Array): Point | null {
  try {
    return isWeakPoint(publicKey) ? null : Point.fromBytes(publicKey);
  } catch {
    return null;
  }
}

/**
 * Checks R = [S]B - [k]A (RFC 8032, 5.1.7), as OpenSSL does. The library's own `verify` multiplies by the
 * cofactor, and so accepts some signatures that the command line would refuse.
 */
export function createVerifier(publicKey: Uint8Array): Verify {
  const point = decodePoint(publicKey);
  return (message, signature) => {
    if (!point || !isWellFormedSignature(signature)) return false;
    const r = signature.subarray(0, KEY_BYTES);
    const s = decodeLittleEndian(signature.subarray(KEY_BYTES));
    if (s >= ORDER) return false;
    const k = decodeLittleEndian(sha512(concatBytes(r, publicKey, toBytes(message)))) % ORDER;
    return Point.BASE.multiplyUnsafe(s).subtract(point.multiplyUnsafe(k)).toHex() === bytesToHex(r);
  };
}
