import type { z } from 'zod';
import type { Json } from '../../shared/json.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import type { RecordSet } from '../providers/ports.ts';
import { deleteRecordRow, readRecordRow, readRecordRows, writeRecordRow } from '../store/custody-rows.ts';
import type { Database } from '../store/database.ts';
import { parseStoredJson } from '../store/stored-json.ts';
import type { LogWriter } from './log-writer.ts';
import type { RecordVersion, Seals } from './seals.ts';

export const RECORD_SAVED = 'record.saved';
export const RECORD_REMOVED = 'record.removed';

export interface StoredRecord extends RecordVersion {
  readonly text: string;
  /** Set at first use. */
  parsed?: { readonly schema: z.ZodType; readonly value: Json };
}

/** Every record in the table by its name, `KIND/ID`, as yet unchecked. */
export function readRecords(db: Database): Map<string, StoredRecord> {
  const rows = readRecordRows(db);
  return new Map(
    rows.map(({ position, name, value }) => [name, { position, text: value, digest: digestBytes(value) }]),
  );
}

export function getRecordKind(name: string): string {
  return name.slice(0, name.indexOf('/'));
}

function getRecordValue<T extends Json>(record: StoredRecord, kind: string, schema: z.ZodType<T>): T {
  if (record.parsed?.schema !== schema)
    record.parsed = { schema, value: parseStoredJson(schema, record.text, `A record of kind ${kind}`) };
  return record.parsed.value as T;
}

/**
 * The records that passed the start-up check. They are served from memory, so a later edit of the file has no effect.
 */
export class Records {
  readonly #db: Database;
  readonly #log: LogWriter;
  readonly #seals: Seals;
  readonly #onChange: (kind: string) => void;
  readonly #byKind = new Map<string, Map<string, StoredRecord>>();

  constructor(
    store: { db: Database; writer: LogWriter; seals: Seals },
    checked: ReadonlyMap<string, StoredRecord>,
    onChange: (kind: string) => void,
  ) {
    this.#db = store.db;
    this.#log = store.writer;
    this.#seals = store.seals;
    this.#onChange = onChange;
    for (const [name, record] of checked) this.#getRecordsByKind(getRecordKind(name)).set(name, record);
  }

  openRecordSet<T extends Json>(kind: string, schema: z.ZodType<T>): RecordSet<T> {
    if (kind.includes('/')) throw new Error(`kind must not contain a slash: ${kind}`);
    const records = this.#getRecordsByKind(kind);
    return {
      get(id) {
        const record = records.get(`${kind}/${id}`);
        return record && getRecordValue(record, kind, schema);
      },
      // A removal that was rolled back puts its record at the end of the map.
      all: () =>
        [...records.values()]
          .toSorted((a, b) => a.position - b.position)
          .map((record) => getRecordValue(record, kind, schema)),
      put: (id, value) => {
        const text = serialiseCanonicalJson(value);
        // A value that could not be read back is never written.
        parseStoredJson(schema, text, `A new record of kind ${kind}`);
        this.#putRecord(`${kind}/${id}`, text);
      },
      delete: (id) => this.#deleteRecord(`${kind}/${id}`),
    };
  }

  /** Reads the record from the database, bypassing the in-memory copy. */
  rereadRecord<T extends Json>(kind: string, id: string, schema: z.ZodType<T>): T | undefined {
    const position = this.#getRecordsByKind(kind).get(`${kind}/${id}`)?.position ?? -1;
    const row = readRecordRow(this.#db, position);
    return row?.value ? parseStoredJson(schema, row.value, `A record of kind ${kind}`) : undefined;
  }

  #putRecord(name: string, text: string): void {
    const before = this.#getRecordsByKind(getRecordKind(name)).get(name);
    if (before?.text === text) return;
    const after = { position: before?.position ?? this.#log.size, text, digest: digestBytes(text) };
    this.#db.transaction(() => {
      writeRecordRow(this.#db, { position: after.position, name, value: text });
      this.#replaceRecord(name, before, after);
    });
  }

  #deleteRecord(name: string): void {
    const before = this.#getRecordsByKind(getRecordKind(name)).get(name);
    if (!before) return;
    this.#db.transaction(() => {
      deleteRecordRow(this.#db, before.position);
      this.#replaceRecord(name, before, undefined);
    });
  }

  #replaceRecord(name: string, before: StoredRecord | undefined, after: StoredRecord | undefined): void {
    const records = this.#getRecordsByKind(getRecordKind(name));
    const computeTerm = (record?: StoredRecord): bigint =>
      record ? this.#seals.computeRecordTerm(name, record) : 0n;
    const cacheRecord = (record?: StoredRecord): unknown =>
      record ? records.set(name, record) : records.delete(name);
    const type = after ? RECORD_SAVED : RECORD_REMOVED;
    this.#log.appendEvent(type, name, { digest: after?.digest }, computeTerm(before) ^ computeTerm(after));
    cacheRecord(after);
    this.#db.onRollback(() => cacheRecord(before));
    this.#db.afterCommit(() => this.#onChange(getRecordKind(name)));
  }

  #getRecordsByKind(kind: string): Map<string, StoredRecord> {
    const records = this.#byKind.get(kind) ?? new Map<string, StoredRecord>();
    this.#byKind.set(kind, records);
    return records;
  }
}
