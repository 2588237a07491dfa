/** Opens the vault of a workspace directory, or returns the status that explains why it cannot. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { WorkspaceStatus } from '../../shared/ipc/workspace.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { createIdentity, DATABASE_FILE, type OpenVault, openVault } from '../custody/open-vault.ts';
import { createDamagedWorkspaceError } from '../keys/files.ts';
import { type Identity, IDENTITY_FILE, readIdentity } from '../keys/identity.ts';
import { isKeychainRefusal, type Keychain } from '../keys/keychain.ts';
import type { KeyringEnvironment } from '../keys/keyring.ts';
import type { MigrationProgressListener } from '../store/encrypt-database.ts';

export type ClosedStatus = Exclude<WorkspaceStatus, { status: 'ready' }>;

export interface OpenOptions {
  /** Its `keychain` is the operating system's. */
  readonly environment: KeyringEnvironment;
  /** The key file, once its passphrase has been given. */
  readonly keyFile: Keychain | null;
  readonly practice: boolean;
  /** If set, creates a missing workspace and stores its keys in this key store (`keychain` or `passphrase`). */
  readonly create?: Identity['key_store'];
  readonly onMigrationProgress?: MigrationProgressListener;
}

export async function openWorkspaceDirectory(options: OpenOptions): Promise<OpenVault | ClosedStatus> {
  const { home } = options.environment;
  const identity = readIdentity(home) ?? (await handleFirstRun(options));
  if ('status' in identity) return identity;
  if (options.practice && !identity.practice) throw createNotPracticeError(home);
  const environment = selectEnvironment(options, identity.key_store);
  return environment
    ? openVault(environment, identity, options.onMigrationProgress)
    : { status: 'passphrase' };
}

async function handleFirstRun(options: OpenOptions): Promise<Identity | ClosedStatus> {
  const { environment, practice, create } = options;
  if (existsSync(join(environment.home, DATABASE_FILE))) {
    throw createDamagedWorkspaceError(`The database is here, but ${IDENTITY_FILE} is missing.`);
  }
  const selectedEnvironment = create && selectEnvironment(options, create);
  if (!selectedEnvironment)
    return { status: 'first_run', keychain_problem: await probeKeychain(environment.keychain) };
  return createIdentity(selectedEnvironment, { practice, key_store: create }).catch((error: unknown) => {
    if (!isKeychainRefusal(error)) throw error;
    return { status: 'first_run', keychain_problem: error.message };
  });
}

function selectEnvironment(
  { environment, keyFile }: OpenOptions,
  keyStore: Identity['key_store'],
): KeyringEnvironment | null {
  return keyStore === 'keychain' ? environment : keyFile && { ...environment, keychain: keyFile };
}

/**
 * Returns the keychain's error message, or null. It reads an unused entry, which writes nothing and raises no prompt.
 */
export function probeKeychain(keychain: Keychain): Promise<string | null> {
  return keychain.get('probe').then(() => null, getErrorMessage);
}

export function createNotPracticeError(home: string): Refusal {
  return new Refusal(
    'not_practice',
    `${home} is a real workspace, so it cannot be used for practice. Leave out --practice, or name another directory with --home.`,
  );
}

export function toClosedStatus(error: unknown): ClosedStatus {
  if (isKeychainRefusal(error)) return { status: 'locked', message: error.message };
  if (error instanceof Refusal) {
    return { status: error.code === 'newer_database' ? 'newer' : 'damaged', message: error.message };
  }
  const subject =
    error instanceof Error && 'errcode' in error ? `The database, ${DATABASE_FILE},` : 'Its files';
  return { status: 'damaged', message: `${subject} could not be used (${getErrorMessage(error)}).` };
}
