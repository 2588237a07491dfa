/** Content-defined chunking with a gear hash: an edit changes the chunks around it, and no boundary elsewhere. */
import { hkdfSync } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';

/** Chunks are 1 to 4 times a minimum size, and about twice it on average. These bound its base-2 logarithm. */
const SMALLEST_SIZE_BITS = 11;
const LARGEST_SIZE_BITS = 16;
/** Each chunk costs a key and three rows, so chunks grow with the file. This gives it about 64. */
const FILE_TO_CHUNK_BITS = 7;
const SAMPLE_BYTES = 4096;

/** Two versions of a compressed file share few chunks, so small ones would save nothing. */
function isCompressed(bytes: Uint8Array): boolean {
  if (bytes.length < 2 ** LARGEST_SIZE_BITS) return false;
  const sample = bytes.subarray(bytes.length >>> 1).subarray(0, SAMPLE_BYTES);
  return deflateRawSync(sample, { level: 1 }).length > 0.95 * SAMPLE_BYTES;
}

function selectSizeBits(bytes: Uint8Array): number {
  if (isCompressed(bytes)) return LARGEST_SIZE_BITS;
  const bits = Math.round(Math.log2(bytes.length)) - FILE_TO_CHUNK_BITS;
  return Math.min(Math.max(bits, SMALLEST_SIZE_BITS), LARGEST_SIZE_BITS);
}

/** The first offset from `start` on at which the hash has only zeros above its `shift` low bits, or `limit`. */
function findBoundary(
  bytes: Uint8Array,
  start: number,
  limit: number,
  gears: Int32Array,
  shift: number,
): number {
  let end = start;
  for (let hash = -1; end < limit && hash >>> shift !== 0; end += 1)
    hash = ((hash << 1) + (gears[bytes[end] ?? 0] ?? 0)) | 0;
  return end;
}

export function* generateChunks(bytes: Uint8Array, key: Uint8Array): Generator<Uint8Array> {
  const gears = new Int32Array(hkdfSync('sha256', key, '', '', 256 * Int32Array.BYTES_PER_ELEMENT));
  const sizeBits = selectSizeBits(bytes);
  const minBytes = 2 ** sizeBits;
  // The high bits of the hash depend on the most bytes. One position in `minBytes` has them all zero.
  const shift = 32 - sizeBits;
  for (let start = 0; start < bytes.length;) {
    const limit = Math.min(start + 4 * minBytes, bytes.length);
    const end = findBoundary(bytes, Math.min(start + minBytes, limit), limit, gears, shift);
    yield bytes.subarray(start, end);
    start = end;
  }
}
