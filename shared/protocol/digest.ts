import { computeSha256Hex } from '#crypto';
import type { Json } from '../json.ts';
import { serialiseCanonicalJson } from './canonical.ts';

/** `sha256:` and the hex SHA-256 of the bytes, or of a string's UTF-8. */
export function digestBytes(data: string | Uint8Array): string {
  return `sha256:${computeSha256Hex(data)}`;
}

/** The digest of a value's canonical JSON. */
export function digestJson(value: Json): string {
  return digestBytes(serialiseCanonicalJson(value));
}
