/** The files through which git would run code outside the sandbox, and the settings that send git through the gate. */
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { splitRemoteUrl } from '../../shared/git/remote-url.ts';
import { getEntryPath, listEntries, readOptionalText, resolveRealPath } from './paths.ts';

export interface ConfigEntry {
  readonly file: string;
  readonly key: string;
  readonly value: string;
}

type Mask = readonly [mask: string, credential: string];

export interface Repository {
  /** Holds the objects, hooks and configuration. A linked worktree shares that of its main worktree. */
  readonly commonDirectory: string;
  /** Whether the git directory names this working tree, so that a forged `.git` file cannot claim another's. */
  readonly isOwner: boolean;
  readonly protectedPaths: readonly string[];
  readonly config: readonly ConfigEntry[];
}

/** `git config` only reads files, so it is safe in a repository that an agent has written to. */
export function readGitConfig(git: string | undefined, cwd: string, ...options: string[]): ConfigEntry[] {
  if (!git) return [];
  const args = ['-c', 'safe.directory=*', 'config', '--list', '--show-origin', '-z', ...options];
  const { stdout } = spawnSync(git, args, { cwd, encoding: 'utf8', timeout: 10_000, maxBuffer: Infinity });
  return Array.from((stdout ?? '').matchAll(/file:([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g), (match) => {
    const [, file = '', key = '', value = ''] = match;
    return { file: resolve(cwd, file), key, value };
  });
}

/** A `commondir` file would redirect git to another directory's hooks and configuration. */
function listGitDirectoryPaths(directory: string): string[] {
  const hookLinks = listEntries(join(directory, 'hooks')).filter((entry) => entry.isSymbolicLink());
  const worktrees = listEntries(join(directory, 'worktrees')).map(getEntryPath);
  return [
    ...['hooks/', 'config', 'config.worktree', 'commondir'].map((name) => join(directory, name)),
    ...hookLinks.map(getEntryPath).filter(existsSync),
    ...worktrees.flatMap((worktree) => [
      join(worktree, 'config.worktree'),
      join(worktree, 'commondir'),
      ...listModuleDirectories(join(worktree, 'modules')).flatMap(listGitDirectoryPaths),
    ]),
    ...listModuleDirectories(join(directory, 'modules')).flatMap(listGitDirectoryPaths),
  ];
}

/** A submodule's name may contain slashes, so its git directory is at any depth. */
function listModuleDirectories(directory: string): string[] {
  return listEntries(directory)
    .filter((entry) => entry.isDirectory())
    .map(getEntryPath)
    .flatMap((path) => (existsSync(join(path, 'HEAD')) ? path : listModuleDirectories(path)));
}

/** The real path that a `.git`, `gitdir` or `commondir` file names. */
export function readPathFile(file: string): string | undefined {
  if (!existsSync(file) || !statSync(file).isFile()) return undefined;
  const path = readOptionalText(file)
    .replace(/^gitdir: /, '')
    .trim();
  return path ? resolveRealPath(resolve(dirname(file), path)) : undefined;
}

function listConfiguredPaths(config: readonly ConfigEntry[], root: string, home: string): string[] {
  const resolveValue = (base: string, value: string): string =>
    resolve(base, value.replace(/^~(?=\/)/, home));
  return config.flatMap(({ file, key, value }) => {
    if (key === 'core.hookspath' && value) return [file, `${resolveValue(root, value)}/`];
    return /^include(?:if\..*)?\.path$/.test(key) ? [file, resolveValue(dirname(file), value)] : file;
  });
}

/** `root` is a directory that contains `.git`. */
export function inspectRepository(git: string | undefined, root: string, home: string): Repository {
  const dotGit = join(root, '.git');
  const isLinked = statSync(dotGit).isFile();
  const gitDirectory = (isLinked && readPathFile(dotGit)) || resolveRealPath(dotGit);
  const commonDirectory = readPathFile(join(gitDirectory, 'commondir')) ?? gitDirectory;
  const config = readGitConfig(git, root);
  const isOwner =
    (gitDirectory === commonDirectory || dirname(gitDirectory) === join(commonDirectory, 'worktrees')) &&
    (readPathFile(join(gitDirectory, 'gitdir')) === dotGit ||
      config.some(({ key, value }) => key === 'core.worktree' && resolve(gitDirectory, value) === root));
  const protectedPaths = existsSync(join(gitDirectory, 'HEAD'))
    ? [...(isLinked ? [dotGit] : []), ...listGitDirectoryPaths(commonDirectory)]
    : [isLinked ? dotGit : `${dotGit}/`];
  return {
    commonDirectory,
    isOwner,
    config,
    protectedPaths: [...new Set([...protectedPaths, ...listConfiguredPaths(config, root, home)])],
  };
}

/** The part of an HTTP URL that holds a password or a token. */
const USER_INFO = /^(https?:\/\/)(?:[^/@]*:[^/@]*|[\w-]{20,})@/;

/** The forms in which a `url` with a credential may appear inside. A credential has a different mask in each file. */
function listMaskedUrls(url: string, masks: readonly Mask[]): string[] {
  if (!USER_INFO.test(url)) return [];
  const usedMasks = masks.filter(([, credential]) => url.includes(credential));
  return usedMasks.map((firstMask) =>
    [firstMask, ...usedMasks].reduce((text, [mask, credential]) => text.replaceAll(credential, mask), url),
  );
}

/** Rewrites the URLs of the hosts of the project's remotes to the gated remote, without changing a file. */
export function createGitVariables(
  config: readonly ConfigEntry[],
  { helperPath, includedPath }: { readonly helperPath: string; readonly includedPath: string },
  masks: readonly Mask[] = [],
): Record<string, string> {
  const urls = config.filter(({ key }) => /^remote\..*\.(?:push)?url$/.test(key)).map(({ value }) => value);
  const origins = new Map(
    ['https://github.com/', 'git@github.com:', 'ssh://git@github.com/', ...urls]
      // The variables are readable inside, so they must not repeat a password.
      .flatMap((url) => [...listMaskedUrls(url, masks), url.replace(USER_INFO, '$1')])
      .map(splitRemoteUrl)
      .filter((pair) => pair !== undefined),
  );
  const settings = [
    ...[...origins].map(([prefix, origin]) => [`url.countersign::${origin}.insteadOf`, prefix] as const),
    ['include.path', includedPath] as const,
    // An upstream that `git push -u` records ends with its run.
    ...(config.some(({ key }) => key === 'push.default') ? [] : [['push.default', 'current'] as const]),
    // Otherwise `git checkout -b NAME origin/NAME` prints errors, and then claims to have recorded the upstream.
    ['branch.autoSetupMerge', 'false'] as const,
    // A login shell resets PATH, and git also finds a remote helper as an alias.
    ['alias.remote-countersign', `!${helperPath}`] as const,
  ];
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(settings.length)],
    ...settings.flatMap(([key, value], index): [string, string][] => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}
