/** An analysis is synchronous, and a long command or a large directory tree can make it take a second. */
import { SHARE_ENV, Worker } from 'node:worker_threads';
import { resolveBuiltFile } from '../../../../client/built-file.ts';
import type { CommandAnalysis } from '../../../../shared/providers/host/analysis.ts';
import type { analyseCommand, CommandRequest } from './analyse.ts';
import type { AnalysisEnvironment } from './scope.ts';

export interface AnalysisJob {
  readonly id: number;
  readonly request: CommandRequest;
  readonly environment: AnalysisEnvironment;
}

export type AnalysisReply = { readonly id: number } & (
  { readonly analysis: CommandAnalysis } | { readonly error: unknown }
);

/** Runs `analyseCommand` on one thread, which starts at the first call and again after a crash. */
export class AnalysisWorker {
  readonly #script: string;
  readonly #pendingJobs = new Map<number, PromiseWithResolvers<CommandAnalysis>>();
  #worker: Worker | undefined;
  #lastId = 0;

  constructor(script: string) {
    this.#script = script;
  }

  readonly analyseCommand: typeof analyseCommand = (request, environment) => {
    const worker = (this.#worker ??= this.#startWorker());
    const [id, pending] = [(this.#lastId += 1), Promise.withResolvers<CommandAnalysis>()];
    worker.postMessage({ id, request, environment } satisfies AnalysisJob);
    this.#pendingJobs.set(id, pending);
    worker.ref();
    return pending.promise;
  };

  #startWorker(): Worker {
    const worker = new Worker(this.#script, { env: SHARE_ENV });
    let failure: unknown = new Error('The thread that analyses commands exited');
    return worker
      .on('message', (reply: AnalysisReply) => {
        const pending = this.#pendingJobs.get(reply.id);
        this.#pendingJobs.delete(reply.id);
        if (this.#pendingJobs.size === 0) worker.unref();
        if ('error' in reply) pending?.reject(reply.error);
        else pending?.resolve(reply.analysis);
      })
      .on('error', (error) => (failure = error))
      .on('exit', () => {
        this.#worker = undefined;
        for (const { reject } of this.#pendingJobs.values()) reject(failure);
        this.#pendingJobs.clear();
      });
  }
}

let sharedWorker: AnalysisWorker | undefined;

/** Off the main thread in the app. Plain Node has no window to keep responsive, and no bundle to start a thread from. */
export async function loadCommandAnalyser(): Promise<typeof analyseCommand> {
  if (!process.versions['electron']) return (await import('./analyse.ts')).analyseCommand;
  return (sharedWorker ??= new AnalysisWorker(resolveBuiltFile('main/shell-worker.cjs'))).analyseCommand;
}
