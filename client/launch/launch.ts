import { pathToFileURL } from 'node:url';
import { Refusal } from '../../shared/refusal.ts';
import { resolveBuiltFile } from '../built-file.ts';
import { resolveHome } from '../home.ts';
import { hasDisplay } from './display.ts';
import { runApp, findTrustedElectron } from './electron.ts';
import { requireSystemPackages } from './system-packages.ts';
import { resolveTestRuntime } from './test-runtime.ts';

export interface LaunchOptions {
  readonly home?: string;
  readonly practice?: boolean;
  readonly empty?: boolean;
  /** Passed on to Electron. */
  readonly flags: readonly string[];
}

export type RunPractice = (electron: string, options: LaunchOptions) => Promise<number>;

/** The practice servers are a separate bundle, so that the desktop package can omit them. */
async function launchPractice(electron: string, options: LaunchOptions): Promise<number> {
  const bundle = pathToFileURL(resolveBuiltFile('practice/main.js')).href;
  const { runPractice } = (await import(bundle)) as { runPractice: RunPractice };
  return runPractice(electron, options);
}

/** Runs the app until it quits, and returns its exit code. */
export async function launchApp(rawOptions: LaunchOptions): Promise<number> {
  if (import.meta.url.includes('/app.asar.unpacked/')) {
    throw new Refusal(
      'packaged',
      'This command line came with the desktop app. Open Countersign itself instead.',
    );
  }
  const options = { ...rawOptions, home: rawOptions.home || process.env['COUNTERSIGN_HOME'] };
  if (!options.practice && !hasDisplay()) {
    throw new Refusal(
      'no_display',
      'There is no display to open the window on. Only --practice runs without one.',
    );
  }
  requireSystemPackages(['electron']);
  const electron = await findTrustedElectron();
  if (electron && options.practice) return launchPractice(electron, options);
  if (electron) return runApp(electron, [`--home=${resolveHome(options.home)}`, ...options.flags]);

  const runtime = await resolveTestRuntime();
  if (options.home && !options.practice) {
    throw new Refusal(
      'test_runtime',
      `The test runtime is an Electron that is out of support, so it opens no real workspace. Add --practice, or accept the risk with COUNTERSIGN_ELECTRON=${runtime}`,
    );
  }
  console.error('Opening a practice workspace on the test runtime.');
  return launchPractice(runtime, options);
}
