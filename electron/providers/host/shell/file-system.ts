/** Read-only access to the file system for one analysis, with a limit on how much it inspects. */
import { lstatSync, readdirSync, readlinkSync, realpathSync, type Dirent, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, sep } from 'node:path';
import { ANALYSIS_LIMITS } from '../../../../shared/providers/host/analysis.ts';
import type { SandboxView } from '../../../../shared/runs/run.ts';
import { isHiddenPath } from '../../../../shared/runs/view.ts';
import { UnresolvedError } from './syntax.ts';

const MAX_PATH_CHARACTERS = 4096;
const MAX_SYMLINK_COUNT = 40;
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;
/** Their links depend on the process that follows them. */
const PROCESS_RELATIVE = /^\/(?:proc|dev\/(?:fd|std(?:in|out|err)))(?:\/|$)/;
/** Third-party files, whose test keys are not the user's secrets. */
const DEPENDENCY_DIRECTORIES = new Set(['node_modules', '.git', 'site-packages', '__pycache__']);

/** Module state, so that no reader of the file system can omit it. Analysis is synchronous. */
let currentView: SandboxView | undefined;

/** While the synchronous `analyse` runs, whatever `view` hides is treated as missing. */
export function withSandboxView<Result>(view: SandboxView | undefined, analyse: () => Result): Result {
  currentView = view;
  try {
    return analyse();
  } finally {
    currentView = undefined;
  }
}

/** Throws if `directory` cannot be resolved. */
function createHiddenEntryFilter(directory: string): ((name: string) => boolean) | undefined {
  const view = currentView;
  if (!view) return undefined;
  const realDirectory = realpathSync.native(directory);
  return (name) => isHiddenPath(view, join(realDirectory, name));
}

/**
 * Does not follow a final symlink. Undefined if `path` is missing, inaccessible or hidden by the sandbox. Call it
 * before reading any file.
 */
export function getStats(path: string): Stats | undefined {
  try {
    if (createHiddenEntryFilter(dirname(path))?.(basename(path))) return undefined;
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function readVisibleEntries(directory: string): Dirent[] {
  const isHidden = createHiddenEntryFilter(directory);
  const entries = readdirSync(directory, { withFileTypes: true });
  return isHidden ? entries.filter(({ name }) => !isHidden(name)) : entries;
}

export interface TreeFilter {
  readonly followsSymlinks?: boolean;
  /** It opens a symlink that it finds, but does not descend through one. */
  readonly opensSymlinks?: boolean;
  readonly skipsEntry?: (name: string, isDirectory: boolean, path: string) => boolean;
}

export class FileSystemView {
  #remainingEntryCount: number = ANALYSIS_LIMITS.entryCount;
  readonly #entriesByDirectory = new Map<string, Dirent[]>();

  /** Resolves as the kernel does, so `link/..` is the parent of the link's target. The path need not exist. */
  resolvePath(cwd: string, path: string): string {
    const absolutePath = isAbsolute(path) ? path : cwd + sep + path;
    if (absolutePath.length > MAX_PATH_CHARACTERS)
      throw new UnresolvedError(`a path is longer than ${MAX_PATH_CHARACTERS} characters`);
    let resolved = parse(absolutePath).root;
    const pending = absolutePath.slice(resolved.length).split(SEPARATOR).reverse();
    let symlinkCount = 0;
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (name === '' || name === '.') continue;
      this.#consumeEntries(1);
      resolved = join(resolved, name);
      if (PROCESS_RELATIVE.test(resolved)) return [resolved, ...pending.reverse()].join(sep);
      if (!getStats(resolved)?.isSymbolicLink()) continue;
      if (++symlinkCount > MAX_SYMLINK_COUNT) throw new UnresolvedError('a path has a symlink loop');
      const target = readlinkSync(resolved);
      const { root } = parse(target);
      resolved = root || dirname(resolved);
      pending.push(...target.slice(root.length).split(SEPARATOR).reverse());
    }
    return resolved;
  }

  /** Empty if `directory` cannot be listed. */
  listEntries(directory: string): readonly Dirent[] {
    let entries = this.#entriesByDirectory.get(directory);
    try {
      entries ??= readVisibleEntries(directory);
    } catch {
      entries = [];
    }
    this.#entriesByDirectory.set(directory, entries);
    this.#consumeEntries(entries.length + 1);
    return entries;
  }

  /** The files and symlinks under `root`, outside dependency directories. */
  *walkTree(root: string, { followsSymlinks, skipsEntry }: TreeFilter = {}): Generator<[string, Dirent]> {
    const directories = new Set([root]);
    for (const directory of directories) {
      for (const entry of this.listEntries(directory)) {
        const path = directory + (directory.endsWith(sep) ? '' : sep) + entry.name;
        const target = followsSymlinks && entry.isSymbolicLink() ? this.resolvePath(root, path) : undefined;
        const isDirectory = target ? getStats(target)?.isDirectory() === true : entry.isDirectory();
        if (skipsEntry?.(entry.name, isDirectory, path)) continue;
        if (isDirectory && DEPENDENCY_DIRECTORIES.has(entry.name)) continue;
        if (!entry.isDirectory()) yield [path, entry];
        if (isDirectory) directories.add(target ?? path);
      }
    }
  }

  #consumeEntries(count: number): void {
    this.#remainingEntryCount -= count;
    if (this.#remainingEntryCount < 0)
      throw new UnresolvedError(`it reaches more than ${ANALYSIS_LIMITS.entryCount} directory entries`);
  }
}
