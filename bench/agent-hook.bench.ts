/** How long the real Claude Code waits for the hook on a command that runs by rule, against cc-safety-net's hook. */
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { computeMedian, createMaxRatioLine, type Line } from './line.ts';

const ROUND_COUNT = 60;
const MAX_RATIO = 0.5;

type CallTimes = Record<'none' | 'peer' | 'bridge' | 'process', number[]>;

export default async function measureHookWait(): Promise<Line[]> {
  if (process.platform !== 'linux') {
    console.error('Skipped agent-hook: Claude Code is run in a Linux network namespace.');
    return [];
  }
  const app = fork(join(import.meta.dirname, 'mcp/app.ts'), [
    join(import.meta.dirname, 'mcp/echo-server.js'),
  ]);
  try {
    const [workspace] = (await once(app, 'message')) as [Record<string, string>];
    const script = join(import.meta.dirname, '../e2e/agents/support/time-hooks.ts');
    const output = execFileSync(process.execPath, [script, String(ROUND_COUNT)], {
      env: { ...process.env, ...workspace },
      encoding: 'utf8',
    });
    const times = JSON.parse(output) as CallTimes;
    const getAddedMs = (name: keyof CallTimes): number =>
      computeMedian(times[name]) - computeMedian(times.none);
    const createLine = (form: 'bridge' | 'process', label: string): Line =>
      createMaxRatioLine(MAX_RATIO, {
        name: `Claude Code's wait for the hook ${label}, against cc-safety-net`,
        ours: getAddedMs(form),
        baseline: getAddedMs('peer'),
        unit: 'ms',
      });
    return [createLine('bridge', 'in the bridge'), createLine('process', 'as two processes')];
  } finally {
    app.disconnect();
  }
}
