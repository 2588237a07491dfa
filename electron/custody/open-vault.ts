import { join } from 'node:path';
import { z } from 'zod';
import type { Json } from '../../shared/json.ts';
import { AccountStore } from '../accounts/account-store.ts';
import { deriveKey } from '../keys/cipher.ts';
import { prepareHome } from '../keys/files.ts';
import { type Identity, writeIdentity } from '../keys/identity.ts';
import type { Keyring, KeyringEnvironment } from '../keys/keyring.ts';
import { createKeyring, unlockKeyring } from '../keys/unlock.ts';
import type { Database } from '../store/database.ts';
import type { MigrationProgressListener } from '../store/encrypt-database.ts';
import { openDatabase } from '../store/migrate.ts';
import { listConnections, openConnection } from './connections.ts';
import { Custody } from './custody.ts';
import { EMPTY_HEAD, writeHead } from './head.ts';
import { getRevocationTime, getRetirementTime, createKeyChangeRecorder } from './key-changes.ts';
import { Records } from './records.ts';
import { resumeLog } from './resume-log.ts';
import { Seals } from './seals.ts';
import type { Vault } from './vault.ts';

const anyJsonSchema = z.custom<Json>();

export const DATABASE_FILE = 'countersign.db';

/** A vault with the operations that only the principal may call. */
export interface OpenVault extends Vault {
  readonly signer: Keyring;
  readonly custody: Custody;
  rotateKey(): Promise<void>;
  revokeKey(keyId: string): Promise<void>;
}

/** The identity is written last, so a first run that is interrupted is still a first run. */
export async function createIdentity(
  environment: KeyringEnvironment,
  kind: Pick<Identity, 'practice' | 'key_store'>,
): Promise<Identity> {
  prepareHome(environment.home);
  const { identity } = await createKeyring(environment, kind);
  await writeHead(environment.keychain, identity.workspace_id, EMPTY_HEAD);
  writeIdentity(environment.home, identity);
  return identity;
}

export async function openVault(
  environment: KeyringEnvironment,
  identity: Identity,
  onMigrationProgress?: MigrationProgressListener,
): Promise<OpenVault> {
  prepareHome(environment.home);
  const keyring = await unlockKeyring(environment, identity);
  const db = await openDatabase(join(environment.home, DATABASE_FILE), keyring.dataKey, onMigrationProgress);
  try {
    return await assembleVault(environment, keyring, db);
  } catch (error) {
    db.close();
    throw error;
  }
}

async function assembleVault(
  environment: KeyringEnvironment,
  keyring: Keyring,
  db: Database,
): Promise<OpenVault> {
  const { home, keychain, now } = environment;
  const listeners: ((kind: string) => void)[] = [];
  const notifyListeners = (kind: string): void => listeners.forEach((listener) => listener(kind));
  const seals = new Seals(keyring.dataKey);
  const { writer, head, verified: verifiedRecords } = await resumeLog(environment, keyring, db, seals);
  const onHoldChange = (): void => notifyListeners('hold');
  const custody = new Custody({ db, writer, seals, keyring, keychain, onHoldChange }, head);
  const records = new Records({ db, writer, seals }, verifiedRecords, notifyListeners);
  const recordKeyChange = createKeyChangeRecorder(db, writer);
  const connectionKey = deriveKey(keyring.dataKey, 'connections');
  const accounts = new AccountStore(
    {
      listConnections: (name) => listConnections(records, name),
      openConnection: (name, schema) => openConnection(db, records, connectionKey, name, schema),
    },
    now,
  );

  return {
    home,
    practice: keyring.identity.practice,
    db,
    signer: keyring,
    custody,
    accounts,
    now,
    openRecordSet: (kind: string, schema: z.ZodType<Json> = anyJsonSchema) =>
      records.openRecordSet(kind, schema),
    openConnection: (name: string, schema: z.ZodType<Json> = anyJsonSchema) =>
      openConnection(db, records, connectionKey, name, schema),
    onChange: (listener) => void listeners.push(listener),
    async rotateKey() {
      await keyring
        .rotateKey(recordKeyChange, () => getRetirementTime(db, now()))
        .finally(() => notifyListeners('key'));
    },
    revokeKey: (keyId) =>
      keyring
        .revokeKey(keyId, recordKeyChange, () => getRevocationTime(db, now()))
        .finally(() => notifyListeners('key')),
    async close() {
      listeners.length = 0;
      await accounts.tokens.waitForRefreshes();
      await custody.close();
      db.close();
    },
  };
}
