import { computeKeyFingerprint } from '../../shared/protocol/keys.ts';
import { timeSchema } from '../../shared/protocol/objects.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import type { RecordChange } from '../keys/keyring.ts';
import { readLatestEventTime } from '../store/custody-rows.ts';
import type { Database } from '../store/database.ts';
import type { LogWriter } from './log-writer.ts';

export function createKeyChangeRecorder(db: Database, writer: LogWriter): RecordChange {
  return (change, applyChange) =>
    db.transaction(() => {
      if (change.schema === 'countersign-key-revocation/v1')
        writer.appendEvent('key.revoked', change.key_id, {});
      else
        writer.appendEvent('key.rotated', change.key_id, {
          fingerprint: computeKeyFingerprint(change.public_key_base64),
        });
      applyChange();
    });
}

/**
 * Scans the whole log, since the clock may have been ahead at any event. Returns null if the stored time is invalid.
 */
function readLatestTimestamp(db: Database): string | null {
  return new Date(readLatestEventTime(db) ?? NaN).toJSON();
}

/** Returns `now`, or 1 ms after the latest event if that is later, so that signatures already in the log stay valid. */
export function getRevocationTime(db: Database, now: number): string {
  const later = new Date(Math.max(now, Date.parse(readLatestTimestamp(db) ?? '') + 1)).toJSON();
  return timeSchema.validate(later) ? later : formatIsoTimestamp(now);
}

/** A receipt that is dated after its key retired does not verify, so a key retires no earlier than any event. */
export function getRetirementTime(db: Database, now: number): string {
  const latest = readLatestTimestamp(db);
  return timeSchema.validate(latest) && latest > formatIsoTimestamp(now) ? latest : formatIsoTimestamp(now);
}
