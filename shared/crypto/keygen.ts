import { utils } from '@noble/ed25519';

export { derivePublicKey } from '#crypto';

/** A new secret key: the 32-byte seed of RFC 8032. */
export function generateSeed(): Uint8Array {
  return utils.randomSecretKey();
}
