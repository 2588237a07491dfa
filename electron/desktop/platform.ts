/** What Windows and macOS each expect of an app that starts at login and runs until shutdown. */
import { app, BaseWindow } from 'electron';
import type { LaunchOptions } from './launch.ts';

/** The `appId` of electron-builder.yml, which the installer gives to the Start menu shortcut. */
const APP_USER_MODEL_ID = 'org.countersign.app';

/** Windows shows a notification only for an id that a shortcut has, or for the executable's own path. */
export function registerWithSystem({ packaged }: LaunchOptions, platform = process.platform): void {
  if (platform === 'win32') app.setAppUserModelId(packaged ? APP_USER_MODEL_ID : process.execPath);
}

/** A macOS login item takes no arguments, so `--hidden` cannot say this there. */
export function wasOpenedAtLogin(platform = process.platform): boolean {
  return platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
}

/** Windows skips `will-quit` at shutdown and tells only windows, so one that is never shown listens for it. */
export function onSessionEnd(listener: () => void, platform = process.platform): void {
  if (platform === 'win32') new BaseWindow({ show: false }).on('session-end', listener);
}
