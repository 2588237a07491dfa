import { setTimeout as sleep } from 'node:timers/promises';
import type { PacketReader } from '../../shared/providers/git/packets.ts';
import type { RefUpdate } from '../../shared/providers/git/payloads.ts';
import { encodePreloadHint } from '../../shared/providers/git/preload-hint.ts';
import { listReplacedBlobs } from './replaced-blobs.ts';

/** A small pack starts sooner, and then a second git process would cost more than it saves. */
const SLOW_PACK_MS = 20;

/** If git takes long to start the pack, the app first gets the ids of the blobs to read meanwhile. */
export async function* forwardPack(
  input: PacketReader,
  updates: readonly RefUpdate[],
): AsyncGenerator<string | Uint8Array> {
  const chunks = input.readRemainder();
  const firstChunk = chunks.next();
  if (!(await Promise.race([firstChunk, sleep(SLOW_PACK_MS)])))
    yield encodePreloadHint(await listReplacedBlobs(updates));
  const first = await firstChunk;
  if (!first.done) yield first.value;
  yield* chunks;
}
