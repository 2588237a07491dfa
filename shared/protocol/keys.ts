import { computeSha256Hex } from '#crypto';
import { base64 } from '@scure/base';
import { KEY_BYTES } from '../crypto/ed25519.ts';
import { digestBytes } from './digest.ts';
import { generateRandomHex } from './ids.ts';

/** RFC 8410: the SPKI form of an Ed25519 key, up to the key itself. Twelve bytes are whole base64 digits. */
const SPKI_PREFIX = 'MCowBQYDK2VwAyEA';

/** The bytes of standard padded base64, or null. No two texts give the same bytes. */
export function decodeBase64(text: string): Uint8Array | null {
  try {
    return base64.decode(text);
  } catch {
    return null;
  }
}

/** A raw public key as a manifest's `public_key_base64`. */
export function encodePublicKey(publicKey: Uint8Array): string {
  return SPKI_PREFIX + base64.encode(publicKey);
}

/** The raw key in a `public_key_base64`, or null if it is not an Ed25519 key. */
export function decodePublicKey(encoded: string): Uint8Array | null {
  const key = encoded.startsWith(SPKI_PREFIX) ? decodeBase64(encoded.slice(SPKI_PREFIX.length)) : null;
  return key?.length === KEY_BYTES ? key : null;
}

/** The digest of a key's SPKI form, which people compare to identify the key. */
export function computeKeyFingerprint(publicKeyBase64: string): string {
  return digestBytes(base64.decode(publicKeyBase64));
}

export function generateWorkspaceId(): string {
  return `wkspc-${generateRandomHex(6)}`;
}

/** Our key ids end with the start of the fingerprint. Other implementations' need not. */
export function deriveKeyId(workspaceId: string, publicKeyBase64: string): string {
  return `${workspaceId}:key-${computeSha256Hex(base64.decode(publicKeyBase64)).slice(0, 12)}`;
}
