import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { resolveBuiltFile } from '../../client/built-file.ts';
import { resolveAnyElectron } from '../../client/launch/electron.ts';
import { TEST_FLAGS, type App } from '../../e2e/support/app.ts';

export interface LaunchMetrics {
  /** From starting the process to the first frame that shows the text. */
  readonly ms: number;
  /** The working sets of all the app's processes, after idling. */
  readonly megabytes: number;
}

async function measureLaunch(flags: readonly string[], env: NodeJS.ProcessEnv): Promise<LaunchMetrics> {
  const electron = await resolveAnyElectron();
  const start = performance.now();
  const child = spawn(electron, [join(import.meta.dirname, 'probe.cjs'), ...flags], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: 120_000,
  });
  const closed = once(child, 'close');
  let [ms, kilobytes] = [NaN, NaN];
  for await (const line of createInterface(child.stdout)) {
    if (line === 'painted') ms = performance.now() - start;
    else if (/^\d+$/.test(line)) kilobytes = Number(line);
  }
  await closed;
  if (Number.isNaN(ms + kilobytes)) throw new Error(`The window never showed "${env['BENCH_TEXT']}"`);
  return { ms, megabytes: kilobytes / 1024 };
}

/** Launches a stopped app with no debugger attached, until its window shows `text`. */
export function measureApp(app: App, text: string, idleMs = 0): Promise<LaunchMetrics> {
  const probe = {
    BENCH_MAIN: resolveBuiltFile('main/main.cjs'),
    BENCH_TEXT: text,
    BENCH_IDLE_MS: String(idleMs),
  };
  return measureLaunch(app.flags, { ...app.env, ...probe });
}

/** The same for an empty window, in the same environment. */
export function measureEmptyWindow(app: App, idleMs = 0): Promise<LaunchMetrics> {
  const probe = {
    BENCH_MAIN: join(import.meta.dirname, 'empty.cjs'),
    BENCH_TEXT: 'Empty',
    BENCH_IDLE_MS: String(idleMs),
  };
  return measureLaunch(TEST_FLAGS, { ...app.env, ...probe, BENCH_DATA: join(app.home, 'empty-window') });
}
