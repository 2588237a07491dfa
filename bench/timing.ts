import { computeMedian } from './line.ts';

/** The maximum latency that users perceive as instant. */
export const RESPONSIVE_MS = 100;

export async function measureElapsedMs(operation: () => unknown): Promise<number> {
  const start = performance.now();
  await operation();
  return performance.now() - start;
}

/** The median time of each function. Calls are interleaved, so that system load affects both equally. */
export async function measureInterleaved(
  rounds: number,
  runMeasured: (round: number) => unknown,
  runBaseline: (round: number) => unknown,
): Promise<{ ours: number; baseline: number; unit: 'ms' }> {
  const times = { ours: [] as number[], baseline: [] as number[] };
  for (let round = 0; round < rounds; round += 1) {
    times.ours.push(await measureElapsedMs(() => runMeasured(round)));
    times.baseline.push(await measureElapsedMs(() => runBaseline(round)));
  }
  return { ours: computeMedian(times.ours), baseline: computeMedian(times.baseline), unit: 'ms' };
}
