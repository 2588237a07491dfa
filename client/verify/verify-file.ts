import type { RecordCheckResult, CheckerSetup } from '../../shared/verify/check-result.ts';
import { createChecker, type Checker } from '../../shared/verify/checker.ts';
import type { VerificationReport } from '../../shared/verify/report.ts';
import { verifyStream } from '../../shared/verify/stream.ts';
import type { Pins } from '../../shared/verify/trust.ts';
import type { CheckerPool } from './pool.ts';
import { readEvidence, type ReadOptions } from './read-text.ts';

/** Up to this many characters are checked on the calling thread, which is faster than starting a worker. */
const INLINE_CHARACTERS = 200 * 1024;
/** Enough to keep each worker busy while results are taken in order. It also bounds what is held in memory. */
const TASKS_PER_WORKER = 16;

async function* checkOnAllCores(
  texts: AsyncIterable<string>,
  setup: CheckerSetup,
): AsyncGenerator<RecordCheckResult[]> {
  const running: Promise<RecordCheckResult[]>[] = [];
  let inlineChecker: Checker | undefined;
  let pool: CheckerPool | undefined;
  let characters = 0;
  try {
    for await (const text of texts) {
      if ((characters += text.length) <= INLINE_CHARACTERS) {
        yield (inlineChecker ??= await createChecker(setup))(text);
        continue;
      }
      pool ??= new (await import('./pool.ts')).CheckerPool(setup);
      const task = pool.checkText(text);
      // The task is awaited later, in order. Until then its rejection must not count as unhandled.
      task.catch(() => undefined);
      running.push(task);
      for (const oldest of running.splice(0, running.length - pool.size * TASKS_PER_WORKER))
        yield await oldest;
    }
    for (const task of running) yield await task;
  } finally {
    await pool?.close();
  }
}

/** Verifies a chain, a file of chains, an export or a report. `-` is standard input. */
export function verifyFile(path: string, pins: Pins, options: ReadOptions = {}): Promise<VerificationReport> {
  return verifyStream(readEvidence(path, options), pins, checkOnAllCores);
}
