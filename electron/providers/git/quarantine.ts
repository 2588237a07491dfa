/**
 * Holds pushed objects on disk. A push is unpacked into a temporary repository while it is checked and reviewed. From
 * then until its action ends, only the pack that approval sends is kept, under the action's id.
 */
import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, openSync, readdirSync, rmSync, statSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { isOpen, type ActionRecord } from '../../../shared/actions/action.ts';
import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import { GIT_LIMITS } from '../../../shared/providers/git/limits.ts';
import type { PushPayload } from '../../../shared/providers/git/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import { LocalRepository } from './local-repository.ts';

/** The gate stores or refuses an action well within this time of its pack being written. */
const CLAIM_TIMEOUT_MS = 10 * MINUTE_MS;
const READ_BYTES = 2 ** 19;
const GIB = 2 ** 30;

interface Usage {
  readonly agentId: string;
  bytes: number;
  /** Set until an action refers to the pack. */
  claimTimer?: NodeJS.Timeout;
}

export class Quarantine {
  readonly #directory: string;
  /** By the id of a pack, or the directory of a temporary repository. */
  readonly #usage = new Map<string, Usage>();

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Deletes whatever a crash left, and keeps the packs of `openActions`. */
  removeLeftovers(openActions: readonly ActionRecord[]): void {
    if (!existsSync(this.#directory)) return;
    const agentIds = new Map(openActions.map(({ id, agent_id }) => [id, agent_id]));
    for (const name of readdirSync(this.#directory)) {
      const agentId = agentIds.get(name);
      const path = this.#getPath(name);
      if (agentId) this.#usage.set(name, { agentId, bytes: statSync(path).size });
      else rmSync(path, { recursive: true, force: true });
    }
  }

  onActionChanged({ id, status }: ActionRecord): void {
    const usage = this.#usage.get(id);
    if (!usage) return;
    clearTimeout(usage.claimTimer);
    usage.claimTimer = undefined;
    if (!isOpen(status)) this.removePack(id);
  }

  /** The caller must pass the result to `withRepository` or `removeRepository`. */
  createRepository(cache: LocalRepository): LocalRepository {
    return new LocalRepository(this.#getPath(`incoming-${randomUUID()}`)).createLayout(cache);
  }

  async removeRepository(repository: LocalRepository): Promise<void> {
    repository.stopPrestarted();
    await rm(repository.directory, { recursive: true, force: true, maxRetries: 3 });
  }

  /** `runTask` passes what it writes there through `countBytes`, which enforces the size limits. */
  async withRepository<T>(
    agentId: string,
    repository: LocalRepository,
    runTask: (countBytes: (chunks: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>) => Promise<T>,
  ): Promise<T> {
    const usage = { agentId, bytes: 0 };
    this.#usage.set(repository.directory, usage);
    try {
      return await runTask((chunks) => this.#countBytes(usage, chunks));
    } finally {
      this.#usage.delete(repository.directory);
      await this.removeRepository(repository);
    }
  }

  /** Stores the pack of the action `id` durably. */
  async writePack(
    id: string,
    agentId: string,
    chunks: AsyncIterable<Uint8Array>,
  ): Promise<NonNullable<PushPayload['pack']>> {
    const usage: Usage = { agentId, bytes: 0 };
    this.#usage.set(id, usage);
    const hash = createHash('sha256');
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    const file = await open(this.#getPath(id), 'wx', 0o600);
    try {
      for await (const chunk of this.#countBytes(usage, chunks)) {
        hash.update(chunk);
        await file.appendFile(chunk);
      }
      await file.datasync();
    } finally {
      await file.close();
    }
    usage.claimTimer = setTimeout(() => this.removePack(id), CLAIM_TIMEOUT_MS).unref();
    return { id, sha256: hash.digest('hex'), bytes: usage.bytes };
  }

  /** The file is opened at once, so the stream outlives `removePack`. */
  openPack(id: string): Readable {
    if (this.#usage.has(id) && existsSync(this.#getPath(id)))
      return createReadStream('', { fd: openSync(this.#getPath(id), 'r'), highWaterMark: READ_BYTES });
    throw new GitRefusal('quarantine_lost', 'The objects of this push are no longer stored. Push again.');
  }

  removePack(id: string): void {
    clearTimeout(this.#usage.get(id)?.claimTimer);
    this.#usage.delete(id);
    rmSync(this.#getPath(id), { force: true });
  }

  async *#countBytes(usage: Usage, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      if ((usage.bytes += chunk.length) > GIT_LIMITS.packBytes) {
        const message = `The push exceeds the limit of ${GIT_LIMITS.packBytes / GIB} GiB. Push fewer commits at a time.`;
        throw new Refusal('too_large', message);
      }
      const agentBytes = this.#usage
        .values()
        .reduce((sum, { agentId, bytes }) => (agentId === usage.agentId ? sum + bytes : sum), 0);
      if (agentBytes > GIT_LIMITS.quarantinedBytesPerAgent) {
        const message = `An agent's open pushes may hold ${GIT_LIMITS.quarantinedBytesPerAgent / GIB} GiB in all. Wait for decisions, or withdraw some.`;
        throw new Refusal('too_many_pending', message);
      }
      yield chunk;
    }
  }

  #getPath(name: string): string {
    return join(this.#directory, name);
  }
}
