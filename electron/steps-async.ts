import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Steps } from '../shared/diff/steps.ts';

const TIME_SLICE_MS = 8;

/** Concurrent computations would each take a time slice in the same turn of the event loop. */
const runExclusively = pLimit(1);
let sliceStartMs = 0;

/** Runs `steps` until they end or the time slice does. */
async function runTimeSlice<Result>(steps: Steps<Result>): Promise<IteratorResult<undefined, Result>> {
  const isSliceOver = (): boolean => performance.now() - sliceStartMs > TIME_SLICE_MS;
  if (isSliceOver()) {
    await yieldToEventLoop();
    sliceStartMs = performance.now();
  }
  for (;;) {
    const step = steps.next();
    if (step.done || isSliceOver()) return step;
  }
}

/** Undefined if `steps` have not ended after `timeoutMs`. They can then be continued. */
export function tryRunSteps<Result>(steps: Steps<Result>, timeoutMs: number): Result | undefined {
  for (const deadlineMs = performance.now() + timeoutMs; performance.now() < deadlineMs;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
  return undefined;
}

/** As `runSteps`, but yields to the event loop after each `TIME_SLICE_MS` of work. */
export async function runStepsAsync<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    const step = await runExclusively(() => runTimeSlice(steps));
    if (step.done) return step.value;
  }
}
