/** Creates a keyring, unlocks it from the keychain, or imports it from a backup. */
import { randomBytes } from 'node:crypto';
import { base64 } from '@scure/base';
import { generateSeed } from '../../shared/crypto/keygen.ts';
import { generateWorkspaceId } from '../../shared/protocol/keys.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { KEY_BYTES } from './cipher.ts';
import { createDamagedWorkspaceError } from './files.ts';
import {
  getActiveKey,
  type Identity,
  IDENTITY_FILE,
  type UnsignedIdentity,
  writeIdentity,
} from './identity.ts';
import { createKeychainError } from './keychain.ts';
import { Keyring, type KeyringEnvironment, derivePublicKeyBase64, isSignedByKey } from './keyring.ts';
import { readKeyChange, readSecrets, type Secrets } from './secrets.ts';

/** The keys are in the keychain when this returns. The caller writes the identity, which makes the workspace. */
export async function createKeyring(
  environment: KeyringEnvironment,
  kind: Pick<Identity, 'practice' | 'key_store'>,
): Promise<Keyring> {
  const seed = base64.encode(generateSeed());
  const identity: UnsignedIdentity = {
    schema: 'countersign-workspace/v1',
    workspace_id: generateWorkspaceId(),
    ...kind,
    created_at: formatIsoTimestamp(environment.now()),
    first_public_key_base64: derivePublicKeyBase64(seed),
    key_changes: [],
  };
  const secrets = { data_key: base64.encode(randomBytes(KEY_BYTES)), seeds: [seed], key_changes: 0 };
  const keyring = new Keyring(environment, identity, secrets, seed);
  await keyring.storeSecrets();
  return keyring;
}

/** Never makes a key. It finishes a change of keys that a crash interrupted. */
export async function unlockKeyring(environment: KeyringEnvironment, onDisk: Identity): Promise<Keyring> {
  if (!isSignedByKey(onDisk, getActiveKey(onDisk))) throw createForgedIdentityError();
  const secrets = await readSecrets(environment.keychain, onDisk.workspace_id);
  if (!secrets) {
    throw createKeychainError(
      'The keychain did not give this workspace’s key. It may be locked, or be another keychain than the one that the workspace was made with.',
    );
  }
  const identity = await applyLaterKeyChanges(environment, onDisk, secrets);
  const keyring = new Keyring(environment, identity, secrets, findActiveSeed(identity, secrets));
  if (identity !== onDisk) writeIdentity(environment.home, keyring.identity);
  if (secrets.seeds.length > 1 || secrets.key_changes < identity.key_changes.length)
    await keyring.storeSecrets();
  return keyring;
}

/** Stores a backup's keys, unless the keychain has the same or later ones. Gives the identity to write. */
export async function adoptKeys(
  environment: KeyringEnvironment,
  identity: Identity,
  secrets: Secrets,
): Promise<Identity> {
  const keyring = new Keyring(
    environment,
    identity,
    { ...secrets, key_changes: 0 },
    findActiveSeed(identity, secrets),
  );
  const storedSecrets = await readSecrets(environment.keychain, identity.workspace_id);
  if (!storedSecrets || storedSecrets.key_changes < secrets.key_changes) await keyring.storeSecrets();
  return keyring.identity;
}

/** Adds the key changes that were made after this copy of the identity was written. */
async function applyLaterKeyChanges(
  environment: KeyringEnvironment,
  onDisk: Identity,
  secrets: Secrets,
): Promise<UnsignedIdentity> {
  let identity = onDisk;
  for (let index = onDisk.key_changes.length; index < secrets.key_changes; index += 1) {
    const change = await readKeyChange(environment.keychain, identity.workspace_id, index);
    if (!change || !isSignedByKey(change, getActiveKey(identity))) throw createForgedIdentityError();
    identity = { ...identity, key_changes: [...identity.key_changes, change] };
  }
  return identity;
}

function findActiveSeed(identity: UnsignedIdentity, secrets: Secrets): string {
  const expectedPublicKey = getActiveKey(identity).public_key_base64;
  const seed = secrets.seeds.find((each) => derivePublicKeyBase64(each) === expectedPublicKey);
  if (!seed) throw createForgedIdentityError();
  return seed;
}

function createForgedIdentityError(): Error {
  return createDamagedWorkspaceError(
    `${IDENTITY_FILE} is not signed by this workspace’s key, so it has been edited or replaced.`,
  );
}
