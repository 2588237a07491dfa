/** The programs that build the sandbox. They run outside it, so none may come from a directory that a run can write. */
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { isWithin } from '../../shared/paths.ts';
import { Refusal } from '../../shared/refusal.ts';
import { resolveRealPath } from './paths.ts';

/** For each program, its Debian package. */
const LINUX_PACKAGES = {
  bash: 'bash',
  bwrap: 'bubblewrap',
  socat: 'socat',
  rg: 'ripgrep',
  script: 'bsdutils',
  setsid: 'util-linux',
  setpriv: 'util-linux',
};

export type Tools = Record<keyof typeof LINUX_PACKAGES, string> & { readonly git?: string };

function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function listPathDirectories(env: NodeJS.ProcessEnv): string[] {
  return (env['PATH'] ?? '').split(delimiter).filter(isAbsolute);
}

export function findExecutable(name: string, directories: readonly string[]): string | undefined {
  return directories.map((directory) => join(directory, name)).find(isExecutableFile);
}

export function requireSupportedPlatform(platform = process.platform): void {
  if (platform === 'linux' || platform === 'darwin') return;
  throw new Refusal(
    'unsupported_platform',
    `The sandbox runs on Linux and macOS, and this platform is ${platform}, so the command was not run. On Windows, install WSL 2 (wsl --install), and run Countersign and the agent there.`,
  );
}

export function findTools(env: NodeJS.ProcessEnv, writablePaths: readonly string[]): Tools {
  const directories = listPathDirectories(env).filter(
    (directory) =>
      !writablePaths.some((path) => isWithin(directory, path) || isWithin(resolveRealPath(directory), path)),
  );
  const names = Object.keys(LINUX_PACKAGES) as (keyof typeof LINUX_PACKAGES)[];
  const paths = Object.fromEntries(names.map((name) => [name, findExecutable(name, directories) ?? '']));
  const missingNames = process.platform === 'linux' ? names.filter((name) => !paths[name]) : [];
  if (missingNames.length > 0) {
    const packages = [...new Set(missingNames.map((name) => LINUX_PACKAGES[name]))].join(' ');
    throw new Refusal(
      'missing_packages',
      `The sandbox cannot start, so the command was not run. PATH lacks ${missingNames.join(', ')}. Install these packages, or your distribution's equivalents: sudo apt-get install ${packages}`,
    );
  }
  return { ...(paths as Tools), bash: paths['bash'] || '/bin/bash', git: findExecutable('git', directories) };
}
