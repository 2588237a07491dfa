import { hex } from '@scure/base';

const POOL_BYTES = 4096;
const ID_RANDOM_BYTES = 10;
const TIME_DIGITS = 9;

/** Random bytes are pooled, because `getRandomValues` costs the same for a few bytes as for a few thousand. */
const pool = new Uint8Array(POOL_BYTES);
let poolOffset = POOL_BYTES;

/** `bytes` (up to 4,096) of secure randomness. A later call overwrites them, so the caller must copy what it keeps. */
export function takeRandomBytes(bytes: number): Uint8Array {
  if (poolOffset + bytes > POOL_BYTES) {
    crypto.getRandomValues(pool);
    poolOffset = 0;
  }
  poolOffset += bytes;
  return pool.subarray(poolOffset - bytes, poolOffset);
}

export function generateRandomHex(bytes: number): string {
  return hex.encode(takeRandomBytes(bytes));
}

/** `generateId('exec')` is `exec-TIME-RANDOM`. Ids sort by creation time, which keeps index writes local. */
export function generateId(prefix: string): string {
  return `${prefix}-${Date.now().toString(36).padStart(TIME_DIGITS, '0')}-${generateRandomHex(ID_RANDOM_BYTES)}`;
}
