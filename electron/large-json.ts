/** Serialises and digests values of many megabytes in steps, with the same results as in one call. */
import { createHash } from 'node:crypto';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { splitIntoChunks } from '../shared/chunks.ts';
import { runSteps, type Steps } from '../shared/diff/steps.ts';
import type { Json, JsonObject } from '../shared/json.ts';
import { serialiseCanonicalJson } from '../shared/protocol/canonical.ts';
import { digestBytes, digestJson } from '../shared/protocol/digest.ts';
import { runStepsAsync } from './steps-async.ts';

/** One pass over this many characters or bytes takes about 10 ms. */
export const LARGE_SIZE = 2 * 2 ** 20;
const STEP_SIZE = 256 * 1024;
/** A JSON value costs about as much as this many characters of a string. */
const VALUE_SIZE = 64;

export type KeyOrder = 'canonical' | 'insertion';

/** `budget` less the size of `value`. It stops counting below 0. */
function subtractSize(value: unknown, budget: number): number {
  let remaining = budget - VALUE_SIZE - (typeof value === 'string' ? value.length : 0);
  if (typeof value !== 'object' || value === null) return remaining;
  for (const member of Array.isArray(value) ? (value as unknown[]) : Object.values(value)) {
    if (remaining < 0) break;
    remaining = subtractSize(member, remaining);
  }
  return remaining;
}

export function isLargeJson(value: unknown): boolean {
  return subtractSize(value, LARGE_SIZE) < 0;
}

/** Runs `steps` in time slices if `value` is large, and otherwise at once. */
export function runStepsAsyncIfLarge<Result>(value: unknown, steps: Steps<Result>): Result | Promise<Result> {
  return isLargeJson(value) ? runStepsAsync(steps) : runSteps(steps);
}

/** Call it between two passes over `value`, so that each gets its own turn of the event loop. */
export async function yieldIfLargeJson(value: unknown): Promise<void> {
  if (!isLargeJson(value)) return;
  // From an I/O callback, the first immediate still runs in the same iteration.
  await yieldToEventLoop();
  await yieldToEventLoop();
}

/** No slice ends inside a surrogate pair. */
function* sliceText(text: string): Generator<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + STEP_SIZE;
    if ((text.codePointAt(end - 1) ?? 0) > 0xff_ff) end += 1;
    yield text.slice(start, end);
  }
}

function* generateFragments(value: Json, order: KeyOrder): Generator<string> {
  if (!isLargeJson(value)) {
    yield order === 'canonical' ? serialiseCanonicalJson(value) : JSON.stringify(value);
  } else if (typeof value === 'string') {
    yield '"';
    for (const slice of sliceText(value)) yield JSON.stringify(slice).slice(1, -1);
    yield '"';
  } else if (Array.isArray(value)) {
    for (const [index, item] of (value as readonly (Json | undefined)[]).entries()) {
      yield index === 0 ? '[' : ',';
      yield* generateFragments(item ?? null, order);
    }
    yield ']';
  } else {
    const object = value as JsonObject;
    const keys = Object.keys(object).filter((key) => object[key] !== undefined);
    yield '{';
    for (const [index, key] of (order === 'canonical' ? keys.toSorted() : keys).entries()) {
      yield `${index === 0 ? '' : ','}${JSON.stringify(key)}:`;
      yield* generateFragments(object[key] ?? null, order);
    }
    yield '}';
  }
}

/** The JSON text of `value`, in slices of at least `STEP_SIZE` characters but for the last. */
function* generateSlices(value: Json, order: KeyOrder): Generator<string> {
  let slice = '';
  for (const fragment of generateFragments(value, order)) {
    if ((slice += fragment).length < STEP_SIZE) continue;
    yield slice;
    slice = '';
  }
  if (slice) yield slice;
}

/** The JSON text of `value` as UTF-8, in chunks. */
export function* encodeJson(value: Json, order: KeyOrder): Steps<Buffer<ArrayBuffer>[]> {
  const chunks: Buffer<ArrayBuffer>[] = [];
  for (const slice of generateSlices(value, order)) {
    chunks.push(Buffer.from(slice));
    yield;
  }
  return chunks;
}

export function countBytes(chunks: readonly Uint8Array[]): number {
  return chunks.reduce((sum, { length }) => sum + length, 0);
}

/** The result is not from the pool of `Buffer`, so it takes no other bytes along over IPC. */
export function* joinChunks(chunks: readonly Uint8Array[]): Steps<Buffer> {
  const joined = Buffer.allocUnsafeSlow(countBytes(chunks));
  let offset = 0;
  for (const chunk of chunks) {
    joined.set(chunk, offset);
    offset += chunk.length;
    yield;
  }
  return joined;
}

/** As `Buffer.concat`, in time slices if the result is large. */
export function joinChunksAsync(chunks: readonly Uint8Array[]): Buffer | Promise<Buffer> {
  return countBytes(chunks) > LARGE_SIZE ? runStepsAsync(joinChunks(chunks)) : Buffer.concat(chunks);
}

function* digestSlices(slices: Iterable<string | Uint8Array>): Steps<string> {
  const hash = createHash('sha256');
  for (const slice of slices) {
    hash.update(slice);
    yield;
  }
  return `sha256:${hash.digest('hex')}`;
}

/** As `digestBytes`. */
export function* digestBytesInSteps(data: string | Uint8Array): Steps<string> {
  if (data.length <= LARGE_SIZE) return digestBytes(data);
  return yield* digestSlices(typeof data === 'string' ? sliceText(data) : splitIntoChunks(data, STEP_SIZE));
}

/** As `digestJson`. */
export function* digestJsonInSteps(value: Json): Steps<string> {
  return isLargeJson(value) ? yield* digestSlices(generateSlices(value, 'canonical')) : digestJson(value);
}

export function digestJsonAsync(value: Json): string | Promise<string> {
  return runStepsAsyncIfLarge(value, digestJsonInSteps(value));
}
