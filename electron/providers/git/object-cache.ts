/**
 * The history of a remote's branches and tags, as the app itself received it. A push is checked and reviewed against
 * it. The `tips` file lists the object ids whose whole history is present.
 */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GIT_LIMITS } from '../../../shared/providers/git/limits.ts';
import {
  decodeLine,
  encodeLine,
  encodeSection,
  PacketError,
  PacketReader,
  SIDEBAND,
} from '../../../shared/providers/git/packets.ts';
import type { RemotePayload } from '../../../shared/providers/git/payloads.ts';
import { DAY_MS } from '../../../shared/time.ts';
import { INDEX_PACK } from './commands.ts';
import { LocalRepository, type GitInput } from './local-repository.ts';
import type { Remote } from './smart-http.ts';

const MAX_IDLE_MS = 30 * DAY_MS;
/** Starting a process blocks the event loop, so the answer to the push goes first. */
const ADD_DELAY_MS = 50;
/** Each pack has two or three files. */
const MAX_PACK_FILES = 60;
const FETCH_CAPABILITIES = 'multi_ack_detailed side-band-64k thin-pack ofs-delta no-progress';

function hashName(name: string): string {
  return createHash('sha256').update(name).digest('hex').slice(0, 32);
}

function listDirectory(directory: string): string[] {
  const isDirectory = statSync(directory, { throwIfNoEntry: false })?.isDirectory();
  return isDirectory ? readdirSync(directory).map((name) => join(directory, name)) : [];
}

/** One request of protocol version 0, which every smart server speaks. */
async function* downloadPack(remote: Remote, wants: string[], haves: string[]): AsyncGenerator<Uint8Array> {
  const request = [
    encodeSection(wants.map((oid, index) => `want ${oid}${index === 0 ? ` ${FETCH_CAPABILITIES}` : ''}`)),
    ...haves.map((oid) => encodeLine(`have ${oid}`)),
    encodeLine('done'),
  ];
  const body = await remote.callService('git-upload-pack', Buffer.from(request.join('')));
  try {
    for await (const { data } of new PacketReader(body).readSection()) {
      if (data[0] === SIDEBAND.data) yield data.subarray(1);
      else if (data[0] !== SIDEBAND.progress && !/^(?:ACK|NAK)/.test(decodeLine(data)))
        throw new PacketError(decodeLine(data).replace(/^(?:\p{Cc}|ERR )/u, ''));
    }
  } finally {
    body.destroy();
  }
}

export class ObjectCache {
  readonly repository: LocalRepository;
  readonly #tipsFile: string;
  /** Changes run one at a time. */
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(directory: string) {
    this.repository = new LocalRepository(directory);
    this.#tipsFile = join(directory, 'tips');
  }

  /** False until the first download has begun. */
  get exists(): boolean {
    return existsSync(this.repository.packDirectory);
  }

  /** Downloads what is missing of the history of `refs`. */
  fetchHistory(remote: Remote, refs: ReadonlyMap<string, string>): Promise<void> {
    return this.#queueChange(async (tips) => {
      const oids = new Set(refs.values());
      const missing = [...oids.difference(tips)];
      if (missing.length === 0) return;
      await this.#indexPack(downloadPack(remote, missing, [...tips])).catch((error: unknown) => {
        throw remote.toRefusal(error);
      });
      this.#saveTips(oids);
    });
  }

  /** Adds a pack that the remote accepted, so that the next push need not download it. */
  addPushedPack(pack: GitInput, newOids: readonly string[]): Promise<void> {
    return this.#queueChange(async (tips) => {
      await sleep(ADD_DELAY_MS);
      // The cache may have been deleted since the pack was built, so its links are checked again.
      await this.#indexPack(pack, '--strict');
      this.#saveTips(tips.union(new Set(newOids)));
    });
  }

  #queueChange(applyChange: (tips: Set<string>) => Promise<void>): Promise<void> {
    const change = this.#lastChange.then(() => {
      if (existsSync(this.#tipsFile))
        return applyChange(new Set(readFileSync(this.#tipsFile, 'utf8').match(/[0-9a-f]{40}/g)));
      this.repository.createLayout();
      return applyChange(new Set());
    });
    this.#lastChange = change.catch(() => {});
    return change;
  }

  async #indexPack(pack: GitInput, ...options: string[]): Promise<void> {
    const { repository } = this;
    try {
      await repository.runGit(
        [...INDEX_PACK, `--max-input-size=${GIT_LIMITS.cacheDownloadBytes}`, ...options],
        pack,
      );
    } finally {
      // A failed or killed download leaves its partial file.
      for (const file of listDirectory(repository.packDirectory))
        if (/tmp_\w+$/.test(file)) rmSync(file, { force: true });
    }
    if (readdirSync(repository.packDirectory).length > MAX_PACK_FILES)
      await repository.runGit(['repack', '--geometric=2', '-d', '-n', '-q', '--no-write-bitmap-index']);
  }

  #saveTips(oids: ReadonlySet<string>): void {
    writeFileSync(`${this.#tipsFile}.new`, [...oids].join('\n'));
    renameSync(`${this.#tipsFile}.new`, this.#tipsFile);
  }
}

interface RepositoryEntry {
  readonly caches: Map<string, ObjectCache>;
  userCount: number;
  isDiscarded: boolean;
}

/** One cache for each URL and account, grouped by repository name. */
export class ObjectCaches {
  readonly #directory: string;
  readonly #inUse = new Map<string, RepositoryEntry>();
  #backgroundTasks = Promise.resolve();

  constructor(directory: string) {
    this.#directory = directory;
  }

  async withCache<T>(pinned: RemotePayload, runTask: (cache: ObjectCache) => Promise<T>): Promise<T> {
    const directory = this.#getDirectory(pinned.repository);
    const entry: RepositoryEntry = this.#inUse.get(directory) ?? {
      caches: new Map(),
      userCount: 0,
      isDiscarded: false,
    };
    this.#inUse.set(directory, entry);
    const name = hashName(`${pinned.account} ${pinned.url}`);
    const cache = entry.caches.get(name) ?? new ObjectCache(join(directory, name));
    entry.caches.set(name, cache);
    entry.userCount += 1;
    try {
      return await runTask(cache);
    } finally {
      if ((entry.userCount -= 1) === 0) {
        this.#inUse.delete(directory);
        if (entry.isDiscarded) rmSync(directory, { recursive: true, force: true });
      }
    }
  }

  /** Runs a task whose failure does not matter. */
  startTask(pinned: RemotePayload, runTask: (cache: ObjectCache) => Promise<void>): void {
    this.#backgroundTasks = Promise.allSettled([this.#backgroundTasks, this.withCache(pinned, runTask)]).then(
      () => {},
    );
  }

  waitUntilIdle(): Promise<void> {
    return this.#backgroundTasks;
  }

  /** Deletes the caches of `repository`, at once or when their last user has finished. */
  discardRepository(repository: string): void {
    const directory = this.#getDirectory(repository);
    const entry = this.#inUse.get(directory);
    if (entry) entry.isDiscarded = true;
    else rmSync(directory, { recursive: true, force: true });
  }

  /** Call it before any cache is in use. */
  removeIdleCaches(nowMs: number): void {
    for (const directory of listDirectory(this.#directory).flatMap(listDirectory)) {
      const changedMs = statSync(join(directory, 'tips'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (nowMs - changedMs > MAX_IDLE_MS) rmSync(directory, { recursive: true, force: true });
    }
  }

  #getDirectory(repository: string): string {
    return join(this.#directory, hashName(repository.toLowerCase()));
  }
}
