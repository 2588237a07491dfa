/**
 * Caches V8's bytecode for the main process's chunks. Node's compile cache would do the same, but the test runtime
 * lacks it.
 */
import { accessSync, constants, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { CODE_CACHE_DIRECTORY } from '../../client/code-cache.ts';

/** V8 compiles a function at its first call, so the cache is written after the chunk has been in use. */
const SAVE_DELAY_MS = 1000;

type ModuleFunction = (...parameters: [unknown, NodeJS.Require, NodeJS.Module, string, string]) => void;

function readCache(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** The write is atomic and synced, because V8 does not detect a damaged cache in every case. */
async function saveCache(script: Script, path: string, directory: string): Promise<void> {
  accessSync(directory, constants.W_OK);
  const { writeFile } = await import('atomically');
  await writeFile(path, script.createCachedData());
}

function runChunk(module: NodeJS.Module, filename: string): void {
  const require = createRequire(filename);
  const source = readFileSync(filename, 'utf8');
  const directory = dirname(filename);
  // Required here, so that the window is created before `node:crypto` loads.
  const { hash } = require('node:crypto') as typeof import('node:crypto');
  // V8 compares only the length of the source, so an edited file would otherwise run its earlier code.
  const path = join(directory, CODE_CACHE_DIRECTORY, `${hash('sha256', source)}-${process.versions.v8}`);
  const cachedData = readCache(path);
  const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
  const script = new Script(code, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    // A read-only installation runs without a cache.
    setTimeout(() => void saveCache(script, path, directory).catch(() => {}), SAVE_DELAY_MS).unref();
  }
  const run = script.runInThisContext() as ModuleFunction;
  run.call(module.exports, module.exports, require, module, filename, directory);
}

/** From now on, `require` uses the cache for the `.cjs` files in `directory`. They must not contain `import()`. */
export function enableCodeCache(directory: string): void {
  const { extensions } = createRequire(import.meta.url);
  extensions['.cjs'] = (module, filename): unknown =>
    dirname(filename) === directory ? runChunk(module, filename) : extensions['.js'](module, filename);
}
