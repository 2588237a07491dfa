import { powerMonitor } from 'electron';
import { getErrorLogFields, type Log } from '../log.ts';
import type { Lifecycle } from '../workspace/lifecycle.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Notifier } from './notifications.ts';
import { createTray, type TrayState } from './tray.ts';
import type { MainWindow } from './window.ts';

/** Throttles tray updates during a burst of actions, and defers the first until the window has started. */
const TRAY_DELAY_MS = 1000;

/** Forwards the events of each workspace that opens to the page, the tray and the notifier. */
export function subscribeToWorkspace(
  lifecycle: Lifecycle,
  window: MainWindow,
  notifier: Notifier,
  log: Log,
): void {
  const getOpenWorkspace = (): Workspace | undefined =>
    lifecycle.getState().status === 'ready' ? lifecycle.getWorkspace() : undefined;

  let updateTray: ((state: TrayState) => void) | undefined;
  let timer: NodeJS.Timeout | undefined;
  function refreshTray(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      const workspace = getOpenWorkspace();
      updateTray ??= createTray(window, (paused) => getOpenWorkspace()?.gate.setPaused(paused));
      updateTray(
        workspace ? { waiting: workspace.countPendingItems(), paused: workspace.policies.isPaused() } : null,
      );
    }, TRAY_DELAY_MS);
  }
  function onChanged(): void {
    window.emit('changed', null);
    refreshTray();
  }

  let subscribedWorkspace: Workspace | undefined;
  lifecycle.onChange(() => {
    const workspace = getOpenWorkspace();
    if (workspace !== subscribedWorkspace) {
      subscribedWorkspace = workspace;
      workspace?.events
        .on(
          'actions',
          (actions) =>
            getOpenWorkspace() === workspace && window.emit('actions', workspace.gate.expandChanges(actions)),
        )
        .on('actions', refreshTray)
        .on('changed', onChanged)
        .on('attention', (arrival) => notifier.announceArrival(arrival));
    }
    onChanged();
  });
  refreshTray();

  // Timers do not run during system sleep, so overdue actions are expired on resume, before they are displayed.
  powerMonitor.on('resume', () => {
    log('app.resume');
    getOpenWorkspace()
      ?.runDueTasks()
      .catch((error: unknown) => log('sweep.failed', getErrorLogFields(error)));
    onChanged();
  });
}
