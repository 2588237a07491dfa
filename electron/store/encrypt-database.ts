/**
 * Migrates a database of version 4 or 5, which is in the clear, by encrypting it into a new file that then
 * replaces it. Until that one rename the old file is only read, so a kill at any point loses nothing, and no
 * page of it survives in the new one. Values and seals are copied as they are, so earlier tampering still shows.
 */
import { closeSync, fsyncSync, openSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { opensAction } from '../../shared/export/format.ts';
import { insertActionRow, type ActionColumns } from './action-rows.ts';
import { insertLogRow, writeRecordRow, type LogRow, type RecordRow } from './custody-rows.ts';
import { Database, releaseClosedDatabases, type SqlValue } from './database.ts';
import { writeNote } from './notes.ts';
import { insertOutcome } from './outcome-rows.ts';
import { PayloadStore, type PayloadPart } from './payload-store.ts';
import { SCHEMA_SQL } from './schema.ts';

/** `done` and `total` count rows. */
export type MigrationProgressListener = (done: number, total: number) => void;

const BATCH_MS = 25;
const DIGEST = /sha256:[0-9a-f]{64}/g;

interface TableCopy {
  readonly table: string;
  /** What to select beside the table's own columns. */
  readonly expressions?: string;
  readonly copyRow: (row: never) => void;
}

function selectJsonMember(column: string, member: string): string {
  return `iif(json_valid(${column}), ${column} ->> '${member}', NULL)`;
}

/** In an order that appends the keys of actions by `seq`, and has each action in place before its notes. */
function listTableCopies(source: Database, target: Database): TableCopy[] {
  const payloads = new PayloadStore(target);
  type PartsRow = { seq: number } & Partial<Record<PayloadPart, string | null>>;

  function copyParts(row: PartsRow): void {
    for (const part of ['payload', 'input', 'output', 'progress'] as const) {
      const text = row[part];
      if (typeof text === 'string') payloads.writePayload(row.seq, part, text);
    }
  }

  /** The old format has no owners, so an action owns each blob whose digest its payload names. */
  function copyBlobs({ seq, payload }: PartsRow): void {
    for (const digest of new Set(payload?.match(DIGEST))) {
      if (!source.get('SELECT 1 FROM blobs WHERE digest = ?', digest)) continue;
      const sql = 'SELECT bytes FROM blobs WHERE digest = ?';
      const getBytes = (): Uint8Array =>
        source.get<{ bytes: Uint8Array | null }>(sql, digest)?.bytes ?? new Uint8Array();
      payloads.blobs.writeBlob(seq, digest, getBytes);
    }
  }

  return [
    {
      table: 'custody_events',
      expressions: `${selectJsonMember('event', 'at')} AS at, ${selectJsonMember('event', 'type')} AS type`,
      copyRow(row: LogRow & { at: string; type: string }) {
        const atMs = Date.parse(row.at);
        insertLogRow(
          target,
          { ...row, event: row.type ? row.event : '' },
          Number.isNaN(atMs) ? null : atMs,
          opensAction(row.type),
        );
      },
    },
    { table: 'records', copyRow: (row: RecordRow) => writeRecordRow(target, row) },
    {
      table: 'actions',
      expressions: `${selectJsonMember('record', 'lane')} NOTNULL AS is_write, json_valid(record) AS is_json`,
      copyRow: (row: ActionColumns & { is_json: number }) =>
        insertActionRow(target, { ...row, record: row.is_json ? row.record : '' }),
    },
    {
      table: 'payloads',
      copyRow(row: PartsRow) {
        copyParts(row);
        copyBlobs(row);
      },
    },
    { table: 'outputs', copyRow: copyParts },
    {
      table: 'outcomes',
      expressions: 'json_valid(outcome) AS is_json',
      copyRow(row: Record<'action_id' | 'key' | 'outcome', string> & { is_json: number }) {
        if (row.is_json) insertOutcome(target, row.action_id, row.key, row.outcome);
      },
    },
    {
      table: 'notes',
      expressions: `${selectJsonMember('value', 'action_id')} AS action_id, json_valid(value) AS is_json`,
      copyRow(
        row: Record<'topic' | 'key' | 'value', string> & { action_id: string | null; is_json: number },
      ) {
        if (row.is_json) writeNote(target, row.topic, row.key, row.value, row.action_id);
      },
    },
  ];
}

function copyUnencryptedTables(source: Database, target: Database): void {
  for (const table of ['timestamps', 'watches', 'observed_calls']) {
    for (const row of source.all<Record<string, SqlValue>>(`SELECT * FROM ${table}`)) {
      const values = Object.values(row);
      target.run(`INSERT INTO ${table} VALUES (${values.map(() => '?').join()})`, ...values);
    }
  }
}

async function copyTables(
  source: Database,
  target: Database,
  onProgress: MigrationProgressListener,
): Promise<void> {
  const copies = listTableCopies(source, target);
  let total = 0;
  for (const { table } of copies)
    total += source.get<{ count: number }>(`SELECT count(*) AS count FROM ${table}`)?.count ?? 0;
  let done = 0;
  let batchEnd = 0;
  for (const { table, expressions = 'NULL', copyRow } of copies) {
    for (const row of source.iterate(`SELECT *, ${expressions} FROM ${table} ORDER BY rowid`)) {
      if (performance.now() > batchEnd) {
        onProgress(done, total);
        await yieldToEventLoop();
        batchEnd = performance.now() + BATCH_MS;
      }
      copyRow(row as never);
      done += 1;
    }
  }
  copyUnencryptedTables(source, target);
  onProgress(total, total);
}

async function syncFile(path: string): Promise<void> {
  const file = await open(path, 'r+');
  await file.sync().finally(() => file.close());
}

/** Makes a rename durable. Windows cannot open a directory, and journals the rename itself. */
function syncDirectory(path: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Closes `source`. History indexes the actions again afterwards. */
export async function encryptDatabase(
  source: Database,
  onProgress: MigrationProgressListener,
): Promise<void> {
  const targetPath = `${source.path}.migrating`;
  const removeTarget = (): void => {
    for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(targetPath + suffix, { force: true });
  };
  // This folds the write-ahead log into the old file and deletes it, so that it is never applied to the new one.
  source.exec('PRAGMA journal_mode = DELETE');
  removeTarget();
  const target = new Database(targetPath, { cipher: source.cipher });
  try {
    // An unfinished target is discarded, so it needs no journal and one sync at the end.
    target.exec(`PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN; ${SCHEMA_SQL}`);
    await copyTables(source, target, onProgress);
    target.exec('COMMIT');
    target.close();
    source.close();
    await syncFile(targetPath);
    await releaseClosedDatabases();
    renameSync(targetPath, source.path);
    syncDirectory(dirname(source.path));
  } finally {
    target.close();
    removeTarget();
  }
}
