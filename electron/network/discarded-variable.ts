import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

const REGISTRY_KEYS = [
  'HKCU\\Environment',
  'HKLM\\SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment',
];

async function queryRegistry(key: string): Promise<string> {
  return (await promisify(execFile)('reg', ['query', key], { windowsHide: true })).stdout;
}

/**
 * The value of `name` in the session that started the app. With its `nodeOptions` fuse off, Electron removes
 * NODE_EXTRA_CA_CERTS from the environment, and Chromium overwrites /proc/self/environ with the process title. On
 * macOS only the login shell has the value.
 */
export async function readDiscardedVariable(
  name: string,
  platform = process.platform,
  query = queryRegistry,
): Promise<string | undefined> {
  if (platform === 'linux') {
    const entries = (await readFile(`/proc/${process.ppid}/environ`, 'utf8')).split('\0');
    return entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  }
  if (platform !== 'win32') return undefined;
  const values = (await Promise.all(REGISTRY_KEYS.map((key) => query(key)))).join('\n');
  return new RegExp(`^ +${name} +REG_\\w+ +(.+)$`, 'im').exec(values)?.[1];
}
