import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readIdentity } from '../../keys/identity.ts';
import type { Keychain } from '../../keys/keychain.ts';
import { MemoryKeychain } from '../../keys/testing/memory-keychain.ts';
import { createIdentity, type OpenVault, openVault } from '../open-vault.ts';

export { MemoryKeychain };

export interface TestVaultOptions {
  readonly home?: string;
  readonly now?: () => number;
  readonly keychain?: Keychain;
  readonly practice?: boolean;
}

export type TestVault = OpenVault & { readonly keychain: Keychain };

/** The default keychain, shared by all test vaults in this process. */
const processKeychain = new MemoryKeychain();
let tempRoot: string | undefined;

/** Creates a directory that is removed when the process exits. */
export function createTemporaryHome(): string {
  if (!tempRoot) {
    const directory = (tempRoot = mkdtempSync(join(tmpdir(), 'countersign-')));
    const removeDirectory = () => rmSync(directory, { recursive: true, force: true });
    process.once('exit', removeDirectory);
    // This is how vitest ends its workers.
    process.once('SIGTERM', () => (removeDirectory(), process.kill(process.pid, 'SIGTERM')));
  }
  return mkdtempSync(join(tempRoot, 'home-'));
}

/** A real vault on a memory keychain. Opening the same home again resumes it. */
export async function openTestVault(options: TestVaultOptions = {}): Promise<TestVault> {
  const {
    home = createTemporaryHome(),
    now = Date.now,
    keychain = processKeychain,
    practice = false,
  } = options;
  const environment = { home, now, keychain };
  const identity =
    readIdentity(home) ?? (await createIdentity(environment, { practice, key_store: 'keychain' }));
  return { ...(await openVault(environment, identity)), keychain };
}
