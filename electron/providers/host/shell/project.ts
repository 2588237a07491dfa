/** Finds a directory's project by reading git's files. Running git could run code that the repository configures. */
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { isWithin } from '../../../../shared/paths.ts';
import type { Project } from '../../../../shared/providers/host/analysis.ts';
import { GIT_PLACEHOLDER_MARKER } from '../../../../shared/runs/run.ts';
import { FileSystemView, getStats } from './file-system.ts';
import { isSharedDirectory, isSystemPath } from './path-risks.ts';
import { UnresolvedError } from './syntax.ts';

const MAX_POINTER_BYTES = 8192;
const MAX_CONFIG_BYTES = 1024 * 1024;
const GIT_CREDENTIAL = /https?:\/\/(?:[^\s/@:]{0,256}:[^\s/@]{1,1024}|[\w-]{32,1024})@|extraheader/i;

function readPointerFile(path: string, maxBytes = MAX_POINTER_BYTES): string {
  const stats = getStats(path);
  try {
    return stats?.isFile() && stats.size <= maxBytes ? readFileSync(path, 'utf8').trim() : '';
  } catch {
    return '';
  }
}

/** Whether `path` is a repository's settings file with a password or token in a remote URL or an HTTP header. */
export function isGitConfigWithCredentials(path: string): boolean {
  return /[\\/]\.git[\\/]config$/i.test(path) && GIT_CREDENTIAL.test(readPointerFile(path, MAX_CONFIG_BYTES));
}

/** Whether `name` is a branch or tag of the repository at `root`, or a branch of its remote `origin`. */
export function hasGitReference(root: string, name: string): boolean {
  if (name.includes('..')) return false;
  const packedReferences = `${readPointerFile(join(root, '.git/packed-refs'), MAX_CONFIG_BYTES)}\n`;
  return ['heads', 'tags', 'remotes', 'remotes/origin']
    .map((namespace) => `refs/${namespace}/${name}`)
    .some((path) => getStats(join(root, '.git', path))?.isFile() || packedReferences.includes(` ${path}\n`));
}

export function listAncestors(path: string): string[] {
  const ancestors = [path];
  for (let current = path; dirname(current) !== current;) ancestors.push((current = dirname(current)));
  return ancestors;
}

/** Its paths have their symlinks resolved. */
export class ProjectLocator {
  readonly #files: FileSystemView;
  readonly #homeDirectory: string;
  readonly #repositories = new Map<string, Project | null>();

  constructor(files: FileSystemView, homeDirectory: string) {
    this.#files = files;
    this.#homeDirectory = homeDirectory;
  }

  findProject(directory: string): Project | null {
    const isSettings = /^(?:\.[^.]|Library\b|AppData\b)/.test(relative(this.#homeDirectory, directory));
    const isEligible = !isSettings && !isSystemPath(directory) && !this.#isTooWide(directory);
    return (
      this.findRepository(directory) ??
      (isEligible ? { root: directory, worktree: directory, branch: null } : null)
    );
  }

  /** The innermost repository that holds `path`. */
  findRepository(path: string): Project | null {
    let project = this.#repositories.get(path);
    if (project === undefined) {
      project = this.#isTooWide(path)
        ? null
        : (this.#readRepository(path) ?? this.findRepository(dirname(path)));
      this.#repositories.set(path, project);
    }
    return project;
  }

  /** The worktree of `project` that holds `path`, if there is one. */
  findWorktree(project: Project, path: string): string | undefined {
    const repository = this.findRepository(path);
    if (repository?.root === project.root) return repository.worktree;
    return [project.worktree, project.root].find((directory) => isWithin(path, directory));
  }

  /** The directory that holds the `HEAD` and the index of `worktree`. */
  resolveGitDirectory(worktree: string): string {
    const dotGit = join(worktree, '.git');
    const pointer = /^gitdir: (.+)$/.exec(readPointerFile(dotGit))?.[1];
    return pointer ? this.#files.resolvePath(worktree, pointer) : dotGit;
  }

  #isTooWide(directory: string): boolean {
    return isWithin(this.#homeDirectory, directory) || isSharedDirectory(directory);
  }

  #readRepository(worktree: string): Project | undefined {
    const dotGit = join(worktree, '.git');
    if (!getStats(dotGit)) return undefined;
    if (getStats(join(dotGit, GIT_PLACEHOLDER_MARKER)) && !getStats(join(dotGit, 'HEAD'))) return undefined;
    const gitDirectory = this.resolveGitDirectory(worktree);
    const branch =
      /^ref: refs\/heads\/(.{1,255})$/.exec(readPointerFile(join(gitDirectory, 'HEAD')))?.[1] ?? null;

    // A directory could claim any repository, so the repository must point back to it.
    const backPointer = gitDirectory !== dotGit && readPointerFile(join(gitDirectory, 'gitdir'));
    const isLinked =
      backPointer &&
      basename(dirname(gitDirectory)) === 'worktrees' &&
      this.#files.resolvePath(gitDirectory, backPointer) === dotGit;
    const commonDirectory = dirname(dirname(gitDirectory));
    const mainWorktree = basename(commonDirectory) === '.git' ? dirname(commonDirectory) : commonDirectory;
    return { root: isLinked && !this.#isTooWide(mainWorktree) ? mainWorktree : worktree, worktree, branch };
  }
}

/** Null for the home directory, its ancestors, system directories and a `cwd` that is not absolute. */
export function resolveProject(cwd: string, homeDirectory = homedir()): Project | null {
  if (!isAbsolute(cwd)) return null;
  const files = new FileSystemView();
  try {
    return new ProjectLocator(files, files.resolvePath(cwd, homeDirectory)).findProject(
      files.resolvePath(cwd, '.'),
    );
  } catch (error) {
    if (error instanceof UnresolvedError) return null;
    throw error;
  }
}
