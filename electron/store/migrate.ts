import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { Database } from './database.ts';
import type { MigrationProgressListener } from './encrypt-database.ts';
import { SCHEMA_SQL, SCHEMA_VERSION } from './schema.ts';
import { StorageCipher } from './storage-cipher.ts';

const FIRST_ENCRYPTED_VERSION = 6;

const MIGRATION_6_TO_7_SQL = `
CREATE TABLE unsettled_records (seq INTEGER PRIMARY KEY, record ANY NOT NULL) STRICT;
INSERT INTO unsettled_records SELECT seq, record FROM actions
  WHERE status IN ('awaiting_approval', 'approved', 'queued', 'working', 'outcome_unknown');
DROP INDEX actions_unsettled;
UPDATE actions SET record = 0 WHERE seq IN (SELECT seq FROM unsettled_records);
PRAGMA user_version = 7;
`;

/** Returns the schema version. Throws `newer_database` if it is above `SCHEMA_VERSION`. */
export function readSupportedVersion(db: Database): number {
  const version = db.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  if (version > SCHEMA_VERSION) {
    throw new Refusal(
      'newer_database',
      `This workspace was last used by a newer Countersign (format ${version}; this one reads up to ${SCHEMA_VERSION}). Update Countersign to open it.`,
    );
  }
  return version;
}

/** Migrates `db` from the earlier `version`. Returns the connection to use from then on, which may be a new one. */
export async function migrateDatabase(
  db: Database,
  version: number,
  onProgress: MigrationProgressListener = () => {},
): Promise<Database> {
  if (version >= FIRST_ENCRYPTED_VERSION) {
    db.transaction(() => db.exec(MIGRATION_6_TO_7_SQL));
    return db;
  }
  const { encryptDatabase } = await import('./encrypt-database.ts');
  await encryptDatabase(db, onProgress);
  return new Database(db.path, { cipher: db.cipher });
}

/** Opens the database at `path` in the present format, which it creates or migrates to if need be. */
export async function openDatabase(
  path: string,
  dataKey: Uint8Array,
  onProgress?: MigrationProgressListener,
): Promise<Database> {
  const db = new Database(path, { cipher: new StorageCipher(dataKey) });
  try {
    const version = readSupportedVersion(db);
    if (version === 0) db.transaction(() => db.exec(SCHEMA_SQL));
    if (version === 0 || version === SCHEMA_VERSION) return db;
    return await migrateDatabase(db, version, onProgress).catch((error: unknown) => {
      const change = version < FIRST_ENCRYPTED_VERSION ? 'encrypted' : 'upgraded';
      throw new Refusal(
        'migration_failed',
        `The database could not be ${change} (${getErrorMessage(error)}). Nothing has been lost. This needs free disk space of up to the database’s own size.`,
      );
    });
  } catch (error) {
    db.close();
    throw error;
  }
}
