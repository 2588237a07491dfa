import { Readable } from 'node:stream';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { splitIntoChunks } from '../../../shared/chunks.ts';

const BYTES_PER_TURN = 512 * 1024;

async function* generateSlices(chunks: readonly Uint8Array[]): AsyncGenerator<Uint8Array> {
  let byteCount = 0;
  for (const slice of chunks.flatMap((chunk) => [...splitIntoChunks(chunk)])) {
    yield slice;
    byteCount += slice.length;
    if (byteCount < BYTES_PER_TURN) continue;
    byteCount = 0;
    await yieldToEventLoop();
  }
}

/** Streams run on microtasks, so this one gives the event loop a turn after every `BYTES_PER_TURN`. */
export function createSliceStream(chunks: readonly Uint8Array[]): Readable {
  return Readable.from(generateSlices(chunks), { objectMode: false });
}
