import { clipboard, nativeTheme, shell } from 'electron';
import manifest from '../../../package.json' with { type: 'json' };
import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { desktopChannels } from '../../../shared/ipc/desktop.ts';
import type { Host } from '../host.ts';
import type { LaunchOptions } from '../launch.ts';
import { getLogFilePath } from '../log-file.ts';
import { setStartAtLogin } from '../login.ts';
import type { Notifier } from '../notifications.ts';
import type { PreferenceStore } from '../preferences.ts';

export function createDesktopHandlers(
  host: Host,
  launch: LaunchOptions,
  preferences: PreferenceStore,
  notifier: Notifier,
): Handlers<typeof desktopChannels> {
  return {
    'preferences.get': () => preferences.get(),
    'preferences.set': (changes) => {
      if (changes.start_at_login !== undefined) setStartAtLogin(changes.start_at_login, launch, host.cli);
      if (changes.theme) nativeTheme.themeSource = changes.theme;
      preferences.set(changes);
      return preferences.get();
    },
    'app.info': () => ({
      version: manifest.version,
      electron: process.versions.electron,
      platform: process.platform,
      home: launch.home,
      log_file: getLogFilePath(launch.home),
      practice: launch.practice,
      notification_problem: notifier.getProblem(),
    }),
    'app.copy': ({ text }) => clipboard.writeText(text),
    'app.show-log': () => shell.showItemInFolder(getLogFilePath(launch.home)),
  };
}
