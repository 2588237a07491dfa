import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Refusal } from '../../shared/refusal.ts';

/**
 * The Debian packages of each requirement, mapped to a program or library whose presence shows that they are
 * installed.
 */
const PACKAGES_BY_REQUIREMENT = {
  electron: {
    'libgtk-3-0': 'libgtk-3.so.0',
    libnss3: 'libnss3.so',
    libasound2: 'libasound.so.2',
    libgbm1: 'libgbm.so.1',
    libxss1: 'libXss.so.1',
    libxtst6: 'libXtst.so.6',
    'libsecret-1-0': 'libsecret-1.so.0',
  },
  unzip: { unzip: 'unzip' },
  git: { git: 'git' },
  display: { xvfb: 'Xvfb', fontconfig: 'fc-list' },
  keychain: { dbus: 'dbus-daemon', 'gnome-keyring': 'gnome-keyring-daemon' },
  tests: { 'dovecot-imapd': 'dovecot', openssl: 'openssl', curl: 'curl', gh: 'gh' },
  sandbox: { bubblewrap: 'bwrap', socat: 'socat', ripgrep: 'rg', bsdutils: 'script' },
  agents: { tmux: 'tmux', iproute2: 'ip', 'util-linux': 'unshare', bsdutils: 'script' },
} satisfies Record<string, Record<string, string>>;

export type SystemRequirement = keyof typeof PACKAGES_BY_REQUIREMENT;

const SYSTEM_PATH = [process.env['PATH'], '/usr/sbin', '/sbin'].join(delimiter);

function hasProgram(name: string): boolean {
  return SYSTEM_PATH.split(delimiter).some((directory) => existsSync(join(directory, name)));
}

/** Empty outside Linux, where the system itself provides a display and a keychain. */
export function findMissingSystemPackages(requirements: readonly SystemRequirement[]): string[] {
  if (process.platform !== 'linux') return [];
  // Without a linker cache, as on NixOS, the libraries are assumed to be installed.
  const libraries = spawnSync('ldconfig', ['-p'], { encoding: 'utf8', env: { PATH: SYSTEM_PATH } }).stdout;
  const isPresent = (file: string): boolean =>
    file.includes('.so') ? !libraries || libraries.includes(`\t${file} `) : hasProgram(file);
  return requirements.flatMap((requirement) =>
    Object.entries(PACKAGES_BY_REQUIREMENT[requirement]).flatMap(([name, file]) =>
      isPresent(file) ? [] : name,
    ),
  );
}

export function requireSystemPackages(requirements: readonly SystemRequirement[]): void {
  const missing = findMissingSystemPackages(requirements).join(' ');
  if (missing) {
    throw new Refusal(
      'missing_packages',
      `Install these system packages, or your distribution's equivalents, then try again: sudo apt-get install ${missing}`,
    );
  }
}
