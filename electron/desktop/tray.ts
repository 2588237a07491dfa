import { app, Menu, nativeImage, Tray, type NativeImage } from 'electron';
import template from '../../assets/tray-template.png?inline';
import waitingIcon from '../../assets/tray-waiting.png?inline';
import idleIcon from '../../assets/tray.png?inline';
import type { MainWindow } from './window.ts';

/** Null while the workspace is not open. */
export type TrayState = { readonly waiting: number; readonly paused: boolean } | null;

/** macOS tints a template to suit the menu bar, and shows the count beside it. Elsewhere the icon gains a dot. */
function createTrayIcon(waiting: number): NativeImage {
  if (process.platform !== 'darwin')
    return nativeImage.createFromDataURL(waiting > 0 ? waitingIcon : idleIcon);
  const image = nativeImage.createEmpty();
  image.addRepresentation({ scaleFactor: 2, dataURL: template });
  image.setTemplateImage(true);
  return image;
}

function describeTrayState(state: TrayState): string {
  if (!state) return 'The workspace is not open';
  if (state.waiting === 0) return 'Nothing is waiting';
  return state.waiting === 1 ? '1 request is waiting' : `${state.waiting} requests are waiting`;
}

/** Puts the app in the tray, and returns the function that keeps it current. */
export function createTray(
  window: MainWindow,
  setPaused: (paused: boolean) => void,
): (state: TrayState) => void {
  const tray = new Tray(createTrayIcon(0));
  if (process.platform !== 'darwin') tray.on('click', () => window.open());
  let renderedState: string | undefined;

  return (state) => {
    if (JSON.stringify(state) === renderedState) return;
    renderedState = JSON.stringify(state);
    const { waiting = 0, paused = false } = state ?? {};
    tray.setImage(createTrayIcon(waiting));
    tray.setToolTip(`Countersign: ${describeTrayState(state).toLowerCase()}`);
    if (process.platform === 'darwin') tray.setTitle(waiting > 0 ? String(waiting) : '');
    app.setBadgeCount(waiting);
    tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: describeTrayState(state), enabled: false },
        { label: 'Open Inbox', click: () => window.openWithEvent('navigate', { screen: 'inbox' }) },
        {
          label: paused ? 'Resume All Agents' : 'Pause All Agents',
          enabled: state !== null,
          click: () => setPaused(!paused),
        },
        { type: 'separator' },
        { label: 'Quit Countersign', role: 'quit' },
      ]),
    );
  };
}
