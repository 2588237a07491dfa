import { addAbortListener } from 'node:events';

/** Rejects with `signal.reason` once `signal` aborts. The work behind `promise` continues. */
export function raceWithAbort<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason as Error));
    void promise.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
