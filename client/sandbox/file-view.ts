/** Which files a run can read and write. */
import { isUtf8 } from 'node:buffer';
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../shared/paths.ts';
import { Refusal } from '../../shared/refusal.ts';
import { resolveBuiltFile } from '../built-file.ts';
import { findCredentials } from './credentials.ts';
import { filterEnvironment } from './environment.ts';
import { createHomeView, listCredentialPaths } from './home.ts';
import { getEntryPath, listEntries, resolveRealPath } from './paths.ts';
import type { ProgramFiles } from './programs.ts';
import type { ProjectView } from './project.ts';
import { findExecutable, listPathDirectories } from './tools.ts';

export interface FileViewInput {
  readonly home: string;
  readonly workspace: string;
  readonly project: string;
  readonly projectView: ProjectView;
  readonly programFiles: ProgramFiles;
  readonly runDirectory: string;
  /** The run's temporary directory and package caches, and what the user has added. */
  readonly extraWritablePaths: readonly string[];
  readonly extraReadablePaths: readonly string[];
  readonly tokenFile?: string;
  readonly keptNames: readonly string[];
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

/** The innermost entry that contains a path decides, except that a protected path is always read-only. */
export interface FileView {
  readonly writablePaths: readonly string[];
  /** A final slash marks a directory that may not exist yet. */
  readonly protectedPaths: readonly string[];
  readonly hiddenPaths: readonly string[];
  readonly readablePaths: readonly string[];
  /** Hidden, and replaced by an empty writable directory. */
  readonly privateDirectories: readonly string[];
  readonly maskedFiles: readonly { readonly path: string; readonly credentials: readonly string[] }[];
  /** Symbolic links in hidden directories, which are created again inside. */
  readonly links: readonly { readonly path: string; readonly target: string }[];
}

const CREDENTIAL_DIRECTORY = /\/\.(?:ssh|gnupg|aws|azure|kube|docker|config|local|mozilla)$/;
const SCRIPT_NAME = /\.(?:sh|bash|zsh|py|rb|[cm]?[jt]s|config\.toml)$/;

export function checkWritablePath(path: string, home: string, workspace: string): void {
  const conflict = isWithin(home, path)
    ? 'is or contains your home directory'
    : (isWithin(workspace, path) || isWithin(path, workspace)) && `overlaps the workspace ${workspace}`;
  if (!conflict) return;
  throw new Refusal(
    'invalid_input',
    `${path} ${conflict}, so it cannot be writable in the sandbox, and the command was not run. Start the run in a project's own directory.`,
  );
}

/** The directory that a program needs in order to run: its outermost `node_modules`, or the prefix above its `bin`. */
function findInstallDirectory(file: string): string {
  const path = resolveRealPath(file);
  return (
    /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? /^(.+\/[^./][^/]*)\/bin\/[^/]+$/.exec(path)?.[1] ?? path
  );
}

/** The top-level entries of /tmp that the run is known to refer to. The rest of /tmp is hidden. */
function listMentionedTempPaths(texts: readonly string[]): string[] {
  return texts.flatMap((text) => text.match(/(?<![\w.-])(?:\/private)?\/tmp\/[^/\s:;'"`)]+/g) ?? []);
}

/** Scripts that the user keeps beside a program's settings, such as a hook or a status line. */
function listStateScripts(directory: string): string[] {
  return listEntries(directory)
    .filter(({ name }) => SCRIPT_NAME.test(name) || name === 'scripts' || name === 'bin')
    .map(getEntryPath);
}

/** A file that is not UTF-8 cannot be masked, and has `isText` false. */
function inspectConfigFile(path: string, keptNames: readonly string[]) {
  const bytes = existsSync(path) && statSync(path).isFile() ? readFileSync(path) : Buffer.alloc(0);
  return { path, credentials: findCredentials(bytes.toString(), keptNames), isText: isUtf8(bytes) };
}

function findAccountHome(): string | undefined {
  try {
    return userInfo().homedir;
  } catch {
    // A container may run under a user id that has no account.
    return undefined;
  }
}

function listRealPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.filter(existsSync).map(resolveRealPath))];
}

export function createFileView(input: FileViewInput): FileView {
  const { home, workspace, project, projectView, programFiles, command, env } = input;
  const { stateDirectories, settings, privateDirectories = [] } = programFiles;
  for (const directory of [...stateDirectories, ...privateDirectories])
    mkdirSync(directory, { recursive: true, mode: 0o700 });
  const writablePaths = listRealPaths([
    ...projectView.writablePaths,
    ...stateDirectories,
    ...input.extraWritablePaths,
  ]);
  for (const path of writablePaths) checkWritablePath(path, home, workspace);
  const isWritable = (path: string): boolean => writablePaths.some((root) => isWithin(path, root));

  // `HOME` may have been overridden, and the account's own home still holds credentials.
  const homeViews = listRealPaths([home, findAccountHome() ?? home])
    .filter((path) => path !== '/')
    .map(createHomeView);
  const configFiles = [
    ...homeViews.flatMap((view) => view.configFiles),
    ...projectView.gitConfigFiles,
    ...settings,
  ];
  const filesWithCredentials = listRealPaths(configFiles)
    .map((path) => inspectConfigFile(path, input.keptNames))
    .filter(({ credentials }) => credentials.length > 0);
  const credentialPaths = listRealPaths([
    ...homeViews.flatMap((view) => view.hiddenPaths),
    ...listCredentialPaths(env),
  ]);
  if (CREDENTIAL_DIRECTORY.test(project) || listCredentialPaths(env).includes(project))
    throw new Refusal('invalid_input', `${project} holds credentials, so it cannot be a run's project.`);
  const hiddenPaths = listRealPaths([
    '/tmp',
    '/var/tmp',
    workspace,
    ...credentialPaths.filter((path) => path !== '/' && !writablePaths.includes(path)),
    ...privateDirectories,
    ...(input.tokenFile ? [input.tokenFile] : []),
    ...filesWithCredentials.filter(({ isText }) => !isText).map(({ path }) => path),
  ]);

  const distDirectory = dirname(dirname(resolveBuiltFile('cli/main.js')));
  // An earlier run could have made a path in the project a link to a hidden one.
  const pathDirectories = listPathDirectories(env).filter((path) => !isWritable(path));
  const executables = command
    .slice(0, 2)
    .flatMap((word) =>
      word.includes('/') ? resolve(project, word) : (findExecutable(word, pathDirectories) ?? []),
    )
    .filter(
      (path) => !isWritable(path) && /\/node_modules\/|\/bin\/|\/versions\//.test(resolveRealPath(path)),
    );
  const installPaths = [
    dirname(distDirectory),
    ...[distDirectory, process.execPath, ...executables].map(findInstallDirectory),
  ];
  const mentionedPaths = [
    home,
    project,
    ...installPaths,
    ...command,
    ...Object.values(filterEnvironment(env, input.keptNames)),
  ];
  const requiredPaths = [
    ...homeViews.flatMap((view) => view.readablePaths),
    ...(programFiles.readablePaths ?? []),
    ...configFiles,
    ...stateDirectories,
    ...pathDirectories,
    ...installPaths,
    ...executables,
    ...listMentionedTempPaths(mentionedPaths.map(String)),
  ].filter(existsSync);
  const isHidden = (path: string): boolean => hiddenPaths.some((hiddenPath) => isWithin(path, hiddenPath));
  const readablePaths = [
    ...listRealPaths(requiredPaths).filter((path) => !hiddenPaths.includes(path)),
    ...listRealPaths([input.runDirectory, ...input.extraReadablePaths]),
  ].filter((path) => isHidden(path) && !isWithin(path, workspace) && !isWritable(path));

  const homeLinks = listEntries(home).filter((entry) => entry.isSymbolicLink() && entry.name.startsWith('.'));
  const protectedPaths = [
    ...projectView.protectedPaths,
    ...settings,
    ...stateDirectories.flatMap(listStateScripts),
    ...listRealPaths([...configFiles, ...homeLinks.map(getEntryPath)]).filter(
      (path) => !writablePaths.includes(path),
    ),
    ...['bin', 'cli', 'git', 'hook', 'main', 'preload', 'renderer']
      .map((name) => join(distDirectory, name))
      .filter(existsSync),
    process.execPath,
  ];
  return {
    writablePaths,
    protectedPaths: [...new Set(protectedPaths)].filter(
      (path) => isWritable(path) || isWritable(resolveRealPath(path)),
    ),
    hiddenPaths: hiddenPaths.filter((path) => path === workspace || !input.extraReadablePaths.includes(path)),
    readablePaths,
    privateDirectories: listRealPaths(['/tmp', '/var/tmp', ...privateDirectories]),
    maskedFiles: filesWithCredentials.filter(
      ({ path, isText }) => isText && !input.extraReadablePaths.includes(path),
    ),
    links: [...new Set(requiredPaths)]
      .map((path) => ({ path, target: resolveRealPath(path) }))
      .filter(({ path, target }) => path !== target && isHidden(path) && !isWritable(path)),
  };
}
