import { hex } from '@scure/base';
import * as z from 'zod';
import { serialiseCanonicalJson } from '../protocol/canonical.ts';
import { digestBytes } from '../protocol/digest.ts';
import { digestSchema, jsonObjectSchema, timeSchema } from '../protocol/objects.ts';
import { hashLeaf } from './merkle.ts';

/** One entry of the custody log. Its hash is both its link in the chain and its leaf in the Merkle tree. */
export const custodyEventSchema = z.strictObject({
  /** The zero-based index in the log, which is also the leaf index. */
  seq: z.int().min(0),
  at: timeSchema,
  /** Such as `action.admitted`. */
  type: z.string().min(1),
  /** The id of what changed. */
  subject: z.string(),
  /** Digests and codes, never bodies or secrets. */
  data: jsonObjectSchema,
  /** The link to the event before it, or `FIRST_LINK`. */
  prev: digestSchema,
});
export type CustodyEvent = z.infer<typeof custodyEventSchema>;

export const FIRST_LINK = `sha256:${'0'.repeat(64)}`;

/** The RFC 9162 leaf hash of the event's canonical JSON. */
export function hashEvent(event: CustodyEvent): Uint8Array {
  return hashLeaf(serialiseCanonicalJson(event));
}

/** An event's hash, as the next event's `prev` holds it. */
export function encodeLink(hash: Uint8Array): string {
  return `sha256:${hex.encode(hash)}`;
}

/** Decodes the hash in a well-formed `link`. */
export function decodeLink(link: string): Uint8Array {
  return hex.decode(link.slice('sha256:'.length));
}

/** Equals `encodeLink(hashEvent(event))`, without the intermediate byte array. */
export function computeEventLink(event: CustodyEvent): string {
  return digestBytes(`\0${serialiseCanonicalJson(event)}`);
}
