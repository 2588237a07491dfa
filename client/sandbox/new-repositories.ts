/**
 * A mount protects only what exists when the run starts. git outside would obey the hooks and configuration of a
 * repository that the run created, even from `git status` in the project if it was added as a submodule.
 */
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, lstatSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../shared/paths.ts';
import { getErrorMessage } from '../../shared/refusal.ts';
import type { FileView } from './file-view.ts';
import { isInertGitKey } from './git-settings.ts';
import { readGitConfig, readPathFile } from './git.ts';
import { getEntryPath, listEntries, resolveRealPath } from './paths.ts';

/** The git directories and the `.git` entries in `directory`, at any depth. */
function findGitPaths(directory: string): string[] {
  const entries = listEntries(directory);
  const names = new Set(entries.map(({ name }) => name));
  const isGitDirectory = names.has('HEAD') && (names.has('objects') || names.has('commondir'));
  return [
    ...(isGitDirectory ? [directory] : []),
    ...(names.has('.git') ? [join(directory, '.git')] : []),
    ...entries
      .filter((entry) => entry.isDirectory() && !(isGitDirectory && entry.name === 'objects'))
      .flatMap((entry) => findGitPaths(getEntryPath(entry))),
  ];
}

function resolveGitDirectories(gitPath: string): string[] {
  const directory = readPathFile(gitPath) ?? resolveRealPath(gitPath);
  return [directory, readPathFile(join(directory, 'commondir')) ?? directory].filter((path) =>
    existsSync(`${path}/`),
  );
}

function listExecutedPaths(gitDirectory: string): string[] {
  const hooksDirectory = join(gitDirectory, 'hooks');
  const hooks = lstatSync(hooksDirectory, { throwIfNoEntry: false })?.isDirectory()
    ? listEntries(hooksDirectory)
        // No hook's name has a dot, which leaves out samples and rejected hooks.
        .filter(({ name }) => !name.includes('.'))
        .map(getEntryPath)
    : [hooksDirectory];
  return [join(gitDirectory, 'config'), join(gitDirectory, 'config.worktree'), ...hooks];
}

/**
 * Disables the hooks and the active settings that were written since `startTimeMs` to unprotected repositories in
 * `project`. Keeps each original beside its file, and returns a message for each.
 */
export function disableNewGitCode(
  project: string,
  view: FileView,
  git: string | undefined,
  startTimeMs: number,
): string[] {
  const isWritable = (path: string): boolean =>
    view.writablePaths.some((root) => isWithin(path, root)) &&
    !view.protectedPaths.some((root) => isWithin(path, root.replace(/\/$/, '')));
  const listActiveKeys = (path: string): string[] =>
    readGitConfig(git, '/', '--file', path)
      .filter(({ key, value }) =>
        key === 'core.worktree'
          ? !isWritable(resolveRealPath(resolve(dirname(path), value)))
          : !isInertGitKey(key),
      )
      .map(({ key }) => key);

  function disablePath(path: string): string | [] {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || stats.ctimeMs < startTimeMs) return [];
    const isConfig = stats.isFile() && /\/config(?:\.worktree)?$/.test(path);
    const activeKeys = new Set(isConfig ? listActiveKeys(path) : []);
    if (isConfig && activeKeys.size === 0) return [];
    const keptPath = `${path}.rejected-${Date.now()}`;
    renameSync(path, keptPath);
    if (git && isConfig) {
      copyFileSync(keptPath, path);
      for (const key of activeKeys)
        spawnSync(git, ['config', '--file', path, '--unset-all', key], { cwd: '/' });
      if (listActiveKeys(path).length > 0) rmSync(path);
    }
    const subject = isConfig ? `${[...activeKeys].join(', ')} in ${path}` : path;
    return `Disabled ${subject}, which was written during the run and could make git run code outside the sandbox. The original is ${keptPath}.`;
  }

  const errorMessages: string[] = [];
  // An error must neither skip the other repositories nor replace the command's exit code.
  const reportErrors = (mapPath: (path: string) => string | string[]) => (path: string) => {
    try {
      return mapPath(path);
    } catch (error) {
      errorMessages.push(
        `Could not check ${path} (${getErrorMessage(error)}). Check it before you run git in the project.`,
      );
      return [];
    }
  };
  const gitDirectories = findGitPaths(project).flatMap(reportErrors(resolveGitDirectories));
  const messages = [...new Set(gitDirectories)]
    .flatMap(reportErrors(listExecutedPaths))
    .filter(isWritable)
    .flatMap(reportErrors(disablePath));
  return [...messages, ...errorMessages];
}
