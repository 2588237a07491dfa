/** Routes the remotes of a checkout through the gate, and back, by editing its local git configuration. */
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { quoteWords } from '../../shared/text/shell-quote.ts';
import { resolveBuiltFile } from '../built-file.ts';

const PREFIX = 'countersign::';
/** git runs an alias for a helper that is not on `PATH`, as in the desktop package. */
const HELPER_ALIAS = 'alias.remote-countersign';
const URL_KEYS = ['url', 'pushurl'];
/** `git config` exits with these if the key is absent. */
const ABSENT_EXIT_CODES = new Set([1, 5]);

/** The hosts that offer SSH on port 443 serve no repository over HTTPS. */
const HTTPS_HOSTS = new Map([
  ['ssh.github.com', 'github.com'],
  ['altssh.gitlab.com', 'gitlab.com'],
  ['altssh.bitbucket.org', 'bitbucket.org'],
]);

export interface RouteOptions {
  readonly tokenFile?: string;
  readonly home?: string;
}

function runConfig(...args: string[]): string[] {
  const { error, status, stdout, stderr } = spawnSync('git', ['config', '--local', '--null', ...args], {
    encoding: 'utf8',
  });
  if (error) throw new Error(`git cannot be run: ${error.message}`);
  if (status !== 0 && !(ABSENT_EXIT_CODES.has(status ?? 0) && stderr === '')) throw new Error(stderr.trim());
  return stdout.split('\0').slice(0, -1);
}

function replaceValues(key: string, values: readonly string[]): void {
  const [first, ...rest] = values;
  if (first === undefined) runConfig('--unset-all', key);
  else runConfig('--replace-all', key, first);
  for (const value of rest) runConfig('--add', key, value);
}

function listRemotes(names: readonly string[]): string[] {
  const keys = runConfig('--name-only', '--get-regexp', String.raw`^remote\..*\.url$`);
  const remotes = [...new Set(keys.map((key) => key.slice('remote.'.length, -'.url'.length)))];
  const unknown = names.find((name) => !remotes.includes(name));
  if (unknown !== undefined)
    throw new Error(`This checkout has no remote "${unknown}". Nothing was changed.`);
  return names.length > 0 ? [...names] : remotes;
}

/**
 * `sshHost` may be an alias in the user's SSH configuration, such as `github.com-work`. A qualified name is otherwise
 * kept, since its `HostName` may be an address that the host's certificate does not have.
 */
function resolveHttpsHost(sshHost: string): string {
  const { stdout } = spawnSync('ssh', ['-G', '--', sshHost], { encoding: 'utf8' });
  const configured = /^hostname (\S+)/m.exec(stdout ?? '')?.[1] ?? sshHost;
  const host = HTTPS_HOSTS.get(configured) ?? configured;
  return !sshHost.includes('.') || HTTPS_HOSTS.values().toArray().includes(host) ? host : sshHost;
}

/** The HTTP(S) URL of the same repository, with no credential. Null for a path or another protocol. */
function toHttpUrl(address: string): string | null {
  const url = URL.parse(address.replace(/^([^/:]{2,}):(?!:|\/\/)\/?/, 'ssh://$1/'));
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url.origin + url.pathname;
  if (url?.protocol === 'ssh:') return `https://${resolveHttpsHost(url.hostname)}${url.pathname}`;
  return url?.protocol === 'git:' ? `https://${url.hostname}${url.pathname}` : null;
}

/** A token can be the password or the user name of an HTTP URL. */
function hasCredential(address: string): boolean {
  const url = URL.parse(address);
  return url !== null && url.protocol.startsWith('http') && url.username + url.password !== '';
}

/** Returns the lines to print. With no `names`, it takes every remote that has a network URL. */
export function enableRouting(names: readonly string[], { tokenFile, home }: RouteOptions): string[] {
  const isRoutable = (address: string): boolean => address.startsWith(PREFIX) || toHttpUrl(address) !== null;
  const remotes = listRemotes(names).filter((remote) => {
    const addresses = URL_KEYS.flatMap((key) => runConfig('--get-all', `remote.${remote}.${key}`));
    if (addresses.every(isRoutable)) return true;
    if (names.length === 0) return false;
    throw new Error(`The remote "${remote}" has no HTTPS or SSH URL. Nothing was changed.`);
  });
  if (remotes.length === 0) throw new Error('This checkout has no remote with an HTTPS or SSH URL.');

  const helper = [process.execPath, resolveBuiltFile('git/git-remote-countersign.cjs')];
  replaceValues(HELPER_ALIAS, [`!${quoteWords(...helper)}`]);
  if (tokenFile) replaceValues('countersign.tokenFile', [resolve(tokenFile)]);
  if (home) replaceValues('countersign.home', [resolve(home)]);
  return remotes.flatMap((remote) =>
    URL_KEYS.flatMap((key) => {
      const addresses = runConfig('--get-all', `remote.${remote}.${key}`);
      const routed = addresses.map((address) =>
        address.startsWith(PREFIX) ? address : PREFIX + toHttpUrl(address),
      );
      if (addresses.some((address) => !address.startsWith(PREFIX))) {
        const originals = addresses.map(
          (address) => (hasCredential(address) && toHttpUrl(address)) || address,
        );
        replaceValues(`remote.${remote}.countersign-${key}`, originals);
        replaceValues(`remote.${remote}.${key}`, routed);
      }
      const notice = addresses.some(hasCredential) ? ' (the credential in its URL was removed for good)' : '';
      return routed.map((address) => `${remote}: ${address}${notice}`);
    }),
  );
}

/** Restores each URL. One that was changed or cloned through the gate only loses its prefix. */
export function disableRouting(names: readonly string[]): string[] {
  const lines = listRemotes(names).flatMap((remote) =>
    URL_KEYS.flatMap((key) => {
      const addresses = runConfig('--get-all', `remote.${remote}.${key}`);
      const originals = runConfig('--get-all', `remote.${remote}.countersign-${key}`);
      const restored = addresses.map((address) =>
        address.startsWith(PREFIX)
          ? (originals.find((original) => PREFIX + toHttpUrl(original) === address) ??
            address.slice(PREFIX.length))
          : address,
      );
      const isRouted = addresses.some((address) => address.startsWith(PREFIX));
      if (isRouted) replaceValues(`remote.${remote}.${key}`, restored);
      replaceValues(`remote.${remote}.countersign-${key}`, []);
      return isRouted ? restored.map((address) => `${remote}: ${address}`) : [];
    }),
  );
  if (runConfig('--get-regexp', String.raw`^remote\..*\.(push)?url$`, `^${PREFIX}`).length === 0)
    for (const key of [HELPER_ALIAS, 'countersign.tokenFile', 'countersign.home']) replaceValues(key, []);
  return lines.length > 0 ? lines : ['No remote goes through Countersign.'];
}
