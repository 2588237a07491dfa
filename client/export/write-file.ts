import { existsSync } from 'node:fs';
import { lstat, open, rename, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { generateRandomHex } from '../../shared/protocol/ids.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';

/** Without periodic syncs the OS flushes hundreds of megabytes at once, which delays the gate's database writes. */
const SYNC_INTERVAL_BYTES = 8 * 1024 * 1024;

const WORKSPACE_FILE_NAME = /^(workspace\.json|keys\.json|countersign\.db(-wal|-shm)?)$/i;

export const PARTIAL_PATH = /\.[0-9a-f]{8}\.partial$/;

export type Chunks = AsyncIterable<string | Uint8Array> | Iterable<string>;

async function* syncPeriodically(file: FileHandle, chunks: Chunks): AsyncGenerator<string | Uint8Array> {
  let unsyncedBytes = 0;
  for await (const chunk of chunks) {
    yield chunk;
    if ((unsyncedBytes += chunk.length) < SYNC_INTERVAL_BYTES) continue;
    await file.datasync();
    unsyncedBytes = 0;
  }
}

/** A temporary name beside `path`, which matches `PARTIAL_PATH`. */
export function createPartialPath(path: string): string {
  return `${path}.${generateRandomHex(4)}.partial`;
}

/** Refuses a `path` that is the database, the identity or the key file of any workspace. */
export function checkNotWorkspaceFile(path: string): void {
  if (!WORKSPACE_FILE_NAME.test(basename(path)) || !existsSync(join(dirname(path), 'countersign.db'))) return;
  throw new Refusal(
    'not_saved',
    `${path} belongs to a Countersign workspace, so it was not overwritten. Choose another path.`,
  );
}

/**
 * Writes `chunks` to the owner-only file `partialPath`, then renames it to `path`. An existing file at `path` is kept
 * until the rename.
 */
export async function writeFileAtomically(
  path: string,
  chunks: Chunks,
  signal?: AbortSignal,
  partialPath = createPartialPath(path),
): Promise<void> {
  checkNotWorkspaceFile(path);
  if ((await lstat(path).catch(() => null))?.isFile() === false) {
    throw new Refusal(
      'not_saved',
      `${path} is a directory, a link or a device, so it was not overwritten. Give the path of a regular file.`,
    );
  }
  try {
    const file = await open(partialPath, 'wx', 0o600);
    try {
      await writeFile(file, syncPeriodically(file, chunks), { signal });
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(partialPath, path);
  } catch (error) {
    await rm(partialPath, { force: true });
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new Refusal(
      'not_saved',
      `${path} could not be written, so nothing was saved: ${getErrorMessage(error)}.`,
    );
  }
}
