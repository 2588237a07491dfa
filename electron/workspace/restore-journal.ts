/**
 * Makes a restore atomic. The new workspace is built in a temporary directory with a journal, and renaming that
 * directory is the commit. Each later step can be repeated, and the next start completes them after a kill:
 *
 *     restore-committed/    the old files are being moved to `replaced-DATE-ID/`
 *     restore-installing/   the new files are being moved in; then the keychain gets the hold, and the log its event
 */
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import * as z from 'zod';
import { timeSchema } from '../../shared/protocol/objects.ts';
import { findings, mergeFindings } from '../custody/findings.ts';
import { headSchema, readHead, writeHead } from '../custody/head.ts';
import { DATABASE_FILE, type OpenVault } from '../custody/open-vault.ts';
import { OWNER_ONLY, readWorkspaceFile } from '../keys/files.ts';
import { IDENTITY_FILE, identitySchema } from '../keys/identity.ts';
import { KEY_FILE } from '../keys/key-file.ts';
import type { Keychain } from '../keys/keychain.ts';

export const RESTORED = 'workspace.restored';

const COMMITTED_DIRECTORY = 'restore-committed';
const INSTALLING_DIRECTORY = 'restore-installing';
const JOURNAL_FILE = 'journal.json';
const INSTALLED_FILES = [KEY_FILE, DATABASE_FILE, IDENTITY_FILE];
const REPLACED_FILES = [...INSTALLED_FILES, `${DATABASE_FILE}-wal`, `${DATABASE_FILE}-shm`];

const journalSchema = z.strictObject({
  workspace_id: identitySchema.shape.workspace_id,
  key_store: identitySchema.shape.key_store,
  replaced_directory: z.string().regex(/^replaced-[\w-]+$/),
  backed_up_at: timeSchema,
  /** The number of key changes in the backup. */
  key_changes: z.int().min(0),
  /** The head in the backup. */
  head: headSchema,
  notes: z.array(z.string()),
});
export type RestoreJournal = z.infer<typeof journalSchema>;

function readJournal(home: string, directory: string): RestoreJournal | null {
  const name = join(directory, JOURNAL_FILE);
  return existsSync(join(home, name)) ? readWorkspaceFile(home, name, journalSchema) : null;
}

function moveFiles(names: readonly string[], sourceDirectory: string, targetDirectory: string): void {
  for (const name of names.filter((each) => existsSync(join(sourceDirectory, each)))) {
    mkdirSync(targetDirectory, { recursive: true });
    renameSync(join(sourceDirectory, name), join(targetDirectory, name));
  }
}

function removeJournal(home: string): void {
  rmSync(join(home, INSTALLING_DIRECTORY), { recursive: true, force: true });
}

/** From here on, `home` opens as the workspace in `stagingDirectory`. */
export function commitRestore(home: string, stagingDirectory: string, journal: RestoreJournal): void {
  installRestoredFiles(home);
  writeFileSync(join(stagingDirectory, JOURNAL_FILE), JSON.stringify(journal), OWNER_ONLY);
  renameSync(stagingDirectory, join(home, COMMITTED_DIRECTORY));
  installRestoredFiles(home);
}

function installRestoredFiles(home: string): void {
  const committed = readJournal(home, COMMITTED_DIRECTORY);
  if (committed) {
    moveFiles(REPLACED_FILES, home, join(home, committed.replaced_directory));
    removeJournal(home);
    renameSync(join(home, COMMITTED_DIRECTORY), join(home, INSTALLING_DIRECTORY));
  }
  moveFiles(INSTALLED_FILES, join(home, INSTALLING_DIRECTORY), home);
}

/** Grants that were used after the backup are unused in it, so it opens on hold. */
export async function writeRestoredHead(keychain: Keychain, journal: RestoreJournal): Promise<void> {
  const { workspace_id, backed_up_at, notes, head } = journal;
  // If the keychain has a later head, it is kept, so that the hold can report how many events were lost.
  const { size, root } = (await readHead(keychain, workspace_id)) ?? head;
  const found = mergeFindings([findings.createRestored(backed_up_at, notes)], head.findings);
  await writeHead(keychain, workspace_id, { size, root, findings: found, accepted: head.accepted });
}

/** Call it before the workspace in `home` is opened. It does nothing unless a restore was committed. */
export async function resumeRestore(home: string, systemKeychain: Keychain): Promise<void> {
  installRestoredFiles(home);
  const journal = readJournal(home, INSTALLING_DIRECTORY);
  // A key file got its head before the commit.
  if (journal?.key_store === 'keychain') await writeRestoredHead(systemKeychain, journal);
}

/** Call it once `vault` is open. */
export function completeRestore({ home, custody }: OpenVault): void {
  const journal = readJournal(home, INSTALLING_DIRECTORY);
  if (!journal) return;
  const { workspace_id, backed_up_at, key_changes } = journal;
  custody.appendEvent(RESTORED, workspace_id, { backed_up_at, key_changes });
  removeJournal(home);
}
