import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { app, nativeTheme } from 'electron';
import manifest from '../../package.json' with { type: 'json' };
import { channels } from '../../shared/ipc/contract.ts';
import { isKeychainCallPending } from '../keys/system-keychain.ts';
import { getErrorLogFields, type Log } from '../log.ts';
import { setSystemSource } from '../network/system-settings.ts';
import { Lifecycle } from '../workspace/lifecycle.ts';
import { createHost } from './create-host.ts';
import { createDispatch } from './dispatch.ts';
import { subscribeToWorkspace } from './workspace-subscription.ts';
import { createAllHandlers } from './handlers/index.ts';
import type { LaunchOptions } from './launch.ts';
import { getLogFilePath, openLog } from './log-file.ts';
import { setStartAtLogin } from './login.ts';
import { installMenu } from './menu.ts';
import { Notifier } from './notifications.ts';
import { onSessionEnd } from './platform.ts';
import { PreferenceStore } from './preferences.ts';
import { presentWindow } from './present-window.ts';
import { createSystemSource } from './system-source.ts';
import type { MainWindow } from './window.ts';

/** The page's first calls wait this long for the workspace, so that a normal launch renders no "Opening" screen. */
const OPENING_TIMEOUT_MS = 300;

const RENDER_DELAY_MS = 60;
const PAGE_TIMEOUT_MS = 1000;

/**
 * The page needs this thread for its files and its first calls. It then renders for a while, and other work no longer
 * delays it.
 */
async function waitForFirstRender(window: MainWindow): Promise<void> {
  await Promise.race([window.waitUntilLoaded(), sleep(PAGE_TIMEOUT_MS)]);
  await sleep(window.current ? RENDER_DELAY_MS : 0);
}

/** By default, Electron shows an uncaught error's message in a modal dialog, which blocks the gate. */
function logUncaughtErrors(log: Log): void {
  const logError = (error: unknown): void => log('app.fault', getErrorLogFields(error));
  process.on('uncaughtException', logError).on('unhandledRejection', logError);
}

/** Keeps the app running with no window. On quit, in-flight provider calls finish first. */
function runUntilQuit(window: MainWindow, close: () => Promise<void>, log: Log): void {
  app.on('window-all-closed', () => log('window.closed'));
  app.on('second-instance', () => window.open());
  app.on('activate', () => window.open());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => app.quit());
  let closing: Promise<void> | undefined;
  function closeAndExit(): void {
    closing ??= close()
      .catch((error: unknown) => log('app.close_failed', getErrorLogFields(error)))
      .then(() => {
        log('app.quit');
        // Exiting would wait for the thread that an unanswered keychain prompt holds.
        if (isKeychainCallPending()) process.kill(process.pid, 'SIGKILL');
        app.exit();
      });
  }
  app.on('will-quit', (event) => {
    event.preventDefault();
    closeAndExit();
  });
  onSessionEnd(closeAndExit);
}

/** Opens the workspace, and joins it to the window, the agents and the rest of the desktop. */
export async function runDesktop(launch: LaunchOptions, window: MainWindow): Promise<void> {
  const { home, practice } = launch;
  const log = openLog(getLogFilePath(home));
  log('app.start', { version: manifest.version, electron: process.versions.electron, pid: process.pid });
  logUncaughtErrors(log);

  const lifecycle = new Lifecycle({ home, practice, log });
  const host = createHost(launch, window, lifecycle);
  const preferences = new PreferenceStore();
  nativeTheme.themeSource = preferences.get().theme;
  setSystemSource(createSystemSource(host.cli.command, launch.packaged, log));
  const notifier = new Notifier(window, preferences);
  subscribeToWorkspace(lifecycle, window, notifier, log);
  const dispatchCall = createDispatch(channels, createAllHandlers(host, launch, preferences, notifier), log);

  const opened = lifecycle.start();
  const settled = Promise.race([Promise.allSettled([opened]), sleep(OPENING_TIMEOUT_MS)]);
  window.setServices({
    dispatchCall: (...call) => settled.then(() => dispatchCall(...call)),
    presentWindow: (browserWindow) => presentWindow(browserWindow, preferences, log),
  });
  const api = waitForFirstRender(window).then(async () => {
    installMenu(window, launch);
    return (await import('../api/server.ts')).startApi({ home, getWorkspace: host.getWorkspace, log });
  });
  const close = async (): Promise<void> => {
    await lifecycle.close();
    await (await api).close();
  };
  runUntilQuit(window, close, log);
  await Promise.all([api, opened]);
  // The login item names this installation and its Node, either of which may have moved since it was written.
  if (preferences.get().start_at_login && process.platform !== 'darwin') {
    await nextTurn()
      .then(() => setStartAtLogin(true, launch, host.cli))
      .catch((error: unknown) => log('login_item.failed', getErrorLogFields(error)));
  }
}
