import type { App } from '../../e2e/support/app.ts';

/** The longest interval between two turns of the main process's event loop while `operation` runs. */
export async function measureLongestBlockMs({ electron }: App, operation: () => unknown): Promise<number> {
  const histogram = await electron.evaluateHandle(async () => {
    const monitor = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
    monitor.enable();
    return monitor;
  });
  await operation();
  return histogram.evaluate(async (monitor) => {
    monitor.disable();
    return monitor.max / 1e6;
  });
}
