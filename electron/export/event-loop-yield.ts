import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 4;

/**
 * Await it between steps of long work. It yields to the event loop every `SLICE_MS`, and throws once `signal` aborts.
 */
export type YieldToEventLoop = () => Promise<void>;

export function createEventLoopYield(signal: AbortSignal): YieldToEventLoop {
  let deadlineMs = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < deadlineMs) return;
    await setImmediate();
    signal.throwIfAborted();
    deadlineMs = performance.now() + SLICE_MS;
  };
}
