/** The rows of the custody log and of records, to and from their encrypted form. */
import { formatIsoTimestamp } from '../../shared/time.ts';
import type { Database } from './database.ts';
import { packEvent, unpackEvent } from './event-packing.ts';

const PAGE_ROWS = 512;

export interface LogRow {
  readonly seq: number;
  readonly subject: string;
  /** A `CustodyEvent` as canonical JSON. Empty if the row cannot be decrypted. */
  readonly event: string;
  readonly nodes: Uint8Array;
  readonly seal: Uint8Array;
  readonly records_seal: Uint8Array;
}

interface StoredLogRow extends Omit<LogRow, 'subject' | 'event'> {
  readonly subject: Uint8Array;
  readonly at: number | null;
  readonly opens_action: number;
  readonly event: unknown;
}

/** The columns in the clear are authenticated as the event's context. */
function getEventContext(row: Pick<StoredLogRow, 'seq' | 'subject' | 'at' | 'opens_action'>): string {
  return `event ${row.seq} ${row.at} ${row.opens_action} ${Buffer.from(row.subject).toString('hex')}`;
}

/** How an event of this time begins. */
function getEventPrefix(atMs: number | null): string {
  return `{"at":"${formatIsoTimestamp(atMs ?? 0)}`;
}

const SUBJECT_MEMBER = /,"subject":("(?:[^"\\]|\\.)*"),"type":"[^"]*"\}$/;

function decryptLogRow({ cipher }: Database, row: StoredLogRow): LogRow {
  const { seq, seal, records_seal } = row;
  const packed = cipher.decrypt(getEventContext(row), row.event);
  const event = packed ? unpackEvent(packed, getEventPrefix(row.at)) : '';
  const named = JSON.parse(SUBJECT_MEMBER.exec(event)?.[1] ?? '""') as string;
  // An event that is filed under another subject must fail its seal.
  const subject = cipher.computeBlindIndex('subject', named).equals(row.subject) ? named : '';
  return { seq, subject, event, nodes: cipher.transformHashes('decrypt', row.nodes), seal, records_seal };
}

/** `atMs` is the event's time, and `opensAction` whether it is the first event of an action. */
export function insertLogRow(db: Database, row: LogRow, atMs: number | null, opensAction: boolean): void {
  const { cipher } = db;
  const { seq } = row;
  const subject = cipher.computeBlindIndex('subject', row.subject);
  const opens_action = Number(opensAction);
  db.run(
    'INSERT INTO custody_events VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
    seq,
    subject,
    atMs,
    opens_action,
    cipher.encrypt(
      getEventContext({ seq, subject, at: atMs, opens_action }),
      packEvent(row.event, getEventPrefix(atMs)),
      'none',
    ),
    cipher.transformHashes('encrypt', row.nodes),
    row.seal,
    row.records_seal,
  );
}

export function readLogSize(db: Database): number {
  return (db.get<{ last: number | null }>('SELECT max(seq) AS last FROM custody_events')?.last ?? -1) + 1;
}

/**
 * From `from` up to but not including `to`. No statement stays open between rows. `isSkipped` is called just before
 * each row would be decrypted.
 */
export function* iterateLogRows(
  db: Database,
  from: number,
  to: number,
  isSkipped?: (seq: number) => boolean,
): Generator<LogRow> {
  const sql = `SELECT * FROM custody_events WHERE seq >= ? AND seq < ? ORDER BY seq LIMIT ${PAGE_ROWS}`;
  for (let next = from; next < to;) {
    const page = db.all<StoredLogRow>(sql, next, to);
    for (const row of page) if (!isSkipped?.(row.seq)) yield decryptLogRow(db, row);
    next = (page.at(-1)?.seq ?? to) + 1;
  }
}

/** Oldest first. */
export function readSubjectRows(db: Database, subject: string): LogRow[] {
  const sql = 'SELECT * FROM custody_events WHERE subject = ? ORDER BY seq';
  const rows = db.all<StoredLogRow>(sql, db.cipher.computeBlindIndex('subject', subject));
  return rows.map((row) => decryptLogRow(db, row));
}

export function readLogNodes(db: Database, seq: number): Uint8Array | undefined {
  const row = db.get<{ nodes: Uint8Array | null }>('SELECT nodes FROM custody_events WHERE seq = ?', seq);
  return row?.nodes ? db.cipher.transformHashes('decrypt', row.nodes) : undefined;
}

/** The latest time of any event, in milliseconds. It reads the whole log, and is not authenticated. */
export function readLatestEventTime(db: Database): number | null {
  return db.get<{ at: number | null }>('SELECT max(at) AS at FROM custody_events')?.at ?? null;
}

export interface RangeSummary {
  /** The first event at or after `sinceMs`, and the last before `untilMs`. */
  readonly first: number | null;
  readonly last: number | null;
  /** How many actions were opened between the two times. */
  readonly count: number;
}

/** Looks at the events from `seqs.from` up to but not including `seqs.to`. */
export function summariseTimeRange(
  db: Database,
  times: { readonly sinceMs: number; readonly untilMs: number },
  seqs: { readonly from: number; readonly to: number },
): RangeSummary {
  const sql = `SELECT min(seq) FILTER (WHERE at >= ?1) AS first, max(seq) FILTER (WHERE at < ?2) AS last,
    count(*) FILTER (WHERE at >= ?1 AND at < ?2 AND opens_action) AS count
    FROM custody_events WHERE seq >= ?3 AND seq < ?4`;
  return db.get<RangeSummary>(sql, times.sinceMs, times.untilMs, seqs.from, seqs.to) as RangeSummary;
}

export interface RecordRow {
  readonly position: number;
  /** `KIND/ID`. */
  readonly name: string;
  /** Canonical JSON. */
  readonly value: string;
}

/** A row that cannot be decrypted gets a name that no event has, so the start-up check drops it. */
function decryptRecordRow(
  db: Database,
  { position, value }: { position: number; value: unknown },
): RecordRow {
  const text = db.cipher.decryptText(`record ${position}`, value);
  if (text === null) return { position, name: `damaged/${position}`, value: '' };
  const nameEnd = text.indexOf('\n');
  return { position, name: JSON.parse(text.slice(0, nameEnd)) as string, value: text.slice(nameEnd + 1) };
}

export function readRecordRows(db: Database): RecordRow[] {
  return db.all<RecordRow>('SELECT * FROM records').map((row) => decryptRecordRow(db, row));
}

export function readRecordRow(db: Database, position: number): RecordRow | undefined {
  const row = db.get<RecordRow>('SELECT * FROM records WHERE position = ?', position);
  return row && decryptRecordRow(db, row);
}

export function writeRecordRow(db: Database, { position, name, value }: RecordRow): void {
  const encrypted = db.cipher.encrypt(`record ${position}`, `${JSON.stringify(name)}\n${value}`);
  db.run('REPLACE INTO records VALUES (?, ?)', position, encrypted);
}

export function deleteRecordRow(db: Database, position: number): void {
  db.run('DELETE FROM records WHERE position = ?', position);
}

export function deleteOtherRecordRows(db: Database, retainedPositions: readonly number[]): void {
  const sql = 'DELETE FROM records WHERE position NOT IN (SELECT value FROM json_each(?))';
  db.run(sql, JSON.stringify(retainedPositions));
}
