/** A computation that yields between bounded units of work, so that its caller can serve other events. */
export type Steps<Result = void> = Generator<undefined, Result, undefined>;

/** The number of lines that one unit of work hashes or looks up. */
export const BATCH_SIZE = 4096;

export function runSteps<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
