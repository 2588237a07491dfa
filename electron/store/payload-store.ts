import { runSteps, type Steps } from '../../shared/diff/steps.ts';
import { BlobStore } from './blob-store.ts';
import type { Compression } from './compression.ts';
import { ContentKeys } from './content-keys.ts';
import type { Database } from './database.ts';
import type { ValueCipher } from './storage-cipher.ts';

/** The table of each part of an action's content. The part is also the name of its column. */
const TABLES = {
  /** Canonical JSON, which `input_hash` digests. */
  payload: 'payloads',
  /** What the agent sent, where the action was refused or may have to be prepared again. */
  input: 'payloads',
  output: 'outputs',
  progress: 'outputs',
  /** What the search index holds of it. */
  words: 'search_documents',
} as const;

export type PayloadPart = keyof typeof TABLES;

/** A large part is stored as a blob, and its row holds the digest. No JSON text or list of words starts like this. */
const BLOB_REFERENCE_PREFIX = 'sha256:';

/** The UTF-8 of a large part. */
export interface TextBlob {
  readonly digest: string;
  readonly bytes: Uint8Array;
}

/**
 * The only code that reads, writes or erases an action's content on disk. All of it is encrypted under the
 * action's own key. An action is named by its `seq`. It holds no state, so it works on any connection.
 */
export class PayloadStore {
  readonly blobs: BlobStore;
  readonly #db: Database;
  readonly #keys: ContentKeys;

  constructor(db: Database) {
    this.#db = db;
    this.#keys = new ContentKeys(db, 'action_keys');
    this.blobs = new BlobStore(db);
  }

  writePayload(seq: number, part: PayloadPart, text: string | TextBlob): void {
    if (typeof text !== 'string') this.blobs.writeBlob(seq, text.digest, () => text.bytes);
    this.#db.run(
      `INSERT INTO ${TABLES[part]} (seq, ${part}) VALUES (?, ?) ON CONFLICT DO UPDATE SET ${part} = excluded.${part}`,
      seq,
      this.#ensureKey(seq).encrypt(part, typeof text === 'string' ? text : text.digest),
    );
  }

  /** Null if the part was never written, was erased, or is damaged. */
  readPayload(seq: number, part: PayloadPart): string | null {
    return runSteps(this.readPayloadInSteps(seq, part));
  }

  /** It yields only for a large part. */
  *readPayloadInSteps(seq: number, part: PayloadPart): Steps<string | null> {
    const sql = `SELECT ${part} AS stored FROM ${TABLES[part]} WHERE seq = ?`;
    const stored = this.#db.get<{ stored: unknown }>(sql, seq)?.stored;
    const text = stored ? this.decryptValue(seq, part, stored) : null;
    if (!text?.startsWith(BLOB_REFERENCE_PREFIX)) return text;
    const blobText = (yield* this.blobs.readBlobInSteps(text))?.toString() ?? null;
    yield;
    return blobText;
  }

  /**
   * Deletes every part, the action's notes and the blobs that it alone owns, and replaces its key. That makes
   * its record unreadable too, so the same transaction must write the record again.
   */
  erasePayload(seq: number): void {
    for (const table of new Set(Object.values(TABLES)))
      this.#db.run(`DELETE FROM ${table} WHERE seq = ?`, seq);
    this.#db.run('DELETE FROM notes WHERE owner = ?', seq);
    this.blobs.releaseBlobs(seq);
    this.#keys.createKey(seq);
  }

  /** For the values that share a row with other columns: the action's record and its notes. */
  encryptValue(seq: number, context: string, text: string, compression?: Compression): Uint8Array {
    return this.#ensureKey(seq).encrypt(context, text, compression);
  }

  decryptValue(seq: number, context: string, stored: unknown): string | null {
    return this.#keys.readKey(seq)?.decryptText(context, stored) ?? null;
  }

  /** The highest `seq` that has had a key, or 0. */
  getLastSeq(): number {
    return this.#keys.getLastId();
  }

  #ensureKey(seq: number): ValueCipher {
    return this.#keys.readKey(seq) ?? this.#keys.createKey(seq);
  }
}
