import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { hasDisplay, startVirtualDisplay } from '../client/launch/display.ts';
import { runApp } from '../client/launch/electron.ts';
import type { RunPractice } from '../client/launch/launch.ts';
import { NOOP_SERVICE } from '../client/launch/service.ts';
import { isPracticeHome } from '../electron/keys/identity.ts';
import { getErrorMessage, Refusal } from '../shared/refusal.ts';
import { openPractice, type Practice } from './practice.ts';
import { probeApp, waitUntilOpen } from './probe.ts';

async function announceWhenOpen(home: string, practice: Practice, signal: AbortSignal): Promise<void> {
  try {
    await waitUntilOpen(home, signal);
    await practice.announceReady();
    console.error(
      `The practice workspace is ready. Its socket and token are in ${join(home, 'practice.json')}`,
    );
  } catch (error) {
    if (!signal.aborted)
      console.error(`countersign: the practice workspace is not ready: ${getErrorMessage(error)}`);
  }
}

/** `countersign app --practice`: the stand-ins run in this process, for as long as the app does. */
export const runPractice: RunPractice = async (electron, options) => {
  const home = resolve(options.home || mkdtempSync(join(tmpdir(), 'countersign-practice-')));
  if (isPracticeHome(home) === false) {
    throw new Refusal('not_practice', `${home} holds a real workspace. Pass another directory with --home.`);
  }
  if ((await probeApp(home)) !== 'stopped') {
    throw new Refusal(
      'already_running',
      `Countersign is already running for ${home}. Open it from the tray.`,
    );
  }

  if (!hasDisplay()) console.error('There is no display, so the window is on a virtual one.');
  const display = hasDisplay() ? NOOP_SERVICE : await startVirtualDisplay();
  const shutdown = new AbortController();
  let practice: Practice | undefined;
  try {
    practice = await openPractice(home, { samples: !options.empty });
    void announceWhenOpen(home, practice, shutdown.signal);
    const flags = [`--home=${home}`, '--practice', ...options.flags];
    return await runApp(electron, flags, { ...display.env, ...practice.env });
  } finally {
    shutdown.abort();
    await Promise.all([practice?.close(), display.close()]);
  }
};
