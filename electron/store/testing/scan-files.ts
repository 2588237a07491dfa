import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Those of `needles` that occur in any file under `directory`. */
export function findInFiles<T extends string | Uint8Array>(directory: string, needles: readonly T[]): T[] {
  const contents = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
  return needles.filter((needle) => contents.some((content) => content.includes(needle)));
}
