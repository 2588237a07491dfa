import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';

/** Directories that a version manager makes for one shell, or a package manager for one command. */
const TRANSIENT_DIRECTORY = /fnm_multishells|node_modules|[\\/]xfs-/;

/**
 * A path to this Node that survives an upgrade. `execPath` has its links resolved, so under Homebrew, Nix or Scoop it
 * names one version's directory; the link to it on `searchPath` is moved to the next version.
 */
export function findStableNodePath(
  execPath = process.execPath,
  searchPath = process.env['PATH'] ?? '',
): string {
  const link = searchPath
    .split(delimiter)
    .filter((directory) => isAbsolute(directory) && !TRANSIENT_DIRECTORY.test(directory))
    .map((directory) => join(directory, basename(execPath)))
    .find((path) => path !== execPath && existsSync(path) && realpathSync(path) === execPath);
  return link ?? execPath;
}
