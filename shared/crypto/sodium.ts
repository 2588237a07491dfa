import sodium from 'sodium-native';
import { SIGNATURE_BYTES, type Verify } from './ed25519.ts';

/** Nearly twice as fast as `node:crypto`, but slower to load, so it is for bulk verification. */
export function createVerifier(publicKey: Uint8Array): Verify {
  return (message, signature) =>
    signature.length === SIGNATURE_BYTES &&
    sodium.crypto_sign_verify_detached(
      signature,
      typeof message === 'string' ? Buffer.from(message) : message,
      publicKey,
    );
}
