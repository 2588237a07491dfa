/**
 * The blobs of a review are deflated whole, off the main thread. The store would deflate and encrypt them in many small
 * chunks, which suits only files that have other versions.
 */
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { createDeflateRaw, inflateRaw } from 'node:zlib';

const OPTIONS = { level: 1, chunkSize: 256 * 1024 };
/** Each write is a task of the thread pool. */
const BATCH_BYTES = 256 * 1024;

/** Deflates a blob while the rest of it is still being produced. */
export class ReviewBlobEncoder {
  readonly #stream = createDeflateRaw(OPTIONS);
  readonly #encoded = buffer(this.#stream);
  readonly #parts: Buffer[] = [];
  #partBytes = 0;

  /** It keeps a copy, since a view would keep the whole of its buffer in memory. */
  readonly writePart = (part: Uint8Array): void => {
    this.#parts.push(Buffer.from(part));
    if ((this.#partBytes += part.length) < BATCH_BYTES) return;
    this.#stream.write(Buffer.concat(this.#parts.splice(0)));
    this.#partBytes = 0;
  };

  finishBlob(): Promise<Buffer> {
    this.#stream.end(Buffer.concat(this.#parts.splice(0)));
    return this.#encoded;
  }
}

export function encodeReviewBlob(text: string): Promise<Buffer> {
  const encoder = new ReviewBlobEncoder();
  encoder.writePart(Buffer.from(text));
  return encoder.finishBlob();
}

export function decodeReviewBlob(blob: Uint8Array): Promise<Buffer> {
  return promisify(inflateRaw)(blob, OPTIONS);
}
