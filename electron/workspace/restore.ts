import { dirname, join } from 'node:path';
import { generateRandomHex } from '../../shared/protocol/ids.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { prepareHome } from '../keys/files.ts';
import { writeIdentity } from '../keys/identity.ts';
import { createKeyFile, type KeyFile, unlockKeyFile } from '../keys/key-file.ts';
import { adoptKeys } from '../keys/unlock.ts';
import { Database, releaseClosedDatabases } from '../store/database.ts';
import { readSupportedVersion } from '../store/migrate.ts';
import { openBackupFile } from './backup-file.ts';
import { withTempDirectory } from './backup.ts';
import { commitRestore, type RestoreJournal, writeRestoredHead } from './restore-journal.ts';
import { type RestoreEnvironment, planKeys } from './restore-keys.ts';

export interface RestoreRequest {
  readonly path: string;
  /** It also protects the key file, where there has to be one. */
  readonly passphrase: string;
  readonly practice: boolean;
  /** Closes the workspace that is about to be replaced. */
  readonly closeWorkspace: () => Promise<void>;
}

/**
 * Restores a backup into `environment.home`, and returns its key file or null. Nothing changes until the whole backup
 * is verified, and the existing files are moved to a `replaced-*` directory.
 */
export function restoreBackup(
  environment: RestoreEnvironment,
  request: RestoreRequest,
): Promise<KeyFile | null> {
  const { home } = environment;
  prepareHome(home);
  return withTempDirectory(home, 'The backup could not be restored', async (databasePath) => {
    const opened = await openBackupFile(request.path, request.passphrase);
    if (request.practice !== opened.contents.identity.practice) {
      const [backupKind, targetKind] = request.practice ? ['real', 'practice'] : ['practice', 'real'];
      throw new Refusal(
        'not_practice',
        `A ${backupKind} workspace cannot be restored into a ${targetKind} workspace.`,
      );
    }
    await opened.extractDatabase(databasePath);
    checkDatabaseVersion(databasePath);
    const plan = await planKeys(environment, opened.contents);

    await request.closeWorkspace();
    await releaseClosedDatabases();
    const stagingDirectory = dirname(databasePath);
    const journal: RestoreJournal = {
      workspace_id: plan.identity.workspace_id,
      key_store: plan.identity.key_store,
      replaced_directory: `replaced-${formatIsoTimestamp(environment.now()).slice(0, 10)}-${generateRandomHex(3)}`,
      backed_up_at: opened.contents.created_at,
      key_changes: opened.contents.identity.key_changes.length,
      head: opened.contents.head,
      notes: [...plan.notes],
    };
    const keyFile =
      journal.key_store === 'passphrase' ? await createKeyFile(stagingDirectory, request.passphrase) : null;
    const keychain = keyFile ?? environment.keychain;
    writeIdentity(
      stagingDirectory,
      await adoptKeys({ ...environment, keychain }, plan.identity, plan.secrets),
    );
    if (keyFile) await writeRestoredHead(keyFile, journal);
    commitRestore(home, stagingDirectory, journal);
    // Otherwise the old passphrase would still decrypt the keys that are in use.
    if (plan.carried)
      await environment.keyFile?.copyTo(join(home, journal.replaced_directory), request.passphrase);
    return keyFile && unlockKeyFile(home, request.passphrase);
  });
}

function checkDatabaseVersion(path: string): void {
  const db = new Database(path, { readOnly: true });
  try {
    readSupportedVersion(db);
  } finally {
    db.close();
  }
}
