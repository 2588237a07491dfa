import { createHash, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { runSteps, type Steps } from '../../shared/diff/steps.ts';
import { MINUTE_MS } from '../../shared/time.ts';
import { joinChunks } from '../large-json.ts';
import { generateChunks } from './chunking.ts';
import { ContentKeys } from './content-keys.ts';
import type { Database } from './database.ts';
import { generateKey, ValueCipher } from './storage-cipher.ts';

/** A larger file is usually compressed already, and deflating it would delay its proposal. */
const MAX_COMPRESSED_BLOB_BYTES = 4 * 2 ** 20;
const CHUNKS_PER_STEP = 16;
/** One transaction of `stageBlobs` writes about this much. The rows and the key of a chunk count as `CHUNK_OVERHEAD_BYTES`. */
const STAGED_BYTES_PER_COMMIT = 2 * 2 ** 20;
const CHUNK_OVERHEAD_BYTES = 16 * 1024;
/** Longer than a blind index, so that no digest finds a blob that is incomplete. */
const PLACEHOLDER_INDEX_BYTES = 16;
/** A smaller blob is read from the database quickly enough. */
const MIN_RECENT_BLOB_BYTES = 64 * 1024;
const RECENT_BLOB_LIMITS = { maxSize: 8 * 2 ** 20, ttl: 10 * MINUTE_MS, ttlAutopurge: true };

interface EncryptedChunk {
  readonly key: Uint8Array;
  readonly ciphertext: Uint8Array;
}

interface PreparedChunk {
  readonly bytes: Uint8Array;
  readonly blindIndex: Uint8Array;
  /** Undefined if the chunk was already stored when it was prepared. */
  readonly encrypted: EncryptedChunk | undefined;
}

function encryptChunk(chunk: Uint8Array, shouldCompress: boolean): EncryptedChunk {
  const key = generateKey();
  return { key, ciphertext: new ValueCipher(key).encrypt('chunk', chunk, shouldCompress ? 'text' : 'none') };
}

/**
 * The whole files of `PayloadStore`. A blob is a list of compressed, encrypted chunks, each stored once, so
 * another version of a file costs only the chunks that differ. A blob lasts as long as an action owns it.
 */
export class BlobStore {
  readonly #db: Database;
  readonly #keys: ContentKeys;
  /** By digest. A file is usually reviewed soon after it was stored. */
  readonly #recentBlobs = new LRUCache<string, Uint8Array>(RECENT_BLOB_LIMITS);

  constructor(db: Database) {
    this.#db = db;
    this.#keys = new ContentKeys(db, 'chunk_keys');
  }

  /**
   * Writes `blobs`, which are keyed by digest, in several transactions, so that `writeBlob` has only an owner to add.
   * `stagingSeq`, a negative number, owns them until `releaseStagedBlobs`. It is optional.
   */
  *stageBlobs(stagingSeq: number, blobs: ReadonlyMap<string, Uint8Array>): Steps {
    const writes: (() => unknown)[] = [];
    let byteCount = 0;
    const commitWrites = (): void => {
      if (writes.length > 0) this.#db.transaction(() => writes.splice(0).forEach((write) => write()));
      byteCount = 0;
    };
    for (const [digest, bytes] of blobs) {
      if (this.#findBlobId(digest) !== undefined) continue;
      this.#cacheBlob(digest, bytes);
      let [blobId, position] = [0, 0];
      writes.push(() =>
        this.#addOwner(stagingSeq, (blobId = this.#insertBlobRow(randomBytes(PLACEHOLDER_INDEX_BYTES)))),
      );
      for (const chunk of this.#prepareChunks(bytes)) {
        writes.push(() => this.#appendChunk(blobId, position++, chunk));
        byteCount += (chunk.encrypted?.ciphertext.length ?? 0) + CHUNK_OVERHEAD_BYTES;
        if (byteCount >= STAGED_BYTES_PER_COMMIT) commitWrites();
        yield;
      }
      // Another action may have stored the same blob since.
      const sql = 'UPDATE OR IGNORE blobs SET digest = ? WHERE id = ?';
      writes.push(() => this.#db.run(sql, this.#computeBlobIndex(digest), blobId));
    }
    commitWrites();
  }

  /** As `releaseBlobs`, in several transactions. */
  *releaseStagedBlobs(stagingSeq: number): Steps {
    const db = this.#db;
    const deleteChunks = (): boolean => {
      db.run(
        `DELETE FROM blob_owners AS staged WHERE seq = ?
          AND EXISTS (SELECT 1 FROM blob_owners WHERE blob_id = staged.blob_id AND seq <> staged.seq)`,
        stagingSeq,
      );
      db.run(
        `UPDATE blobs SET digest = randomblob(${PLACEHOLDER_INDEX_BYTES})
          WHERE id IN (SELECT blob_id FROM blob_owners WHERE seq = ?) AND length(digest) <> ${PLACEHOLDER_INDEX_BYTES}`,
        stagingSeq,
      );
      const deletedCount = this.#unlinkChunks(
        `(blob_id, position) IN (SELECT blob_id, position FROM blob_owners JOIN blob_chunks USING (blob_id)
          WHERE seq = ? LIMIT ${CHUNKS_PER_STEP})`,
        stagingSeq,
      );
      if (deletedCount === 0) this.releaseBlobs(stagingSeq);
      return deletedCount > 0;
    };
    while (db.transaction(deleteChunks)) yield;
  }

  /** The owners that `stageBlobs` was given and that have not been released. */
  listStagingSeqs(): number[] {
    return this.#db
      .all<{ seq: number }>('SELECT DISTINCT seq FROM blob_owners WHERE seq < 0')
      .map(({ seq }) => seq);
  }

  /** `getBytes` is called only if no blob has this `digest` yet. */
  writeBlob(ownerSeq: number, digest: string, getBytes: () => Uint8Array): void {
    this.#addOwner(ownerSeq, this.#findBlobId(digest) ?? this.#insertBlob(digest, getBytes()));
  }

  /** Makes `ownerSeq` an owner of each blob of `sourceSeq`. */
  shareBlobs(sourceSeq: number, ownerSeq: number): void {
    const sql = 'INSERT OR IGNORE INTO blob_owners SELECT ?, blob_id FROM blob_owners WHERE seq = ?';
    this.#db.run(sql, ownerSeq, sourceSeq);
  }

  /** Null if the blob is missing or does not match `digest`. */
  readBlob(digest: string): Uint8Array | null {
    const blob = runSteps(this.readBlobInSteps(digest));
    return blob && new Uint8Array(blob.buffer);
  }

  /** A copy of a blob that was stored recently. It does not check the stored chunks, so it is only for display. */
  findRecentBlob(digest: string): Buffer | undefined {
    const bytes = this.#recentBlobs.get(digest);
    return bytes && this.#findBlobId(digest) !== undefined ? runSteps(joinChunks([bytes])) : undefined;
  }

  *readBlobInSteps(digest: string): Steps<Buffer | null> {
    const chunks = yield* this.readChunks(digest);
    return chunks && (yield* joinChunks(chunks));
  }

  /** As `readBlob`, in steps and without joining the chunks. */
  *readChunks(digest: string): Steps<Uint8Array[] | null> {
    const blobId = this.#findBlobId(digest) ?? null;
    const hash = createHash('sha256');
    const chunks: Uint8Array[] = [];
    for (let start = 0; start === chunks.length; start += CHUNKS_PER_STEP) {
      const rows = this.#db.all<{ id: number; bytes: unknown }>(
        'SELECT id, bytes FROM blob_chunks JOIN chunks ON id = chunk_id WHERE blob_id = ? AND position >= ? ORDER BY position LIMIT ?',
        blobId,
        start,
        CHUNKS_PER_STEP,
      );
      for (const { id, bytes } of rows) {
        const chunk = this.#keys.readKey(id)?.decrypt('chunk', bytes);
        if (!chunk) return null;
        hash.update(chunk);
        chunks.push(chunk);
      }
      yield;
    }
    return `sha256:${hash.digest('hex')}` === digest ? chunks : null;
  }

  /** Deletes the blobs and chunks that no other action owns. */
  releaseBlobs(ownerSeq: number): void {
    const db = this.#db;
    const owned = db.all<{ id: number }>(
      'DELETE FROM blob_owners WHERE seq = ? RETURNING blob_id AS id',
      ownerSeq,
    );
    for (const { id } of owned) {
      if (!db.get('SELECT 1 FROM blob_owners WHERE blob_id = ?', id)) this.#deleteBlob(id);
    }
  }

  #cacheBlob(digest: string, bytes: Uint8Array): void {
    if (bytes.length >= MIN_RECENT_BLOB_BYTES)
      this.#recentBlobs.set(digest, bytes, { size: bytes.buffer.byteLength });
  }

  #computeBlobIndex(digest: string): Uint8Array {
    return this.#db.cipher.computeBlindIndex('blob', digest);
  }

  #findBlobId(digest: string): number | undefined {
    return this.#db.get<{ id: number }>(
      'SELECT id FROM blobs WHERE digest = ?',
      this.#computeBlobIndex(digest),
    )?.id;
  }

  #addOwner(ownerSeq: number, blobId: number): void {
    this.#db.run('INSERT OR IGNORE INTO blob_owners VALUES (?, ?)', ownerSeq, blobId);
  }

  #insertBlobRow(index: Uint8Array): number {
    return this.#db.run('INSERT INTO blobs (digest) VALUES (?)', index).rowid;
  }

  #insertBlob(digest: string, bytes: Uint8Array): number {
    this.#cacheBlob(digest, bytes);
    const blobId = this.#insertBlobRow(this.#computeBlobIndex(digest));
    this.#prepareChunks(bytes).forEach((chunk, position) => this.#appendChunk(blobId, position, chunk));
    return blobId;
  }

  #appendChunk(blobId: number, position: number, chunk: PreparedChunk): void {
    const chunkId = this.#findChunkId(chunk.blindIndex) ?? this.#insertChunk(chunk);
    this.#db.run('INSERT INTO blob_chunks VALUES (?, ?, ?)', blobId, position, chunkId);
  }

  *#prepareChunks(blob: Uint8Array): Generator<PreparedChunk> {
    const { cipher } = this.#db;
    let shouldCompress = blob.length <= MAX_COMPRESSED_BLOB_BYTES;
    for (const bytes of generateChunks(blob, cipher.chunkingKey)) {
      const blindIndex = cipher.computeBlindIndex('chunk', bytes);
      const isStored = this.#findChunkId(blindIndex) !== undefined;
      const encrypted: EncryptedChunk | undefined = isStored
        ? undefined
        : encryptChunk(bytes, shouldCompress);
      // A chunk that does not shrink shows that the file is compressed already.
      if (encrypted && encrypted.ciphertext.length > bytes.length) shouldCompress = false;
      yield { bytes, blindIndex, encrypted };
    }
  }

  #findChunkId(blindIndex: Uint8Array): number | undefined {
    return this.#db.get<{ id: number }>('SELECT id FROM chunks WHERE digest = ?', blindIndex)?.id;
  }

  #insertChunk({ bytes, blindIndex, encrypted }: PreparedChunk): number {
    // An erasure may have deleted the stored chunk since it was prepared.
    const { key, ciphertext } = encrypted ?? encryptChunk(bytes, true);
    const id = this.#keys.getLastId() + 1;
    this.#keys.createKey(id, key);
    this.#db.run('REPLACE INTO chunks VALUES (?, ?, ?)', id, blindIndex, ciphertext);
    return id;
  }

  #deleteBlob(blobId: number): void {
    this.#recentBlobs.clear();
    this.#db.run('DELETE FROM blobs WHERE id = ?', blobId);
    this.#unlinkChunks('blob_id = ?', blobId);
  }

  /** Deletes the rows of `blob_chunks` that match `where`, and the chunks that are then unused. Returns the row count. */
  #unlinkChunks(where: string, param: number): number {
    const db = this.#db;
    const chunks = db.all<{ id: number }>(
      `DELETE FROM blob_chunks WHERE ${where} RETURNING chunk_id AS id`,
      param,
    );
    for (const { id } of chunks) {
      if (db.get('SELECT 1 FROM blob_chunks WHERE chunk_id = ?', id)) continue;
      db.run('DELETE FROM chunks WHERE id = ?', id);
      this.#keys.destroyKey(id);
    }
    return chunks.length;
  }
}
