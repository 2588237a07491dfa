/** What every Ed25519 implementation here offers. A string stands for its UTF-8 bytes. */
export type Sign = (message: string | Uint8Array) => Uint8Array;
export type Verify = (message: string | Uint8Array, signature: Uint8Array) => boolean;

/** Prepares a raw 32-byte public key once, for any number of checks. */
export type VerifierFactory = (publicKey: Uint8Array) => Verify;

export const KEY_BYTES = 32;
export const SIGNATURE_BYTES = 64;

const FIELD = 2n ** 255n - 19n;
const ORDER_8_Y = 0x7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7n;
const SMALL_ORDER_Y = new Set([0n, 1n, FIELD - 1n, ORDER_8_Y, FIELD - ORDER_8_Y]);

export function decodeLittleEndian(bytes: Uint8Array): bigint {
  return bytes.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
}

/**
 * Whether an encoded point is of small order or not in canonical form. Libraries disagree about such keys and
 * signatures, and anyone can sign for a key of small order, so every implementation here refuses them.
 */
export function isWeakPoint(encoded: Uint8Array): boolean {
  const y = BigInt.asUintN(255, decodeLittleEndian(encoded));
  return y >= FIELD || SMALL_ORDER_Y.has(y);
}

export function isWellFormedSignature(signature: Uint8Array): boolean {
  return signature.length === SIGNATURE_BYTES && !isWeakPoint(signature.subarray(0, KEY_BYTES));
}
