/** Which keys a restored workspace gets and where they go, so that a restore loses none that this machine has. */
import { realpathSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { type Identity, type KeyChange, readIdentity } from '../keys/identity.ts';
import type { KeyFile } from '../keys/key-file.ts';
import { type Keychain, writeVerifiedEntry } from '../keys/keychain.ts';
import type { Keyring, KeyringEnvironment } from '../keys/keyring.ts';
import { readHome, readKeyChange, readSecrets, type Secrets } from '../keys/secrets.ts';
import type { BackupContents } from './backup-file.ts';
import { probeKeychain } from './open-directory.ts';

type Changes = readonly (KeyChange | null)[];

export interface KeyPlan {
  /** Its `key_store` says where the keys go. */
  readonly identity: Identity;
  readonly secrets: Secrets;
  /** Whether the keys come from the open workspace instead of the backup. */
  readonly carried: boolean;
  /** What the principal must be told. */
  readonly notes: readonly string[];
}

export interface RestoreEnvironment extends KeyringEnvironment {
  /** The keys of the workspace that is open, if one is. */
  readonly open: Keyring | null;
  /** Its key file, if it has one. */
  readonly keyFile: KeyFile | null;
  /** Whether the keychain failed the last attempt to create a workspace. */
  readonly refused: boolean;
}

const KEY_FILE_NOTE_PREFIX = 'Its keys are in a file, under the backup’s passphrase, because';
const OTHER_DIRECTORY_NOTE = `${KEY_FILE_NOTE_PREFIX} the keychain serves the copy in another folder.`;
const FORKED_KEYS_NOTE = `${KEY_FILE_NOTE_PREFIX} the keychain has other ones for it.`;
const LOST_CHANGE_NOTE =
  'It also lacks a change of keys that was made on this machine. If you revoked a key, revoke it again before you resume.';

export async function planKeys(environment: RestoreEnvironment, backup: BackupContents): Promise<KeyPlan> {
  const { open, keychain } = environment;
  const { workspace_id } = backup.identity;
  const carried =
    open?.workspace_id === workspace_id && hasPrefix(open.identity.key_changes, backup.identity.key_changes);
  const { identity, secrets } = carried ? { identity: open.identity, secrets: open.getSecrets() } : backup;
  const changes = identity.key_changes;

  const currentIdentity = tryReadIdentity(environment.home);
  const usable = !environment.refused && (await isKeychainUsable(keychain, currentIdentity));
  const keychainChanges = usable ? await readKeyChanges(keychain, workspace_id) : null;
  const conflict = keychainChanges && (await findKeychainConflict(environment, identity, keychainChanges));
  const toKeychain = usable && !conflict;

  const result =
    toKeychain && keychainChanges && keychainChanges.length > changes.length ? keychainChanges : changes;
  const known = [
    keychainChanges ?? [],
    currentIdentity?.workspace_id === workspace_id ? currentIdentity.key_changes : [],
  ];
  const lost = known.some((history) => !hasPrefix(result, history));
  return {
    identity: { ...identity, key_store: toKeychain ? 'keychain' : 'passphrase' },
    secrets,
    carried,
    notes: [...(lost ? [LOST_CHANGE_NOTE] : []), ...(conflict ? [conflict] : [])],
  };
}

function hasPrefix(later: Changes, earlier: Changes): boolean {
  return isDeepStrictEqual(later.slice(0, earlier.length), earlier);
}

/** The keychain has one set of keys and one head for a workspace, and another copy may depend on them. */
async function findKeychainConflict(
  { home, keychain }: RestoreEnvironment,
  { workspace_id, key_changes: changes }: Identity,
  keychainChanges: Changes,
): Promise<string | null> {
  const recordedHome = (await readHome(keychain, workspace_id)) ?? home;
  const recordedIdentity = tryReadIdentity(recordedHome);
  const inUse = recordedIdentity?.workspace_id === workspace_id && recordedIdentity.key_store === 'keychain';
  if (inUse && realpathSync(recordedHome) !== realpathSync(home)) return OTHER_DIRECTORY_NOTE;
  return hasPrefix(changes, keychainChanges) || hasPrefix(keychainChanges, changes) ? null : FORKED_KEYS_NOTE;
}

function tryReadIdentity(home: string): Identity | null {
  try {
    return readIdentity(home);
  } catch {
    return null;
  }
}

/** A keychain that reads but refuses writes may be the very reason for a key file. */
async function isKeychainUsable(keychain: Keychain, currentIdentity: Identity | null): Promise<boolean> {
  if (currentIdentity?.key_store !== 'passphrase') return (await probeKeychain(keychain)) === null;
  const [written] = await Promise.allSettled([writeVerifiedEntry(keychain, 'probe', 'Holds nothing')]);
  return written.status === 'fulfilled';
}

/** Null where the keychain has no keys of this workspace. */
async function readKeyChanges(keychain: Keychain, workspaceId: string): Promise<Changes | null> {
  const secrets = await readSecrets(keychain, workspaceId);
  if (!secrets) return null;
  return Promise.all(
    Array.from({ length: secrets.key_changes }, (_, index) => readKeyChange(keychain, workspaceId, index)),
  );
}
