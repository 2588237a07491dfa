import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Keychain } from '../../keys/keychain.ts';

/** A keychain that outlives the process, for tests that kill one. It protects nothing. */
export function createFileKeychain(directory: string): Keychain {
  mkdirSync(directory, { recursive: true });
  const getEntryPath = (name: string) => join(directory, encodeURIComponent(name));
  return {
    get: async (name) => (existsSync(getEntryPath(name)) ? readFileSync(getEntryPath(name), 'utf8') : null),
    async set(name, value) {
      writeFileSync(`${getEntryPath(name)}.part`, value);
      renameSync(`${getEntryPath(name)}.part`, getEntryPath(name));
    },
  };
}
