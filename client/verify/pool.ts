import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import type { RecordCheckResult, CheckerSetup } from '../../shared/verify/check-result.ts';
import { resolveBuiltFile } from '../built-file.ts';

/** Almost all of a worker's allocations are short-lived, so a small young generation costs no time. */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 8 };

/** By this task the workers' young generations are at their limit, and the main thread's is a few times that. */
const WARM_UP_TASK_COUNT = 500;
const IS_IN_APP = process.versions['electron'] !== undefined;

/**
 * The ids that the audit retains make V8 double the main thread's young generation up to 128 MB, and let the old one
 * reach four times its live size. `resourceLimits` is only for workers, and V8 reads size limits only at start-up.
 */
function limitHeapGrowth(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=50');
}

interface Task {
  readonly resolve: (results: RecordCheckResult[]) => void;
  readonly reject: (error: unknown) => void;
}

interface PoolWorker {
  readonly worker: Worker;
  /** A FIFO queue: a worker responds in request order. */
  readonly tasks: Task[];
}

/** Up to one checker for each core. Another is started only when all are busy. */
export class CheckerPool {
  readonly size = availableParallelism();
  readonly #setup: CheckerSetup;
  readonly #workers: PoolWorker[] = [];
  #failure: Error | undefined;
  #taskCount = 0;

  constructor(setup: CheckerSetup) {
    this.#setup = setup;
  }

  checkText(text: string): Promise<RecordCheckResult[]> {
    if (this.#failure) return Promise.reject(this.#failure);
    if (++this.#taskCount === WARM_UP_TASK_COUNT && !IS_IN_APP) limitHeapGrowth();
    const [leastBusy] = this.#workers.toSorted((left, right) => left.tasks.length - right.tasks.length);
    const { worker, tasks } =
      leastBusy && (leastBusy.tasks.length === 0 || this.#workers.length === this.size)
        ? leastBusy
        : this.#startWorker();
    worker.postMessage(text);
    return new Promise((resolve, reject) => tasks.push({ resolve, reject }));
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.map(({ worker }) => worker.terminate()));
  }

  #startWorker(): PoolWorker {
    const options = { workerData: this.#setup, resourceLimits: WORKER_LIMITS };
    // The app loads code only from its own bundle, which a package keeps in its archive.
    const script = IS_IN_APP ? 'main/verify-worker.cjs' : 'cli/verify-worker.js';
    const poolWorker: PoolWorker = { worker: new Worker(resolveBuiltFile(script), options), tasks: [] };
    poolWorker.worker
      .on('message', (results: RecordCheckResult[]) => poolWorker.tasks.shift()?.resolve(results))
      .on('error', (error: Error) => {
        this.#failure = error;
        for (const task of poolWorker.tasks.splice(0)) task.reject(error);
      });
    this.#workers.push(poolWorker);
    return poolWorker;
  }
}
