/**
 * A read-only mount lasts only as long as the file under it. If a program outside replaces that file, as git does
 * whenever it changes its configuration, the new one is writable inside. A symbolic link cannot be mounted on at all.
 * The guard notices both, so that the launcher can stop the run.
 */
import { lstatSync, readFileSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isInertGitKey } from './git-settings.ts';
import { readGitConfig } from './git.ts';
import { readOptionalText, resolveRealPath } from './paths.ts';

/** Returns why the run must stop, or undefined. */
export type Check = () => string | undefined;

function getFileIdentity(path: string): string | undefined {
  try {
    const { ino, birthtimeMs } = lstatSync(path);
    return `${ino} ${birthtimeMs}`;
  } catch {
    return undefined;
  }
}

/** Keeps the replacement beside `path`, since it may be the user's own work. */
function restoreFile(path: string, writeOriginal: () => void): string {
  const keptPath = `${path}.rejected-${Date.now()}`;
  try {
    if (resolveRealPath(dirname(path)) !== dirname(path)) return 'Check it before you use the project.';
    if (getFileIdentity(path)) renameSync(path, keptPath);
    writeOriginal();
    return `It was restored, and the changed version is ${keptPath}.`;
  } catch {
    return 'Check it before you use the project.';
  }
}

function createGitConfigCheck(path: string, git: string): Check {
  const listActiveSettings = (): string =>
    JSON.stringify(readGitConfig(git, '/', '--file', path).filter(({ key }) => !isInertGitKey(key)));
  const identity = getFileIdentity(path);
  let acceptedBytes = readFileSync(path);
  const expectedSettings = listActiveSettings();
  return () => {
    if (getFileIdentity(path) === identity) return undefined;
    const isFile = lstatSync(path, { throwIfNoEntry: false })?.isFile();
    const bytes = isFile ? readFileSync(path) : undefined;
    if (bytes?.equals(acceptedBytes)) return undefined;
    if (bytes && listActiveSettings() === expectedSettings) {
      acceptedBytes = bytes;
      return undefined;
    }
    const outcome = restoreFile(path, () => writeFileSync(path, acceptedBytes, { flag: 'wx' }));
    return `${path} changed in a setting that could make git run code, and the run could have written it. ${outcome}`;
  };
}

function createCheck(path: string, git: string | undefined): Check {
  const stats = lstatSync(path);
  if (git && stats.isFile() && /\/\.git\/(?:.*\/)?config$/.test(path) && readOptionalText(path))
    return createGitConfigCheck(path, git);
  const identity = getFileIdentity(path);
  const target = stats.isSymbolicLink() && readlinkSync(path);
  return () => {
    if (getFileIdentity(path) === identity) return undefined;
    const outcome = target
      ? restoreFile(path, () => symlinkSync(target, path))
      : 'Check it, then start the run again.';
    return `${path} was replaced or removed, so the sandbox could no longer protect it. ${outcome}`;
  };
}

function listLinks(path: string): string[] {
  if (path === '/') return [];
  return [...listLinks(dirname(path)), ...(lstatSync(path).isSymbolicLink() ? [path] : [])];
}

/** Records the state of `protectedPaths` now, for the check that it returns. */
export function createGuard(protectedPaths: readonly string[], git: string | undefined): Check {
  const paths = protectedPaths
    .map((path) => path.replace(/\/$/, ''))
    .filter(getFileIdentity)
    .flatMap((path) => [...listLinks(path), resolveRealPath(path)]);
  const checks = [...new Set(paths)].map((path) => createCheck(path, git));
  return () => checks.flatMap((check) => check() ?? []).join('\n') || undefined;
}
