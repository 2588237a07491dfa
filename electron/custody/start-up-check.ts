/** Compares the store with the keychain's head. Unless something is wrong, its cost does not grow with the log. */
import { base64 } from '@scure/base';
import { computeRootAt } from '../../shared/custody/merkle.ts';
import type { IntegrityFinding } from '../../shared/ipc/workspace.ts';
import { findings } from './findings.ts';
import type { Head } from './head.ts';
import type { LogReader, LogRow } from './log-reader.ts';
import { walkLog } from './log-walk.ts';
import { getRecordKind, RECORD_REMOVED, RECORD_SAVED, type StoredRecord } from './records.ts';
import type { RecordVersion, Seals } from './seals.ts';

const RECENT_EVENTS = 128;

export interface CheckedRecords {
  readonly verified: ReadonlyMap<string, StoredRecord>;
  readonly sum: bigint;
  /** The names of the records that were added, changed or removed outside the app. */
  readonly dropped: readonly string[];
  readonly findings: readonly IntegrityFinding[];
}

/** Returns a finding unless the log that `head` describes is a prefix of `log`. */
export function checkHead(log: LogReader, head: Head | null): IntegrityFinding[] {
  if (!head) return [findings.createHeadMissing()];
  if (log.readSize() < head.size) return [findings.createRolledBack(log.readSize(), head.size)];
  return base64.encode(computeRootAt(log.readNode, head.size)) === head.root
    ? []
    : [findings.createDiverged()];
}

/** Verifies the last `RECENT_EVENTS` events before `head`, and any that a crash left after it. */
export function checkTail(log: LogReader, seals: Seals, head: Head): IntegrityFinding[] {
  const size = log.readSize();
  const from = Math.max(head.accepted.size, Math.min(head.size, size) - RECENT_EVENTS);
  for (const step of walkLog(log, seals, from, size))
    if (step.isCorrupt) return [findings.createEdited(step.seq)];
  return [];
}

export function checkRecords(
  log: LogReader,
  seals: Seals,
  stored: ReadonlyMap<string, StoredRecord>,
): CheckedRecords {
  const last = log.readRow(log.readSize() - 1);
  const sum = seals.computeRecordsSum(stored);
  const isValid = last ? seals.isAuthentic(last) && seals.coversRecords(last, sum) : stored.size === 0;
  if (isValid) return { verified: stored, sum, dropped: [], findings: [] };

  const { logged, trusted } = replayRecords(log, seals);
  const verified = new Map(
    [...stored].filter(([name, { position, digest }]) => {
      const version = trusted.get(name);
      return version?.position === position && version.digest === digest;
    }),
  );
  const dropped = [...new Set([...logged.keys(), ...stored.keys()])].filter((name) => !verified.has(name));
  // Only names from the log are shown, since the rest were written by whoever edited the file.
  const kinds = [...new Set(dropped.filter((name) => logged.has(name)).map(getRecordKind))];
  return {
    verified,
    sum: seals.computeRecordsSum(verified),
    dropped,
    findings: dropped.length > 0 ? [findings.createRecordsAltered(dropped.length, kinds)] : [],
  };
}

/** Replays the log. `logged` is every resulting record, and `trusted` those that no missing event can have replaced. */
function replayRecords(
  log: LogReader,
  seals: Seals,
): Record<'logged' | 'trusted', ReadonlyMap<string, RecordVersion>> {
  const logged = new Map<string, RecordVersion & { readonly seq: number }>();
  let last: LogRow | undefined;
  let lastCorruptSeq = -1;
  for (const step of walkLog(log, seals, 0, log.readSize())) {
    if (step.isCorrupt) {
      lastCorruptSeq = step.seq;
      continue;
    }
    const { type, subject, data, seq } = step.event;
    if (type === RECORD_REMOVED) logged.delete(subject);
    if (type === RECORD_SAVED) {
      logged.set(subject, {
        position: logged.get(subject)?.position ?? seq,
        digest: data['digest'] as string,
        seq,
      });
    }
    last = step.row;
  }
  if (last && seals.coversRecords(last, seals.computeRecordsSum(logged))) return { logged, trusted: logged };
  return { logged, trusted: new Map([...logged].filter(([, { seq }]) => seq > lastCorruptSeq)) };
}
