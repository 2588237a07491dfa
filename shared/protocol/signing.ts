import { base64 } from '@scure/base';
import type { Sign, Verify } from '../crypto/ed25519.ts';
import type { JsonObject } from '../json.ts';
import { serialiseCanonicalJson } from './canonical.ts';
import { decodeBase64 } from './keys.ts';
import type { Signature } from './objects.ts';

export type Signed = JsonObject & { readonly signature: Signature };

export interface SigningKey {
  readonly keyId: string;
  readonly sign: Sign;
}

/** What a signature covers: the canonical object without its `signature`. So `signed_at` is not covered. */
export function getSignedText(value: JsonObject): string {
  return serialiseCanonicalJson({ ...value, signature: undefined });
}

export function signObject<T extends JsonObject>(
  unsigned: T,
  key: SigningKey,
  signedAt: string,
): T & { signature: Signature } {
  const value = base64.encode(key.sign(getSignedText(unsigned)));
  return {
    ...unsigned,
    signature: { algorithm: 'ed25519', key_id: key.keyId, signed_at: signedAt, value, version: 'v1' },
  };
}

/** Whether `value.signature` is valid under `verify`. The caller selects that key by `signature.key_id`. */
export function isSignatureValid(value: Signed, verify: Verify): boolean {
  const signature = decodeBase64(value.signature.value);
  // Removing the member is faster than serialising again, and safe: signed text cannot contain its own signature.
  const fullText = serialiseCanonicalJson(value);
  const unsignedText = fullText.replace(`,"signature":${serialiseCanonicalJson(value.signature)}`, '');
  return (
    signature !== null &&
    verify(unsignedText.length < fullText.length ? unsignedText : getSignedText(value), signature)
  );
}
