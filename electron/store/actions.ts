import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { isOpen, type ActionRecord } from '../../shared/actions/action.ts';
import { isNotReported } from '../../shared/actions/host-call.ts';
import { runSteps, type Steps } from '../../shared/diff/steps.ts';
import type { JsonObject } from '../../shared/json.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { jsonObjectSchema } from '../../shared/protocol/objects.ts';
import { Refusal } from '../../shared/refusal.ts';
import { SECOND_MS } from '../../shared/time.ts';
import {
  countBytes,
  digestBytesInSteps,
  encodeJson,
  isLargeJson,
  joinChunks,
  type KeyOrder,
} from '../large-json.ts';
import { removeNonce } from '../secrets/nonce.ts';
import { runStepsAsync } from '../steps-async.ts';
import {
  computeIdempotencyIndex,
  findActionSeq,
  insertActionRow,
  isUnsettled,
  readUnsettledRows,
  selectActionRows,
  updateActionRow,
  type ActionRow,
} from './action-rows.ts';
import { parseActionRecord } from './action-schema.ts';
import type { Database, SqlValue } from './database.ts';
import { PayloadStore, type PayloadPart, type TextBlob } from './payload-store.ts';
import { parseStoredJson } from './stored-json.ts';

/** A newly stored value is soon executed, returned and indexed, so it is cached briefly. Sizes are in characters. */
const CACHE_OPTIONS = { max: 64, maxSize: 64 * 2 ** 20, ttl: 3 * SECOND_MS, ttlAutopurge: true };

/** Blobs of more than this in all are written ahead of their action's transaction. */
const MAX_UNSTAGED_BYTES = 640 * 1024;

/** Stored in place of an input that is the same as the payload, as a command's is. */
const SAME_AS_PAYLOAD = '=';

interface CachedAction {
  readonly action: ActionRecord;
  readonly seq: number;
  /** False only inside the transaction that makes the action. */
  readonly hasRow: boolean;
}

function parseRecord({ id, record }: ActionRow): ActionRecord {
  const action = parseActionRecord(record);
  if (!action) throw createStoreAlteredError(`The record of ${id}`);
  return action;
}

function parsePart(id: string, part: PayloadPart, text: string | null): JsonObject | null {
  return text === null ? null : parseStoredJson(jsonObjectSchema, text, `The ${part} of ${id}`);
}

function getTextSize(text: string | TextBlob): number {
  return typeof text === 'string' ? text.length : text.bytes.length;
}

function getClickedRequest({ decided_by, status, request_hash }: ActionRecord): string | null {
  return decided_by === 'click' && !isOpen(status) ? request_hash : null;
}

export function createStoreAlteredError(subject: string): Refusal {
  return new Refusal('store_altered', `${subject} was changed outside Countersign, so it will not be used.`);
}

/** A large payload, as its canonical JSON and as that text parses. */
export type PayloadBlob = TextBlob & { readonly value: JsonObject };

function* createTextBlob(value: JsonObject, order: KeyOrder): Steps<TextBlob> {
  const bytes = yield* joinChunks(yield* encodeJson(value, order));
  return { bytes, digest: yield* digestBytesInSteps(bytes) };
}

export function* createPayloadBlob(payload: JsonObject): Steps<PayloadBlob> {
  const blob = yield* createTextBlob(payload, 'canonical');
  return { ...blob, value: JSON.parse(new TextDecoder().decode(blob.bytes)) as JsonObject };
}

/**
 * Actions and what is kept beside them. Those that can still change (open, or with an unknown outcome) are also
 * held in memory, and that copy is the one the gate acts on.
 */
export class ActionStore {
  readonly #db: Database;
  readonly #content: PayloadStore;
  readonly #unsettled = new Map<string, CachedAction>();
  /** The same without unreported hooked calls, which accumulate and must not be scanned. */
  readonly #active = new Map<string, ActionRecord>();
  /** The unsettled actions past `awaiting_approval`, so that running one never scans the whole inbox. */
  readonly #decided = new Map<string, ActionRecord>();
  /** By digest. */
  readonly #payloads = new LRUCache<string, JsonObject>(CACHE_OPTIONS);
  readonly #outputs = new LRUCache<string, JsonObject>(CACHE_OPTIONS);
  readonly #outputBlobs = new WeakMap<JsonObject, TextBlob>();
  #lastSeq: number;
  #lastStagingSeq: number;

