/** Receives the objects of a push into the quarantine, and keeps them there while the gate prepares its action. */
import { LRUCache } from 'lru-cache';
import { digestJson } from '../../../shared/protocol/digest.ts';
import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import type { RefList, RefUpdate } from '../../../shared/providers/git/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import { INDEX_RECEIVED_PACK } from './commands.ts';
import { GitCommandError, type LocalRepository } from './local-repository.ts';
import type { ObjectCaches } from './object-cache.ts';
import { preloadBlobs } from './preload-blobs.ts';
import { listProtectedRefs } from './protected-branches.ts';
import type { Quarantine } from './quarantine.ts';
import { checkRefsUnmoved, normaliseUpdates, sortUpdates } from './ref-updates.ts';
import type { Advertisement, Remote } from './smart-http.ts';
import type { SpareRepositories } from './spare-repositories.ts';

const MAX_SNAPSHOT_COUNT = 32;

export interface Snapshot extends Advertisement {
  /** By `performance.now()`. */
  readonly listedMs: number;
  readonly defaultBranch: Promise<string | null>;
}

export interface IncomingPush {
  readonly agentId: string;
  readonly remote: Remote;
  readonly updates: readonly RefUpdate[];
  /** From the agent, so they decide only what is read early. */
  readonly preloadOids?: readonly string[];
}

export interface ReceivedPush {
  /** The pushed objects, with the remote's history behind them. */
  readonly repository: LocalRepository;
  readonly snapshot: Snapshot;
  readonly protectedRefs: Promise<ReadonlySet<string>>;
  readonly preloadedBlobs: Promise<ReadonlyMap<string, Buffer>>;
}

interface Upload {
  /** A refusal is thrown when the action is prepared, so that the gate records it. */
  readonly result: ReceivedPush | Refusal;
  readonly finished: Promise<unknown>;
  /** The action that was prepared from it. */
  executionId?: string;
}

export function toInvalidObjectsRefusal(error: unknown): unknown {
  if (!(error instanceof GitCommandError)) return error;
  return new GitRefusal(
    'invalid_objects',
    `git refuses the pushed objects: ${error.message.replaceAll('\n', '; ')}`,
  );
}

/** For a promise that is started early and may never be awaited. */
function suppressUnhandled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

function getUploadKey({ agentId, remote, updates }: IncomingPush): string {
  return digestJson([agentId, remote.pinned, sortUpdates(updates)]);
}

function getSnapshotKey(agentId: string, { pinned }: Remote): string {
  return `${agentId} ${pinned.url} ${pinned.account}`;
}

export class PushReceiver {
  readonly #quarantine: Quarantine;
  readonly #caches: ObjectCaches;
  /** What each agent's git was last shown. The push that follows takes it, which saves two requests. */
  readonly #snapshots = new LRUCache<string, Snapshot>({ max: MAX_SNAPSHOT_COUNT, ttl: MINUTE_MS });
  readonly #spares: SpareRepositories;
  readonly #uploads = new Map<string, Upload>();

  constructor(quarantine: Quarantine, caches: ObjectCaches, spares: SpareRepositories) {
    this.#spares = spares;
    this.#quarantine = quarantine;
    this.#caches = caches;
  }

