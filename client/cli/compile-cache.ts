import { enableCompileCache, flushCompileCache } from 'node:module';
import { join } from 'node:path';
import { CODE_CACHE_DIRECTORY } from '../code-cache.ts';

const SAVE_DELAY_MS = 1000;

/** Caches the bytecode of the chunks that load after this call. A read-only installation runs without a cache. */
export function enableChunkCache(): void {
  // A new file inside the packaged app would invalidate its code signature.
  if (import.meta.dirname.includes('app.asar.unpacked')) return;
  enableCompileCache(join(import.meta.dirname, CODE_CACHE_DIRECTORY));
  // Node saves the cache at exit, which a signal skips.
  setTimeout(flushCompileCache, SAVE_DELAY_MS).unref();
}
