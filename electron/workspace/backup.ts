import { mkdirSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { BackupStatus } from '../../shared/ipc/workspace.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { parseLogEvent, LogReader } from '../custody/log-reader.ts';
import { DATABASE_FILE, type OpenVault } from '../custody/open-vault.ts';
import { checkOutsideWorkspace } from '../keys/files.ts';
import { copyDatabase } from '../store/copy-database.ts';
import { writeBackupFile } from './backup-file.ts';
import { RESTORED } from './restore-journal.ts';
import { withPartialFile } from '../../client/export/partial-files.ts';
import { TEMP_DIRECTORY_NAME } from './temporary-files.ts';

const BACKED_UP = 'workspace.backed_up';

/** The workspace stays usable during the backup. An existing file at `path` is replaced only by a complete one. */
export async function backUpWorkspace(vault: OpenVault, path: string, passphrase: string): Promise<void> {
  const { home, signer, custody } = vault;
  const { identity } = await withTempDirectory(home, 'The backup could not be made', async (copyPath) => {
    checkOutsideWorkspace(home, path);
    const head = custody.getHead();
    await copyDatabase(vault.db.path, copyPath);
    const contents = {
      created_at: formatIsoTimestamp(vault.now()),
      identity: signer.identity,
      secrets: signer.getSecrets(),
      head,
    };
    await withPartialFile(home, path, async (partialPath) => {
      await writeBackupFile(partialPath, passphrase, contents, copyPath);
      await rename(partialPath, path);
    });
    return contents;
  });
  custody.appendEvent(BACKED_UP, signer.workspace_id, { key_changes: identity.key_changes.length });
}

/** The latest backup that this workspace made or was restored from, or null if there is none. */
export function getBackupStatus({ db, signer }: OpenVault): BackupStatus | null {
  const events = new LogReader(db).readSubjectRows(signer.workspace_id).map(parseLogEvent);
  const event = events.findLast(({ type }) => type === BACKED_UP || type === RESTORED);
  if (!event) return null;
  const { backed_up_at, key_changes } = event.data;
  return {
    created_at: typeof backed_up_at === 'string' ? backed_up_at : event.at,
    restored: event.type === RESTORED,
    // Events of earlier releases have no `key_changes`.
    keys_changed:
      key_changes === undefined
        ? signer.identity.key_changes.some(({ signature }) => signature.signed_at > event.at)
        : key_changes !== signer.identity.key_changes.length,
  };
}

export async function withTempDirectory<T>(
  home: string,
  failureMessage: string,
  work: (databasePath: string) => Promise<T>,
): Promise<T> {
  const tempDirectory = join(home, TEMP_DIRECTORY_NAME);
  const removeTempDirectory = (): Promise<void> => rm(tempDirectory, { recursive: true, force: true });
  try {
    await removeTempDirectory();
    mkdirSync(tempDirectory);
    return await work(join(tempDirectory, DATABASE_FILE));
  } catch (error) {
    throw error instanceof Refusal
      ? error
      : new Refusal('backup_failed', `${failureMessage} (${getErrorMessage(error)}).`);
  } finally {
    await removeTempDirectory();
  }
}
