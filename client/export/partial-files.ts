/** Records each partial file in the workspace directory, so that the app's next start removes what a kill left. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { generateRandomHex } from '../../shared/protocol/ids.ts';
import { type Chunks, createPartialPath, PARTIAL_PATH, writeFileAtomically } from './write-file.ts';

/** Each file in it holds the path of a partial file outside the workspace directory. */
const MARKER_DIRECTORY_NAME = 'partial-files';

/** Runs `write` with a temporary path beside `path`, which is recorded in `home` until it has been removed. */
export async function withPartialFile(
  home: string,
  path: string,
  write: (partialPath: string) => Promise<void>,
): Promise<void> {
  const partialPath = createPartialPath(resolve(path));
  const markerPath = join(home, MARKER_DIRECTORY_NAME, generateRandomHex(8));
  mkdirSync(join(home, MARKER_DIRECTORY_NAME), { recursive: true });
  writeFileSync(markerPath, partialPath, { mode: 0o600, flush: true });
  try {
    await write(partialPath);
  } finally {
    removePartialFile(markerPath);
  }
}

/** `writeFileAtomically`, with the partial file recorded in the workspace directory `home`. */
export function saveFile(home: string, path: string, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  return withPartialFile(home, path, (partialPath) => writeFileAtomically(path, chunks, signal, partialPath));
}

function removePartialFile(markerPath: string): void {
  if (!existsSync(markerPath)) return;
  const partialPath = readFileSync(markerPath, 'utf8');
  if (PARTIAL_PATH.test(partialPath) && existsSync(partialPath)) rmSync(partialPath);
  rmSync(markerPath);
}

export function removePartialFiles(home: string): void {
  const directory = join(home, MARKER_DIRECTORY_NAME);
  for (const name of existsSync(directory) ? readdirSync(directory) : [])
    removePartialFile(join(directory, name));
}
