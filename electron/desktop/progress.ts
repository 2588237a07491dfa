import type { Host } from './host.ts';

const PROGRESS_INTERVAL_MS = 100;

/** Returns a callback that sends the window `progress` events for `job`, at most one in each interval. */
export function createProgressEmitter(host: Host, job: string): (done: number, total: number) => void {
  let nextEmitMs = 0;
  return (done, total) => {
    if (performance.now() < nextEmitMs) return;
    nextEmitMs = performance.now() + PROGRESS_INTERVAL_MS;
    host.emit('progress', { job, done, total });
  };
}
