import { Refusal } from '../../shared/refusal.ts';

/** Jobs that have not started after this long wait for the next group, so that a group never stalls the event loop. */
const MAX_GROUP_MS = 20;

interface Connection {
  transaction<T>(work: () => T): T;
  runInSavepoint<T>(work: () => T): { result: T; afterCommit: (() => void)[] };
}

interface Job {
  readonly work: () => unknown;
  /** Settles the job's promise with what `getResult` returns or throws. */
  readonly settle: (getResult: () => unknown) => void;
}

/**
 * Commits the jobs that were queued in one iteration of the event loop with one sync. A group runs synchronously from
 * `BEGIN` to `COMMIT`, so no other code can read a change that is not yet on disk.
 */
export class GroupCommit {
  readonly #db: Connection;
  readonly #queue: Job[] = [];
  #isScheduled = false;

  constructor(db: Connection) {
    this.#db = db;
  }

  enqueueWork<T>(work: () => T): Promise<T> {
    this.#scheduleGroup();
    return new Promise((resolve, reject) => {
      const settle = (getResult: () => unknown): void => {
        try {
          resolve(getResult() as T);
        } catch (error) {
          reject(error);
        }
      };
      this.#queue.push({ work, settle });
    });
  }

  #scheduleGroup(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      const results = this.#queue.length > 1 ? this.#commitGroup() : [];
      // A lone job needs no savepoint.
      for (const [index, { work, settle }] of this.#queue.splice(0, results.length || 1).entries())
        settle(results[index] ?? (() => this.#db.transaction(work)));
      if (this.#queue.length > 0) this.#scheduleGroup();
    });
  }

  /**
   * Runs jobs from the head of the queue. Returns an entry for each that it ran: the getter of its result, or undefined
   * if the group was rolled back. Such a job runs again alone, so that only the job which caused the failure fails.
   */
  #commitGroup(): ((() => unknown) | undefined)[] {
    const deadline = performance.now() + MAX_GROUP_MS;
    const results: (() => unknown)[] = [];
    try {
      this.#db.transaction(() => {
        for (const job of this.#queue) {
          results.push(this.#runJob(job));
          if (performance.now() > deadline) break;
        }
      });
      return results;
    } catch {
      return results.map(() => undefined);
    }
  }

  /** A refusal is withheld until the commit too, since it may depend on the change of an earlier job. */
  #runJob({ work }: Job): () => unknown {
    try {
      const { result, afterCommit } = this.#db.runInSavepoint(work);
      return () => {
        for (const callback of afterCommit) callback();
        return result;
      };
    } catch (error) {
      // After another error, such as a full disk, SQLite may have ended the transaction.
      if (!(error instanceof Refusal)) throw error;
      return () => {
        throw error;
      };
    }
  }
}
