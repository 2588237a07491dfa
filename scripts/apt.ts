import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import {
  findMissingSystemPackages,
  requireSystemPackages,
  type SystemRequirement,
} from '../client/launch/system-packages.ts';

function hasPackage(name: string): boolean {
  return spawnSync('apt-cache', ['show', name], { encoding: 'utf8' }).stdout.includes(`Package: ${name}\n`);
}

function runAptGet(...args: string[]): void {
  const sudo = process.stdin.isTTY ? ['sudo'] : ['sudo', '--non-interactive'];
  const asRoot = process.getuid?.() === 0 ? [] : sudo;
  const command = [
    ...asRoot,
    'env',
    'DEBIAN_FRONTEND=noninteractive',
    'apt-get',
    '-qq',
    '-o',
    'DPkg::Lock::Timeout=120',
  ];
  spawnSync('env', [...command, ...args], { stdio: ['inherit', 'ignore', 'inherit'] });
}

/** Ubuntu 24.04 and Debian 13 added `t64` to the names of some libraries, and left the old name virtual or absent. */
export function resolvePackageName(name: string, isAvailable = hasPackage): string {
  return name.startsWith('lib') && isAvailable(`${name}t64`) ? `${name}t64` : name;
}

/** Installs missing packages with apt. Without apt or root privileges, throws a refusal that lists them. */
export function installSystemPackages(needs: readonly SystemRequirement[]): void {
  const missing = findMissingSystemPackages(needs);
  if (missing.length > 0 && existsSync('/etc/debian_version')) {
    console.error(`Installing system packages: ${missing.join(' ')}`);
    runAptGet('update');
    runAptGet(
      'install',
      '--yes',
      '--no-install-recommends',
      ...missing.map((name) => resolvePackageName(name)),
    );
  }
  requireSystemPackages(needs);
}
