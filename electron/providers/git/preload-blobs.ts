/** Reads the blobs that a push replaces while its pack is still being built and indexed. */
import { createReadStream, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { GIT_LIMITS } from '../../../shared/providers/git/limits.ts';
import { WRITE_OBJECTS } from './commands.ts';
import type { LocalRepository } from './local-repository.ts';
import { parseObjectHeader } from './object-header.ts';

const SIZE_CHECK_INTERVAL_MS = 20;

/** Parses the output of `cat-file --batch`, up to the last whole object. */
function parseBlobs(output: Buffer): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  for (let offset = 0, headerEnd; (headerEnd = output.indexOf(0x0a, offset)) >= 0;) {
    const header = parseObjectHeader(output.toString('latin1', offset, headerEnd));
    offset = headerEnd + 1;
    if (!header) continue;
    const end = offset + header.size;
    if (header.type === 'blob' && end <= output.length) blobs.set(header.oid, output.subarray(offset, end));
    offset = end + 1;
  }
  return blobs;
}

/** The content of those of `oids` that are blobs and fit into the limit. It never rejects. */
export async function preloadBlobs(
  repository: LocalRepository,
  oids: readonly string[],
): Promise<Map<string, Buffer>> {
  if (oids.length === 0) return new Map();
  const { outputFile } = repository;
  let timer: NodeJS.Timeout | undefined;
  try {
    const git = repository.startGit(WRITE_OBJECTS, `${oids.join('\n')}\n`);
    timer = setInterval(() => {
      // The file is gone if the push has been refused meanwhile.
      const size = statSync(outputFile, { throwIfNoEntry: false })?.size;
      if (size === undefined || size > GIT_LIMITS.preloadBytes) git.stopProcess();
    }, SIZE_CHECK_INTERVAL_MS);
    await git.exited;
    const range = { end: GIT_LIMITS.preloadBytes - 1, highWaterMark: 2 ** 20 };
    return parseBlobs(await buffer(createReadStream(outputFile, range)));
  } catch {
    // The review reads what it needs itself, and reports any failure.
    return new Map();
  } finally {
    clearInterval(timer);
  }
}
