import type { IncomingMessage } from 'node:http';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { Refusal } from '../../shared/refusal.ts';
import { parseStrictJson } from '../../shared/protocol/strict-json.ts';
import { joinChunksAsync, LARGE_SIZE } from '../large-json.ts';
import type { Lease } from './throttle.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Reads a body of at most `limit` bytes. A larger `content-length` is refused before any byte is read. */
export async function readBody(request: IncomingMessage, limit: number, lease: Lease): Promise<Buffer> {
  let reserved = 0;
  const reserveBytes = (total: number): void => {
    if (total <= reserved) return;
    if (total > limit) {
      throw new Refusal(
        'too_large',
        `The request body exceeds the limit of ${limit / 1024} KiB. Send less, such as fewer or smaller attachments.`,
      );
    }
    lease.reserveBytes(total - reserved);
    reserved = total;
  };
  reserveBytes(Number(request.headers['content-length'] ?? 0));

  const chunks: Buffer[] = [];
  let length = 0;
  await new Promise((resolve, reject) => {
    const onChunk = (chunk: Buffer): void => {
      try {
        reserveBytes((length += chunk.length));
        chunks.push(chunk);
      } catch (refusal) {
        // The remaining bytes are drained and discarded, so that the client receives the refusal.
        request.off('data', onChunk);
        chunks.length = 0;
        reject(refusal);
      }
    };
    request.on('data', onChunk).on('end', resolve).on('error', reject);
  });
  return joinChunksAsync(chunks);
}

/** Decoding, parsing and handling a large body each get their own turn of the event loop. */
export async function parseBody(bytes: Buffer): Promise<unknown> {
  if (bytes.length === 0) return undefined;
  const isLarge = bytes.length > LARGE_SIZE;
  if (isLarge) await yieldToEventLoop();
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new Refusal('invalid_json', 'The body is not UTF-8. Send JSON encoded as UTF-8.');
  }
  if (isLarge) await yieldToEventLoop();
  const body = parseStrictJson(text);
  if (isLarge) await yieldToEventLoop();
  return body;
}
