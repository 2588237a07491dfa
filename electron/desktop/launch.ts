import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { app } from 'electron';
import { resolveHome } from '../../client/home.ts';
import { Refusal } from '../../shared/refusal.ts';

export interface LaunchOptions {
  readonly home: string;
  readonly practice: boolean;
  /** Started at login: only the tray shows. */
  readonly hidden: boolean;
  readonly packaged: boolean;
}

const DEBUGGING_SWITCHES = ['remote-debugging-port', 'remote-debugging-pipe', 'remote-debugging-io-pipes'];

export function readLaunchOptions(): LaunchOptions {
  const { values } = parseArgs({
    args: process.argv.slice(1),
    options: { home: { type: 'string' }, practice: { type: 'boolean' }, hidden: { type: 'boolean' } },
    // The other flags are Electron's.
    strict: false,
  });
  if (typeof values.home === 'boolean') throw new Refusal('invalid_input', '--home needs a directory.');
  return {
    home: resolveHome(values.home),
    practice: values.practice === true,
    hidden: values.hidden === true,
    // `app.isPackaged` goes by the executable's name, which anyone can change.
    packaged: app.getAppPath().endsWith('app.asar'),
  };
}

/**
 * A debugger could click Approve. `--practice` does not bypass this check: with that flag, the lifecycle opens only a
 * workspace whose signed identity has `practice` set.
 */
export function refuseDebugging({ packaged, practice }: LaunchOptions): void {
  const debuggingSwitch = DEBUGGING_SWITCHES.find((name) => app.commandLine.hasSwitch(name));
  if (packaged && !practice && debuggingSwitch) {
    throw new Refusal(
      'remote_debugging',
      `A real workspace does not open with remote debugging on. Start again without --${debuggingSwitch}.`,
    );
  }
}

/**
 * Electron's single-instance lock is for each `userData` directory, so each workspace has its own. Returns false if it
 * is held.
 */
export function acquireInstanceLock(home: string): boolean {
  const directory = join(home, 'desktop');
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  app.setPath('userData', directory);
  return app.requestSingleInstanceLock();
}
