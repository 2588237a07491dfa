import type { CustodyVerdict } from '../../shared/ipc/evidence.ts';
import { LogReader } from '../custody/log-reader.ts';
import type { Vault } from '../custody/vault.ts';
import { readEvents, readRecord } from './stored-action.ts';

/** Checks the stored action `id` against its events in the custody log. */
export function getCustodyVerdict({ db, custody }: Vault, id: string): CustodyVerdict {
  const log = new LogReader(db);
  const events = readEvents(log.readSubjectRows(id));
  if (!custody.isIntact(id)) {
    return { ok: false, events, message: 'Its events are missing from the custody log, or were changed.' };
  }
  if (!readRecord(db, id, events)) {
    return { ok: false, events, message: 'The stored action is not the one that the custody log recorded.' };
  }
  const message = `Every step is in the custody log, under its head of ${log.readSize()} events.`;
  return { ok: true, events, message };
}
