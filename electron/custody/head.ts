import { base64 } from '@scure/base';
import * as z from 'zod';
import { Frontier } from '../../shared/custody/merkle.ts';
import type { IntegrityFinding } from '../../shared/ipc/workspace.ts';
import { getErrorMessage } from '../../shared/refusal.ts';
import { type Keychain, readEntry } from '../keys/keychain.ts';
import { RetryBackoff } from '../keys/retry-backoff.ts';

/** The debounce delay, which batches the commits of one action into one keychain write. */
const WRITE_DELAY_MS = 25;

const countSchema = z.int().nonnegative();
export const headSchema = z.strictObject({
  size: countSchema,
  root: z.base64(),
  /** Stored in the keychain, so that neither a restart nor another database edit lifts a hold. */
  findings: z.array(z.custom<IntegrityFinding>()),
  /** The log size and the number of corrupt events when the principal last acknowledged a hold. */
  accepted: z.strictObject({ size: countSchema, faults: countSchema }),
});

/** The custody log's head as it is stored in the keychain. */
export type Head = Readonly<z.infer<typeof headSchema>>;

export const EMPTY_HEAD: Head = {
  size: 0,
  root: base64.encode(new Frontier().computeRoot()),
  findings: [],
  accepted: { size: 0, faults: 0 },
};

function getEntryName(workspaceId: string): string {
  return `${workspaceId}/head`;
}

export function readHead(keychain: Keychain, workspaceId: string): Promise<Head | null> {
  return readEntry(keychain, getEntryName(workspaceId), headSchema);
}

export function writeHead(keychain: Keychain, workspaceId: string, head: Head): Promise<void> {
  return keychain.set(getEntryName(workspaceId), JSON.stringify(head));
}

/** Keeps the keychain's head up to date without making a commit wait for it. */
export class HeadWriter {
  /** Why the latest write failed. It is tried again until one succeeds. */
  problem: string | null = null;
  readonly #writeHead: () => Promise<void>;
  readonly #onProblem: () => void;
  readonly #backoff = new RetryBackoff();
  #writeTimer: NodeJS.Timeout | undefined;
  #writing: Promise<void> = Promise.resolve();
  #stale = false;
  #closed = false;

  /** `write` stores the current head. `onProblem` is called whenever `problem` changes. */
  constructor(write: () => Promise<void>, onProblem: () => void) {
    this.#writeHead = write;
    this.#onProblem = onProblem;
  }

  scheduleWrite(): void {
    this.#stale = true;
    if (this.problem === null) this.#writeTimer ??= setTimeout(() => void this.flushHead(), WRITE_DELAY_MS);
  }

  /** Resolves once the current head is in the keychain, or once the write has failed and `problem` is set. */
  flushHead(): Promise<void> {
    clearTimeout(this.#writeTimer);
    this.#writeTimer = undefined;
    this.#writing = this.#writing.then(() => this.#writeIfStale());
    return this.#writing;
  }

  async close(): Promise<void> {
    await this.flushHead();
    this.#closed = true;
    this.#backoff.cancelRetry();
  }

  async #writeIfStale(): Promise<void> {
    if (!this.#stale || this.#closed) return;
    this.#stale = false;
    const previousProblem = this.problem;
    try {
      await this.#writeHead();
      this.problem = null;
      this.#backoff.cancelRetry();
      if (this.#stale) this.scheduleWrite();
    } catch (error) {
      this.#stale = true;
      this.problem = getErrorMessage(error);
      this.#backoff.scheduleRetry(error, () => void this.flushHead());
    }
    if (this.problem !== previousProblem) this.#onProblem();
  }
}
