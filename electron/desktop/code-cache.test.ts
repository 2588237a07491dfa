import { execFile } from 'node:child_process';
import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { CODE_CACHE_DIRECTORY } from '../../client/code-cache.ts';

let directory;
beforeEach(() => {
  directory = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-')));
  writeChunk('first');
});
afterEach(() => rmSync(directory, { recursive: true }));

function writeChunk(word) {
  writeFileSync(
    join(directory, 'chunk.cjs'),
    `exports.text = '${word} ' + require('node:path').basename(__filename);`,
  );
}

/** Requires the chunk in a new process, with the timer of the save run at once. */
async function runChunk() {
  const script = `
    const { mock } = require('node:test');
    require(${JSON.stringify(join(import.meta.dirname, 'code-cache.ts'))}).enableCodeCache(process.argv[1]);
    mock.timers.enable({ apis: ['setTimeout'] });
    process.stdout.write(require(process.argv[1] + '/chunk.cjs').text);
    mock.timers.runAll();
    mock.timers.reset();`;
  return (await promisify(execFile)(process.execPath, ['-e', script, directory])).stdout;
}

function listCacheFiles() {
  const cacheDirectory = join(directory, CODE_CACHE_DIRECTORY);
  return readdirSync(cacheDirectory).map((name) => join(cacheDirectory, name));
}

test('a cache is written once, and an edit of the same length does not run the cached code', async () => {
  expect(await runChunk()).toBe('first chunk.cjs');
  const [path] = listCacheFiles();
  const { ino } = statSync(path);
  expect(await runChunk()).toBe('first chunk.cjs');
  expect(statSync(path).ino).toBe(ino);

  writeChunk('other');
  expect(await runChunk()).toBe('other chunk.cjs');
});

test('a cache that V8 rejects is replaced', async () => {
  await runChunk();
  const [path] = listCacheFiles();
  writeFileSync(path, 'damaged');
  expect(await runChunk()).toBe('first chunk.cjs');
  expect(readFileSync(path).length).toBeGreaterThan('damaged'.length);
});

test('a chunk runs where no cache can be read or written', async () => {
  writeFileSync(join(directory, CODE_CACHE_DIRECTORY), '');
  expect(await runChunk()).toBe('first chunk.cjs');
});
