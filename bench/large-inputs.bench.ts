/** Large inputs in the real app. `BENCH_INPUTS` is a regular expression that selects inputs by name. */
import { launchApp } from '../e2e/support/app.ts';
import { measureLongestBlockMs } from './large-inputs/event-loop.ts';
import { LARGE_INPUTS } from './large-inputs/inputs.ts';
import { measureLockfile } from './large-inputs/lockfile.ts';
import { createMaxRatioLine, type Line } from './line.ts';
import { RESPONSIVE_MS } from './timing.ts';

const SELECTED_INPUTS = new RegExp(process.env['BENCH_INPUTS'] ?? '');

export default async function measureLargeInputs(): Promise<Line[]> {
  const app = await launchApp();
  try {
    const lines = SELECTED_INPUTS.test('lockfile') ? await measureLockfile(app) : [];
    let worst = { name: '', blockedMs: 0 };
    for (const [name, prepareInput] of Object.entries(LARGE_INPUTS)) {
      if (!SELECTED_INPUTS.test(name)) continue;
      using cleanup = new DisposableStack();
      const blockedMs = await measureLongestBlockMs(app, await prepareInput(app, cleanup));
      console.error(`${name}: ${blockedMs.toFixed(0)} ms`);
      if (blockedMs > worst.blockedMs) worst = { name, blockedMs };
    }
    if (!worst.name) return lines;
    const name = `Longest block of the main process, on any input within the limits (${worst.name})`;
    return [
      ...lines,
      createMaxRatioLine(1, { name, ours: worst.blockedMs, baseline: RESPONSIVE_MS, unit: 'ms' }),
    ];
  } finally {
    await app.close();
  }
}