  constructor(db: Database) {
    this.#db = db;
    this.#content = new PayloadStore(db);
    const [last] = selectActionRows(db, 'seq = (SELECT max(seq) FROM actions)');
    this.#lastSeq = Math.max(last?.seq ?? 0, this.#content.getLastSeq());
    // A crash may have left blobs staged.
    const stagingSeqs = this.#content.blobs.listStagingSeqs();
    this.#lastStagingSeq = Math.min(0, ...stagingSeqs);
    for (const seq of stagingSeqs) void this.#releaseStagedBlobs(seq);
    for (const row of readUnsettledRows(db)) {
      // A record that is damaged is never run, and `get` refuses it.
      const action = parseActionRecord(row.record);
      if (!action) continue;
      this.#updateCaches(action.id, { action, seq: row.seq, hasRow: true });
    }
  }

  get(id: string): ActionRecord | undefined {
    const cached = this.#unsettled.get(id);
    if (cached) return cached.action;
    const stored = this.#selectRecord('id = ?', id);
    if (stored && isUnsettled(stored)) throw createStoreAlteredError(`The record of ${id}`);
    return stored;
  }

  /** Oldest first. Unreported hooked calls are excluded, here and from `listDecided`. */
  listUnsettled(): ActionRecord[] {
    return [...this.#active.values()];
  }

  /** The ids of all actions that can still change. */
  getCachedIds(): Iterable<string> {
    return this.#unsettled.keys();
  }

  /** Approved, queued, working or unknown, in order of approval. */
  listDecided(): ActionRecord[] {
    return [...this.#decided.values()];
  }

  findByKey(agentId: string, key: string): ActionRecord | undefined {
    return this.#selectRecord('idempotency_key = ?', computeIdempotencyIndex(this.#db, agentId, key));
  }

  /** Newest first. */
  listLatest(limit: number): ActionRecord[] {
    return this.#selectRecords('TRUE ORDER BY seq DESC LIMIT ?', limit);
  }

  /** Newest first. */
  listByFingerprint(fingerprint: string, limit: number): ActionRecord[] {
    // SQLite compiles a statement again each time that its LIMIT parameter is bound, so `limit` is a literal.
    const sql = `SELECT id FROM actions WHERE fingerprint = ? ORDER BY seq DESC LIMIT ${limit}`;
    return this.#db
      .all<{ id: string }>(sql, this.#db.cipher.computeBlindIndex('fingerprint', fingerprint))
      .flatMap(({ id }) => this.#unsettled.get(id)?.action ?? this.#selectRecords('id = ?', id));
  }

  /** Newest first. */
  listByMission(missionId: string, limit = -1): ActionRecord[] {
    return this.#selectRecords(
      'mission_id = ? ORDER BY seq DESC LIMIT ?',
      this.#db.cipher.computeBlindIndex('mission_id', missionId),
      limit,
    );
  }

  /** The agent's latest such request that a click decided and that has ended. */
  findLastClicked(agentId: string, requestHash: string): ActionRecord | undefined {
    return this.#selectRecords(
      'clicked_request = ? AND +agent_id = ? ORDER BY seq DESC LIMIT 1',
      this.#db.cipher.computeBlindIndex('clicked_request', requestHash),
      agentId,
    )[0];
  }

  /** Whether, after this action ended, its agent proposed a write that has taken effect or still may. */
  isFollowedByWrite({ id, agent_id, updated_at }: ActionRecord): boolean {
    const where = `seq > ? AND +agent_id = ? AND created_at >= ? AND is_write
      AND status NOT IN ('revoked', 'failed_safe') LIMIT 1`;
    return this.#selectRecords(where, this.#getSeq(id), agent_id, updated_at).length > 0;
  }

  /** Changes the copy in memory alone. The same transaction must then call `saveAction`. */
  stageAction(action: ActionRecord): void {
    this.#cacheAction(action, this.#unsettled.get(action.id)?.hasRow ?? false);
  }

  /** Returns the digest of the record. */
  saveAction(action: ActionRecord): string {
    const record = serialiseCanonicalJson(action);
    const hadRow = this.#unsettled.get(action.id)?.hasRow;
    const row = {
      seq: this.#cacheAction(action, true),
      status: action.status,
      clicked_request: getClickedRequest(action),
      record,
    };
    if (hadRow) updateActionRow(this.#db, row);
    else insertActionRow(this.#db, { ...action, ...row, is_write: action.lane !== null });
    return digestBytes(record);
  }

  /** Erases the action's content, and stores `erased` as its record. Returns the digest of that record. */
  eraseAction(erased: ActionRecord): string {
    const { id, status, input_hash } = erased;
    const [seq, record] = [this.#getSeq(id), serialiseCanonicalJson(erased)];
    if (this.#unsettled.has(id)) this.#cacheAction(erased, true);
    this.#content.erasePayload(seq);
    updateActionRow(this.#db, { seq, status, clicked_request: getClickedRequest(erased), record });
    this.#payloads.delete(input_hash);
    this.#outputs.delete(id);
    return digestBytes(record);
  }

  /** Calls `save`, the transaction that stores `blobs`. Large ones are first written in time slices, which keeps it short. */
  async withStagedBlobs<T>(blobs: ReadonlyMap<string, Uint8Array>, save: () => T | Promise<T>): Promise<T> {
    if (countBytes([...blobs.values()]) <= MAX_UNSTAGED_BYTES) return save();
    const stagingSeq = (this.#lastStagingSeq -= 1);
    try {
      await runStepsAsync(this.#content.blobs.stageBlobs(stagingSeq, blobs));
      return await save();
    } finally {
      await this.#releaseStagedBlobs(stagingSeq);
    }
  }

  /** As `withStagedBlobs`, for a `save` that calls `saveOutput` with `output`. */
  async withStagedOutput<T>(output: JsonObject | undefined, save: () => T | Promise<T>): Promise<T> {
    if (!output || !isLargeJson(output)) return save();
    const blob = await runStepsAsync(createTextBlob(output, 'insertion'));
    this.#outputBlobs.set(output, blob);
    return this.withStagedBlobs(new Map([[blob.digest, blob.bytes]]), save);
  }

  /** `text` is canonical JSON. `input` is kept only where the action may have to be prepared again. */
  savePayload(
    action: ActionRecord,
    text: string | PayloadBlob,
    input: JsonObject | null,
    blobs: Map<string, Uint8Array>,
  ): void {
    const seq = this.#getSeq(action.id);
    this.#content.writePayload(seq, 'payload', text);
    const payload = typeof text === 'string' ? (JSON.parse(text) as JsonObject) : text.value;
    if (input && isDeepStrictEqual(input, removeNonce(payload)))
      this.#content.writePayload(seq, 'input', SAME_AS_PAYLOAD);
    else if (input) this.saveInput(action.id, input);
    for (const [digest, bytes] of blobs) this.#content.blobs.writeBlob(seq, digest, () => bytes);
    // A copy of an action names the same blobs, and must outlast the erasure of the original.
    if (action.supersedes && this.get(action.supersedes)?.input_hash === action.input_hash)
      this.#content.blobs.shareBlobs(this.#getSeq(action.supersedes), seq);
    this.#payloads.set(action.input_hash, payload, { size: getTextSize(text) });
  }

  /** The payload, checked against the action's digest. */
  readPayload(action: ActionRecord): JsonObject {
    if (action.erased_at)
      throw new Refusal('erased', `The content of ${action.id} was erased at ${action.erased_at}.`);
    const recent = this.#payloads.get(action.input_hash);
    if (recent) return recent;
    const text = this.#content.readPayload(this.#getSeq(action.id), 'payload');
    if (text === null || digestBytes(text) !== action.input_hash)
      throw createStoreAlteredError(`The content of ${action.id}`);
    const payload = parseStoredJson(jsonObjectSchema, text, `The content of ${action.id}`);
    // An approval, for one, reads the payload several times in a row.
    if (isLargeJson(payload)) this.#payloads.set(action.input_hash, payload, { size: text.length });
    return payload;
  }

  saveInput(id: string, input: JsonObject): void {
    this.#content.writePayload(this.#getSeq(id), 'input', JSON.stringify(input));
  }

  readInput(id: string): JsonObject | null {
    const text = this.#content.readPayload(this.#getSeq(id), 'input');
    if (text !== SAME_AS_PAYLOAD) return parsePart(id, 'input', text);
    const payload = this.#readJson(id, 'payload');
    return payload && removeNonce(payload);
  }

  readonly readBlob = (digest: string): Uint8Array => {
    const bytes = this.#content.blobs.readBlob(digest);
    if (!bytes) throw createStoreAlteredError(`The stored file ${digest}`);
    return bytes;
  };

  /** As `readBlob`, in time slices, for the window. */
  readonly loadBlob = async (digest: string): Promise<Buffer> => {
    const { blobs } = this.#content;
    const bytes = blobs.findRecentBlob(digest) ?? (await runStepsAsync(blobs.readBlobInSteps(digest)));
    if (!bytes) throw createStoreAlteredError(`The stored file ${digest}`);
    return bytes;
  };

  readonly readBlobChunks = async (digest: string): Promise<Uint8Array[]> => {
    const chunks = await runStepsAsync(this.#content.blobs.readChunks(digest));
    if (!chunks) throw createStoreAlteredError(`The stored file ${digest}`);
    return chunks;
  };

  /** What a read or a tool returned. */
  readOutput(id: string): JsonObject | null {
    return runSteps(this.readOutputInSteps(id));
  }

  /** It yields only for a large output. */
  *readOutputInSteps(id: string): Steps<JsonObject | null> {
    return (
      this.#outputs.get(id) ??
      parsePart(id, 'output', yield* this.#content.readPayloadInSteps(this.#getSeq(id), 'output'))
    );
  }

  /** Returns its size. */
  saveOutput(id: string, output: JsonObject): number {
    const text = this.#outputBlobs.get(output) ?? JSON.stringify(output);
    this.#outputBlobs.delete(output);
    this.#content.writePayload(this.#getSeq(id), 'output', text);
    const size = getTextSize(text);
    this.#db.afterCommit(() => this.#outputs.set(id, output, { size }));
    return size;
  }

  /** The progress that a provider saved for `reconcile`. */
  readProgress(id: string): JsonObject | null {
    return this.#readJson(id, 'progress');
  }

  saveProgress(id: string, progress: JsonObject): void {
    this.#content.writePayload(this.#getSeq(id), 'progress', JSON.stringify(progress));
  }

  /** If it fails, as on a full disk or a closed database, the next start releases them. */
  async #releaseStagedBlobs(stagingSeq: number): Promise<void> {
    await runStepsAsync(this.#content.blobs.releaseStagedBlobs(stagingSeq)).catch(() => undefined);
  }

  /** 0, which no action has, for an unknown `id`. */
  #getSeq(id: string): number {
    return this.#unsettled.get(id)?.seq ?? findActionSeq(this.#db, id) ?? 0;
  }

  #readJson(id: string, part: PayloadPart): JsonObject | null {
    return parsePart(id, part, this.#content.readPayload(this.#getSeq(id), part));
  }

  /** Leaves out records that cannot be decrypted. */
  #selectRecords(where: string, ...params: SqlValue[]): ActionRecord[] {
    return selectActionRows(this.#db, where, ...params)
      .filter(({ record }) => record)
      .map(parseRecord);
  }

  /** Refuses a record that cannot be decrypted. */
  #selectRecord(where: string, ...params: SqlValue[]): ActionRecord | undefined {
    return selectActionRows(this.#db, where, ...params).map(parseRecord)[0];
  }

  /** Returns the action's seq. */
  #cacheAction(action: ActionRecord, hasRow: boolean): number {
    const before = this.#unsettled.get(action.id);
    const seq = before?.seq ?? ++this.#lastSeq;
    this.#updateCaches(action.id, { action, seq, hasRow });
    this.#db.onRollback(() => this.#updateCaches(action.id, before));
    return seq;
  }

  #updateCaches(id: string, cached: CachedAction | undefined): void {
    const unsettled = cached && isUnsettled(cached.action);
    if (unsettled) this.#unsettled.set(id, cached);
    else this.#unsettled.delete(id);
    const active = unsettled && !isNotReported(cached.action);
    if (active) this.#active.set(id, cached.action);
    else this.#active.delete(id);
    if (active && cached.action.status !== 'awaiting_approval') this.#decided.set(id, cached.action);
    else this.#decided.delete(id);
  }
}
