import { nativeImage, nativeTheme, screen, type BrowserWindow, type Rectangle } from 'electron';
import icon from '../../assets/window.png?inline';
import { getErrorLogFields, type Log } from '../log.ts';
import { showContextMenu } from './menu.ts';
import type { PreferenceStore } from './preferences.ts';

const SAVE_DELAY_MS = 500;

function isOnScreen(bounds: Rectangle): boolean {
  const area = screen.getDisplayMatching(bounds).workArea;
  const centre = { x: bounds.x + bounds.width / 2, y: bounds.y + bounds.height / 2 };
  return (
    centre.x >= area.x &&
    centre.x < area.x + area.width &&
    centre.y >= area.y &&
    centre.y < area.y + area.height
  );
}

function persistWindowState(window: BrowserWindow, preferences: PreferenceStore, log: Log): void {
  let timer: NodeJS.Timeout | undefined;
  const saveState = (): void => {
    clearTimeout(timer);
    try {
      preferences.setWindowState({ bounds: window.getNormalBounds(), maximised: window.isMaximized() });
    } catch (error) {
      log('window.not_remembered', getErrorLogFields(error));
    }
  };
  const scheduleSave = (): void => {
    clearTimeout(timer);
    timer = setTimeout(saveState, SAVE_DELAY_MS);
  };
  window.on('resize', scheduleSave).on('move', scheduleSave).on('close', saveState);
  window.on('closed', () => clearTimeout(timer));
}

/** Shows `window` at its saved bounds, unless they are on no connected display. */
export function presentWindow(window: BrowserWindow, preferences: PreferenceStore, log: Log): void {
  const state = preferences.getWindowState();
  if (state && isOnScreen(state.bounds)) window.setBounds(state.bounds);
  window.setBackgroundColor(nativeTheme.shouldUseDarkColors ? '#17181d' : '#ffffff');
  if (state?.maximised) window.maximize();
  if (process.platform !== 'darwin') window.setIcon(nativeImage.createFromDataURL(icon));
  persistWindowState(window, preferences, log);
  window.webContents.on('context-menu', (_event, params) => showContextMenu(window, params));
  window.webContents.on('render-process-gone', (_event, { reason }) => {
    log('window.gone', { reason });
    // A reload could crash in a loop, so the window is closed. The tray or a new launch opens another.
    window.destroy();
  });
  window.show();
}
