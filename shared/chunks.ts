/** Views of the bytes, in order, of at most `size` each. Nothing is copied. */
export function* splitIntoChunks<Bytes extends Uint8Array>(bytes: Bytes, size = 64 * 1024): Generator<Bytes> {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size) as Bytes;
}