  async listRefs(agentId: string, remote: Remote): Promise<RefList> {
    const snapshot = await this.#caches.withCache(remote.pinned, async (cache) => {
      this.#spares.prepareRepository(remote.pinned, cache);
      const listed = await readSnapshot(remote);
      await cache.fetchHistory(remote, listed.refs);
      return listed;
    });
    this.#snapshots.set(getSnapshotKey(agentId, remote), snapshot);
    return { refs: Object.fromEntries(snapshot.refs), atomic: snapshot.capabilities.has('atomic') };
  }

  /** Stores and checks `pack`, then calls `proposePush`, whose preparation finds the objects. */
  async receiveUpload<T>(
    push: IncomingPush,
    pack: AsyncIterable<Uint8Array> | null,
    proposePush: () => Promise<T>,
  ): Promise<T> {
    let isReceived = false;
    try {
      return await this.#receivePack(push, pack, (received) => {
        isReceived = true;
        return this.#offerUpload(push, received, proposePush);
      });
    } catch (error) {
      if (isReceived || !(error instanceof Refusal)) throw error;
      return this.#offerUpload(push, error, proposePush);
    }
  }

  /** Uses the upload of this push if there is one, and otherwise receives `fallbackPack`. */
  async withObjects<T>(
    push: IncomingPush & { readonly executionId: string },
    fallbackPack: AsyncIterable<Uint8Array> | null,
    runTask: (received: ReceivedPush) => Promise<T>,
  ): Promise<T> {
    const upload = this.#uploads.get(getUploadKey(push));
    if (!upload) return this.#receivePack(push, fallbackPack, runTask);
    if (upload.result instanceof Refusal) throw upload.result;
    upload.executionId = push.executionId;
    return runTask(upload.result);
  }

  /** Defined only while the action's proposal is under way, which means that it ran without waiting. */
  findSnapshot(executionId: string): Snapshot | undefined {
    const result = this.#uploads.values().find((upload) => upload.executionId === executionId)?.result;
    return result instanceof Refusal ? undefined : result?.snapshot;
  }

  async #offerUpload<T>(
    push: IncomingPush,
    result: Upload['result'],
    proposePush: () => Promise<T>,
  ): Promise<T> {
    const key = getUploadKey(push);
    for (let earlier; (earlier = this.#uploads.get(key));) await earlier.finished;
    const { promise: finished, resolve: finishUpload } = Promise.withResolvers<void>();
    const upload: Upload = { result, finished };
    this.#uploads.set(key, upload);
    try {
      return await proposePush();
    } catch (error) {
      if (upload.executionId) this.#quarantine.removePack(upload.executionId);
      throw error;
    } finally {
      this.#uploads.delete(key);
      finishUpload();
    }
  }

  async #receivePack<T>(
    { agentId, remote, updates, preloadOids = [] }: IncomingPush,
    pack: AsyncIterable<Uint8Array> | null,
    runTask: (received: ReceivedPush) => Promise<T>,
  ): Promise<T> {
    const snapshotKey = getSnapshotKey(agentId, remote);
    const shown = this.#snapshots.get(snapshotKey);
    this.#snapshots.delete(snapshotKey);
    const normalised = normaliseUpdates(updates);
    const isCurrent = shown && updates.every(({ ref, old_oid }) => (shown.refs.get(ref) ?? null) === old_oid);
    const snapshot = isCurrent ? shown : await readSnapshot(remote);
    checkRefsUnmoved(normalised, snapshot.refs);
    const protectedRefs = suppressUnhandled(listProtectedRefs(remote, normalised));
    return this.#caches.withCache(remote.pinned, async (cache) => {
      await cache.fetchHistory(remote, snapshot.refs);
      const repository = this.#spares.takeRepository(remote.pinned, cache);
      return this.#quarantine.withRepository(agentId, repository, async (countBytes) => {
        const preloadedBlobs = preloadBlobs(repository, preloadOids);
        // Connectivity is checked later, when the objects that the updates reach are packed.
        if (pack) {
          await repository.runGit(INDEX_RECEIVED_PACK, countBytes(pack)).catch((error: unknown) => {
            throw toInvalidObjectsRefusal(error);
          });
        }
        return runTask({ repository, snapshot, protectedRefs, preloadedBlobs });
      });
    });
  }
}

async function readSnapshot(remote: Remote): Promise<Snapshot> {
  const listing = remote.listRefs();
  const defaultBranch = suppressUnhandled(remote.readDefaultBranch());
  return { ...(await listing), listedMs: performance.now(), defaultBranch };
}
