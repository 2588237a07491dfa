import { launchApp } from '../e2e/support/app.ts';
import { measureApp, measureEmptyWindow, type LaunchMetrics } from './launch/measure-launch.ts';
import { createMaxRatioLine, computeMedian, type Line } from './line.ts';

const WARM_UP_COUNT = 3;
const TIMED_LAUNCHES = 9;
const IDLE_LAUNCHES = 3;
const IDLE_MS = 5000;
/** The Inbox is usable once the oldest request, an email, can be read. */
const READY_TEXT = 'Forty seats for twelve months';

export default async function (): Promise<Line[]> {
  const app = await launchApp({ samples: true });
  /** Medians of interleaved launches, so that changes in system load affect both equally. */
  async function compareLaunches(
    launchCount: number,
    idleMs: number,
    metric: keyof LaunchMetrics,
  ): Promise<Pick<Line, 'ours' | 'baseline'>> {
    const samples: number[] = [];
    const baseline: number[] = [];
    for (let run = 0; run < launchCount; run += 1) {
      samples.push((await measureApp(app, READY_TEXT, idleMs))[metric]);
      baseline.push((await measureEmptyWindow(app, idleMs))[metric]);
    }
    return { ours: computeMedian(samples), baseline: computeMedian(baseline) };
  }

  try {
    await app.stop();
    await compareLaunches(WARM_UP_COUNT, 500, 'ms');
    return [
      createMaxRatioLine(1.5, {
        name: 'Launch to a usable Inbox, against an empty window',
        unit: 'ms',
        ...(await compareLaunches(TIMED_LAUNCHES, 0, 'ms')),
      }),
      createMaxRatioLine(1.5, {
        name: 'Idle memory, against an empty window',
        unit: 'MB',
        ...(await compareLaunches(IDLE_LAUNCHES, IDLE_MS, 'megabytes')),
      }),
    ];
  } finally {
    await app.close();
  }
}
