import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import { GroupCommit } from './group-commit.ts';
import type { StorageCipher } from './storage-cipher.ts';

export type SqlValue = string | number | Uint8Array | null;

const BUSY_TIMEOUT_MS = 2000;
/** The write-ahead log is cut back to this after a large transaction. */
const WAL_SIZE_LIMIT_BYTES = 8 * 2 ** 20;

/** The part of a `Database` that groups the writes of stores into one commit. It cannot run SQL. */
export type Transactions = Pick<Database, 'transaction' | 'commitInGroup' | 'afterCommit' | 'onRollback'>;

/** One SQLite connection, with cached statements and transactions that nest. */
export class Database {
  readonly path: string;
  readonly #sqlite: InstanceType<typeof DatabaseSync>;
  readonly #statements = new Map<string, StatementSyncInstance>();
  readonly #readOnly: boolean;
  readonly #cipher: StorageCipher | undefined;
  readonly #groupCommit = new GroupCommit(this);
  #depth = 0;
  #afterCommit: (() => void)[] = [];
  #onRollback: (() => void)[] = [];
  /** How many transactions have been synced to disk through this connection. */
  commits = 0;

  constructor(path: string, options: { readOnly?: boolean; cipher?: StorageCipher } = {}) {
    this.#cipher = options.cipher;
    this.path = path;
    this.#readOnly = options.readOnly ?? false;
    this.#sqlite = new DatabaseSync(path, { readOnly: this.#readOnly, timeout: BUSY_TIMEOUT_MS });
    if (options.readOnly) return;
    try {
      // It can be set only before the first page is written.
      if (this.get<{ page_count: number }>('PRAGMA page_count')?.page_count === 0)
        this.exec('PRAGMA auto_vacuum = INCREMENTAL');
      this.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
        PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = ${WAL_SIZE_LIMIT_BYTES}`);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get cipher(): StorageCipher {
    if (!this.#cipher) throw new Error(`${this.path} was opened without a cipher`);
    return this.#cipher;
  }

  get isOpen(): boolean {
    return this.#sqlite.isOpen;
  }

  /** A read-only connection that sees the database as it is now, until it is closed. */
  openSnapshot(): Database {
    const snapshot = new Database(this.path, { readOnly: true, cipher: this.#cipher });
    snapshot.exec('BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1');
    return snapshot;
  }

  exec(sql: string): void {
    this.#sqlite.exec(sql);
  }

  // oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- the caller names its row type
  get<Row>(sql: string, ...params: SqlValue[]): Row | undefined {
    return this.#getStatement(sql).get(...params) as Row | undefined;
  }

  all<Row>(sql: string, ...params: SqlValue[]): Row[] {
    return this.#getStatement(sql).all(...params) as Row[];
  }

  iterate(sql: string): Iterable<unknown> {
    return this.#getStatement(sql).iterate();
  }

  run(sql: string, ...params: SqlValue[]): { changes: number; rowid: number } {
    const { changes, lastInsertRowid } = this.#getStatement(sql).run(...params);
    return { changes: Number(changes), rowid: Number(lastInsertRowid) };
  }

  /**
   * Runs the synchronous `work` atomically. A nested call joins the outer transaction, and commits or rolls back with
   * it.
   */
  transaction<T>(work: () => T): T {
    if (this.#depth > 0) return work();
    this.run('BEGIN IMMEDIATE');
    this.#depth = 1;
    let result: T;
    try {
      result = work();
      this.run('COMMIT');
    } catch (error) {
      this.#rollBack();
      throw error;
    }
    this.commits += 1;
    for (const callback of this.#endTransaction().afterCommit) callback();
    return result;
  }

  /**
   * As `transaction`, but later in this iteration of the event loop, with one sync for all the work that is queued by
   * then. It settles after that sync. `work` runs a second time if its group is rolled back.
   */
  commitInGroup<T>(work: () => T): Promise<T> {
    return this.#groupCommit.enqueueWork(work);
  }

  /**
   * Inside a transaction, runs `work` so that a throw undoes its changes alone. The caller must run the returned
   * `afterCommit` callbacks once the transaction is on disk.
   */
  runInSavepoint<T>(work: () => T): { result: T; afterCommit: (() => void)[] } {
    const [callbackCount, undoCount] = [this.#afterCommit.length, this.#onRollback.length];
    this.run('SAVEPOINT work');
    try {
      const result = work();
      this.run('RELEASE work');
      return { result, afterCommit: this.#afterCommit.splice(callbackCount) };
    } catch (error) {
      this.#afterCommit.length = callbackCount;
      for (const undo of this.#onRollback.splice(undoCount).toReversed()) undo();
      // This throws if SQLite has ended the transaction, so that no caller continues it.
      this.exec('ROLLBACK TO work; RELEASE work');
      throw error;
    }
  }

  /** Runs once the transaction under way is on disk, or at once outside one. */
  afterCommit(callback: () => void): void {
    if (this.#depth > 0) this.#afterCommit.push(callback);
    else callback();
  }

  /** Undoes a change to memory if the transaction under way fails. The latest runs first. */
  onRollback(undo: () => void): void {
    if (this.#depth > 0) this.#onRollback.push(undo);
  }

  /** Moves the write-ahead log into the file and empties it. Returns false at once if a reader still needs it. */
  truncateWal(): boolean {
    this.exec('PRAGMA busy_timeout = 0');
    try {
      return this.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')?.busy === 0;
    } finally {
      this.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  /** The binding releases the file only after its statements are garbage collected, so the log is checkpointed here. */
  close(): void {
    if (!this.#sqlite.isOpen) return;
    try {
      if (this.#sqlite.isTransaction) this.exec('ROLLBACK');
      if (!this.#readOnly) this.truncateWal();
    } catch {
      // On a full disk the commits stay in the write-ahead log, where the next start finds them.
    }
    this.#statements.clear();
    this.#sqlite.close();
  }

  #rollBack(): void {
    for (const undo of this.#endTransaction().onRollback.toReversed()) undo();
    // SQLite has already rolled back by itself after some errors, such as a full disk.
    if (this.#sqlite.isTransaction) this.run('ROLLBACK');
  }

  #endTransaction(): { afterCommit: (() => void)[]; onRollback: (() => void)[] } {
    const callbacks = { afterCommit: this.#afterCommit, onRollback: this.#onRollback };
    this.#depth = 0;
    this.#afterCommit = [];
    this.#onRollback = [];
    return callbacks;
  }

  #getStatement(sql: string): StatementSyncInstance {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

/**
 * The SQLite binding keeps a closed database's files open until its statements are garbage collected, and Windows
 * will not move a file that is open.
 */
export async function releaseClosedDatabases(): Promise<void> {
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
  await yieldToEventLoop();
}
