import type { Database } from './database.ts';
import { generateKey, ValueCipher } from './storage-cipher.ts';

/** An action's key is used several times in a row, so each connection keeps the last one that it unwrapped. */
const lastKeys = new WeakMap<Database, { readonly context: string; readonly key: ValueCipher }>();

/**
 * One random key for each action or file chunk, wrapped by the data key. Rows are only appended, or overwritten
 * with a value of the same size, so SQLite never moves one and leaves no stale copy in a page. Overwriting a key
 * therefore makes every copy of its ciphertext unreadable, wherever one may remain.
 */
export class ContentKeys {
  readonly #db: Database;
  readonly #table: string;

  constructor(db: Database, table: 'action_keys' | 'chunk_keys') {
    this.#db = db;
    this.#table = table;
  }

  /** Null if the key is missing, destroyed or damaged. */
  readKey(id: number): ValueCipher | null {
    const context = `${this.#table} ${id}`;
    const last = lastKeys.get(this.#db);
    if (last?.context === context) return last.key;
    const row = this.#db.get<{ key: unknown }>(`SELECT key FROM ${this.#table} WHERE id = ?`, id);
    const key = this.#db.cipher.keyWrapper.decrypt(context, row?.key);
    return key && this.#cacheKey(context, key);
  }

  /** Overwrites any key that `id` had. */
  createKey(id: number, key: Uint8Array = generateKey()): ValueCipher {
    const context = `${this.#table} ${id}`;
    this.#db.run(
      `INSERT INTO ${this.#table} VALUES (?, ?) ON CONFLICT DO UPDATE SET key = excluded.key`,
      id,
      this.#db.cipher.keyWrapper.encrypt(context, key),
    );
    this.#db.onRollback(() => lastKeys.delete(this.#db));
    return this.#cacheKey(context, key);
  }

  destroyKey(id: number): void {
    lastKeys.delete(this.#db);
    this.#db.run(`UPDATE ${this.#table} SET key = zeroblob(length(key)) WHERE id = ?`, id);
  }

  /** 0 if there is none. */
  getLastId(): number {
    return this.#db.get<{ id: number | null }>(`SELECT max(id) AS id FROM ${this.#table}`)?.id ?? 0;
  }

  #cacheKey(context: string, bytes: Uint8Array): ValueCipher {
    const key = new ValueCipher(bytes);
    lastKeys.set(this.#db, { context, key });
    return key;
  }
}
