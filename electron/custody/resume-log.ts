import type { IntegrityFinding } from '../../shared/ipc/workspace.ts';
import { computeKeyFingerprint } from '../../shared/protocol/keys.ts';
import { getActiveKey } from '../keys/identity.ts';
import type { Keyring, KeyringEnvironment } from '../keys/keyring.ts';
import { deleteOtherRecordRows } from '../store/custody-rows.ts';
import type { Database } from '../store/database.ts';
import { mergeFindings } from './findings.ts';
import { EMPTY_HEAD, type Head, readHead, writeHead } from './head.ts';
import { LogReader } from './log-reader.ts';
import { LogWriter } from './log-writer.ts';
import { readRecords, RECORD_REMOVED } from './records.ts';
import type { Seals } from './seals.ts';
import { type CheckedRecords, checkHead, checkRecords, checkTail } from './start-up-check.ts';

interface StoreCheckResult {
  readonly head: Head;
  readonly found: readonly IntegrityFinding[];
  readonly records: CheckedRecords;
}

/** Checks the store against the keychain's head, records the findings, and opens a writer at the end of the log. */
export async function resumeLog(
  { keychain, now }: KeyringEnvironment,
  { workspace_id, identity }: Keyring,
  db: Database,
  seals: Seals,
): Promise<{ writer: LogWriter; head: Head; verified: CheckedRecords['verified'] }> {
  const keychainHead = await readHead(keychain, workspace_id);
  // In one transaction, so that the log that is continued is the log that was checked.
  const { head, found, records, writer } = db.transaction(() => {
    const checked = checkStore(db, seals, keychainHead);
    return { ...checked, writer: new LogWriter(db, seals, now, checked.records.sum) };
  });
  // The hold is persisted in the keychain before any altered record is deleted.
  if (found.length > 0) await writeHead(keychain, workspace_id, head);

  if (writer.size === 0) {
    const key = getActiveKey(identity);
    writer.appendEvent('key.created', key.key_id, {
      fingerprint: computeKeyFingerprint(key.public_key_base64),
    });
  }
  if (found.length > 0) {
    db.transaction(() => {
      dropAlteredRecords(db, writer, records);
      writer.appendEvent('custody.held', workspace_id, {
        causes: found.map(({ cause }) => cause),
        remembered_root: keychainHead?.root,
        remembered_size: keychainHead?.size,
      });
    });
  }
  return { writer, head, verified: records.verified };
}

function checkStore(db: Database, seals: Seals, keychainHead: Head | null): StoreCheckResult {
  const log = new LogReader(db);
  const headFindings = checkHead(log, keychainHead);
  const knownHead = keychainHead ?? EMPTY_HEAD;
  // An acknowledgement does not apply to a log that has diverged from the acknowledged one.
  const head = headFindings.length > 0 ? { ...knownHead, accepted: EMPTY_HEAD.accepted } : knownHead;
  const records = checkRecords(log, seals, readRecords(db));
  const found = [...headFindings, ...checkTail(log, seals, head), ...records.findings];
  return { head: { ...head, findings: mergeFindings(head.findings, found) }, found, records };
}

function dropAlteredRecords(db: Database, writer: LogWriter, { verified, dropped }: CheckedRecords): void {
  deleteOtherRecordRows(
    db,
    [...verified.values()].map(({ position }) => position),
  );
  for (const name of dropped) writer.appendEvent(RECORD_REMOVED, name, { reason: 'altered' });
}
