/** The entry point of `AnalysisWorker`'s thread. */
import { parentPort } from 'node:worker_threads';
import type { AnalysisJob, AnalysisReply } from './analysis-worker.ts';
import { analyseCommand } from './analyse.ts';

async function runJob({ id, request, environment }: AnalysisJob): Promise<AnalysisReply> {
  try {
    return { id, analysis: await analyseCommand(request, environment) };
  } catch (error) {
    return { id, error };
  }
}

parentPort?.on(
  'message',
  (job: AnalysisJob) => void runJob(job).then((reply) => parentPort?.postMessage(reply)),
);
