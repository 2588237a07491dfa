/** Reads a `SandboxView`. Of the entries that hold a path, the longest decides. */
import { isWithin } from '../paths.ts';
import type { SandboxView } from './run.ts';

/** -1 if no entry holds `path`. */
function getLongestMatch(entries: readonly string[], path: string): number {
  return entries.reduce(
    (longest, entry) => (entry.length > longest && isWithin(path, entry) ? entry.length : longest),
    -1,
  );
}

/** A directory that is both hidden and writable is private to the run, so its content outside is hidden. */
export function isHiddenPath(view: SandboxView, path: string): boolean {
  const hiddenLength = getLongestMatch(view.hidden_paths, path);
  if (hiddenLength < 0) return false;
  return ![view.readable_paths, view.writable_paths].some(
    (entries) =>
      getLongestMatch(entries, path) > hiddenLength ||
      // The ancestors of a visible path exist in the sandbox.
      entries.some((entry) => entry !== path && isWithin(entry, path)),
  );
}

export function isWritablePath(view: SandboxView, path: string): boolean {
  return getLongestMatch(view.writable_paths, path) >= Math.max(0, getLongestMatch(view.hidden_paths, path));
}
