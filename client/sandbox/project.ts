/** The files in a project that tools outside the sandbox would run. In a list of paths, a final slash marks a directory. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../shared/paths.ts';
import { inspectRepository, readGitConfig, type ConfigEntry } from './git.ts';
import { getEntryPath, listEntries, readOptionalText, resolveRealPath } from './paths.ts';

/** Protected at the project's root even if they do not exist. */
const RESERVED_NAMES = [
  ...'.claude/ .codex/ .cursor/ .gemini/ .opencode/ .github/hooks/ .idea/ .vscode/'.split(' '),
  ...'.mcp.json opencode.json opencode.jsonc'.split(' '),
];
/** Protected where they exist. Creating one has no effect until a person enables it. */
const PROTECTED_NAMES = new Set([
  ...RESERVED_NAMES.map((name) => name.replace(/\/$/, '')),
  ...'.devcontainer .envrc .githooks .gitmodules .husky .pre-commit-config.yaml .zed lefthook.yml'.split(' '),
  ...'.bash_profile .bashrc .gitconfig .profile .ripgreprc .zprofile .zshenv .zshrc'.split(' '),
]);
const SKIPPED_NAMES = new Set(['.git', 'node_modules', '.venv', 'target']);
const SEARCH_DEPTH = 3;

export interface ProjectView {
  /** The project, and the git directory of a linked worktree or submodule. */
  readonly writablePaths: readonly string[];
  readonly protectedPaths: readonly string[];
  /** The settings of the project's repository and of those inside it. */
  readonly gitConfig: readonly ConfigEntry[];
  /** The files that git must read. A nested repository may be an agent's work, so what it includes is left out. */
  readonly gitConfigFiles: readonly string[];
  /** git's list of ignored files for the clone that contains the project, and the directory that its patterns start at. */
  readonly exclusions?: { readonly file: string; readonly root: string };
}

function findNamedPaths(directory: string, depth: number): string[] {
  return listEntries(directory).flatMap((entry) => {
    const path = getEntryPath(entry);
    if (entry.name === '.git' || PROTECTED_NAMES.has(entry.name)) return existsSync(path) ? path : [];
    const isSearched = depth > 0 && entry.isDirectory() && !SKIPPED_NAMES.has(entry.name);
    return isSearched ? findNamedPaths(path, depth - 1) : [];
  });
}

/** Submodules may be deeper than `SEARCH_DEPTH`. */
function listSubmoduleRoots(root: string): string[] {
  return Array.from(
    readOptionalText(join(root, '.gitmodules')).matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm),
    ([, path = '']) => resolve(root, path),
  )
    .filter((path) => path !== root && isWithin(path, root) && existsSync(join(path, '.git')))
    .flatMap((path) => [path, ...listSubmoduleRoots(path)]);
}

function hasDotGit(directory: string): boolean {
  return existsSync(join(directory, '.git'));
}

function findRepositoryRoot(directory: string): string | undefined {
  // The `.git` of a project that is not a repository may be another run's placeholder.
  if (readOptionalText(join(directory, '.git')) || existsSync(join(directory, '.git/HEAD'))) return directory;
  return directory === '/' ? undefined : findRepositoryRoot(dirname(directory));
}

/** `extraWritablePaths` may be other repositories or their `.git` directories, whose hooks are then protected too. */
export function createProjectView(
  project: string,
  home: string,
  git: string | undefined,
  extraWritablePaths: readonly string[],
): ProjectView {
  const namedPaths = findNamedPaths(project, SEARCH_DEPTH);
  const isDotGit = (path: string): boolean => path.endsWith('/.git');
  const roots = new Set([...namedPaths.filter(isDotGit).map(dirname), ...listSubmoduleRoots(project)]);
  const repositories = new Map([...roots].map((root) => [root, inspectRepository(git, root, home)]));
  const repository = repositories.get(project);
  const repositoryRoot = findRepositoryRoot(project);
  const outerRepositories = new Map(
    [repositoryRoot ?? project, ...extraWritablePaths.map((path) => (isDotGit(path) ? dirname(path) : path))]
      .filter((root) => !roots.has(root) && hasDotGit(root))
      .map((root) => [root, inspectRepository(git, root, home)]),
  );
  const clone = repositoryRoot ? (outerRepositories.get(repositoryRoot) ?? repository) : undefined;
  const rootConfig = clone?.config ?? readGitConfig(git, project);
  const nestedConfig = [...repositories].flatMap(([root, { config }]) => (root === project ? [] : config));
  const isOwned = clone && (clone.isOwner || isWithin(clone.commonDirectory, repositoryRoot ?? project));
  const infoDirectory = isOwned && join(clone.commonDirectory, 'info');
  const excludeFile = infoDirectory && existsSync(infoDirectory) ? join(infoDirectory, 'exclude') : undefined;
  return {
    writablePaths: repository?.isOwner ? [project, repository.commonDirectory] : [project],
    protectedPaths: [
      ...RESERVED_NAMES.map((name) => join(project, name)),
      ...namedPaths.filter((path) => !isDotGit(path)),
      ...[...repositories.values(), ...outerRepositories.values()].flatMap(
        ({ protectedPaths }) => protectedPaths,
      ),
      ...(repository ? [] : [join(project, '.git/')]),
      ...(excludeFile ? [excludeFile] : []),
    ],
    gitConfig: [...rootConfig, ...nestedConfig],
    gitConfigFiles: [
      ...rootConfig,
      ...nestedConfig.filter(({ file }) => isWithin(resolveRealPath(file), project)),
    ].map(({ file }) => file),
    exclusions: excludeFile ? { file: excludeFile, root: repositoryRoot ?? project } : undefined,
  };
}
