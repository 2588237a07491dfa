/** Empty quarantines whose git processes already run, so that a push does not wait for them to start. */
import { LRUCache } from 'lru-cache';
import type { RemotePayload } from '../../../shared/providers/git/payloads.ts';
import { MINUTE_MS } from '../../../shared/time.ts';
import { PUSH_COMMANDS } from './commands.ts';
import type { LocalRepository } from './local-repository.ts';
import type { ObjectCache } from './object-cache.ts';
import type { Quarantine } from './quarantine.ts';

const MAX_SPARE_COUNT = 4;
const LIFETIME_MS = 5 * MINUTE_MS;

function getKey({ url, account }: RemotePayload): string {
  return `${url} ${account}`;
}

/** At most one for each remote and account. */
export class SpareRepositories {
  readonly #quarantine: Quarantine;
  readonly #spares = new LRUCache<string, LocalRepository>({
    max: MAX_SPARE_COUNT,
    ttl: LIFETIME_MS,
    ttlAutopurge: true,
    dispose: (repository, _key, reason) => {
      // One that cannot be removed now is removed at the next start.
      if (reason !== 'delete') this.#quarantine.removeRepository(repository).catch(() => {});
    },
  });

  constructor(quarantine: Quarantine) {
    this.#quarantine = quarantine;
  }

  prepareRepository(pinned: RemotePayload, cache: ObjectCache): void {
    // git ignores an alternate that does not exist when it starts.
    if (!cache.exists || this.#spares.has(getKey(pinned))) return;
    const repository = this.#quarantine.createRepository(cache.repository);
    this.#spares.set(getKey(pinned), repository);
    repository.prestartGit(PUSH_COMMANDS).catch(() => {});
  }

  /** The spare repository, or else a new one. */
  takeRepository(pinned: RemotePayload, cache: ObjectCache): LocalRepository {
    const spare = this.#spares.get(getKey(pinned));
    this.#spares.delete(getKey(pinned));
    return spare ?? this.#quarantine.createRepository(cache.repository);
  }

  async removeAll(): Promise<void> {
    const spares = [...this.#spares.values()];
    this.#spares.clear();
    await Promise.allSettled(spares.map((spare) => this.#quarantine.removeRepository(spare)));
  }
}
