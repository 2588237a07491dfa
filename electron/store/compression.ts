/**
 * Compression of stored values. The first byte of a value names its encoding, so an encoding and its dictionary
 * never change once released.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { CONTENT_DICTIONARY, RECORD_DICTIONARY, RECORD_DICTIONARY_6 } from './dictionaries.ts';

const ENCODING = { none: 0, deflate: 1, record6: 2, record: 3, text: 4 } as const;
const DICTIONARIES: Partial<Record<number, Buffer>> = {
  [ENCODING.record6]: RECORD_DICTIONARY_6,
  [ENCODING.record]: RECORD_DICTIONARY,
  [ENCODING.text]: CONTENT_DICTIONARY,
};

/** `record` is an action record. `none` is for values too short, too large or too short-lived to be worth the time. */
export type Compression = 'none' | 'text' | 'record';

const MIN_COMPRESSED_BYTES = 256;
/** Deflating more than this would stall the main process. */
const MAX_COMPRESSED_BYTES = 2 ** 20;
const FAST_LEVEL_MIN_BYTES = 2 ** 15;
/** Setting up zlib's default hash table and output buffer takes longer than deflating a short value. */
const SHORT_VALUE_OPTIONS = { level: 5, memLevel: 5, windowBits: 14, chunkSize: 2048 };

export function compressBytes(bytes: Uint8Array, compression: Compression): [Uint8Array, Uint8Array] {
  const { length } = bytes;
  if (compression !== 'none' && length >= MIN_COMPRESSED_BYTES && length <= MAX_COMPRESSED_BYTES) {
    const isShort = length < FAST_LEVEL_MIN_BYTES;
    const encoding = ENCODING[isShort ? compression : 'deflate'];
    const deflated = deflateRawSync(
      bytes,
      isShort ? { ...SHORT_VALUE_OPTIONS, dictionary: DICTIONARIES[encoding] } : { level: 1 },
    );
    if (deflated.length < length) return [Uint8Array.of(encoding), deflated];
  }
  return [Uint8Array.of(ENCODING.none), bytes];
}

export function decompressBytes(encoded: Buffer): Buffer {
  const [encoding, body] = [encoded.readUInt8(), encoded.subarray(1)];
  return encoding === ENCODING.none ? body : inflateRawSync(body, { dictionary: DICTIONARIES[encoding] });
}
