import { existsSync, readdirSync, readFileSync, realpathSync, type Dirent } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Resolves the symbolic links of the part of `path` that exists. */
export function resolveRealPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(resolveRealPath(dirname(path)), basename(path));
}

/** Empty if `directory` is missing or unreadable. */
export function listEntries(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Empty if `path` is missing, unreadable or a directory. */
export function readOptionalText(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

export function getEntryPath(entry: Dirent): string {
  return join(entry.parentPath, entry.name);
}
