import { app } from 'electron';
import { resolveHome } from '../../client/home.ts';
import { Refusal } from '../../shared/refusal.ts';
import { setAutostart } from './autostart.ts';
import type { Host } from './host.ts';
import type { LaunchOptions } from './launch.ts';

export function setStartAtLogin(
  openAtLogin: boolean,
  launch: LaunchOptions,
  cli: Host['cli'],
  platform = process.platform,
): void {
  const { home, packaged, practice } = launch;
  if (openAtLogin && practice) {
    throw new Refusal(
      'practice_workspace',
      'A practice workspace is a throwaway, and does not start at login.',
    );
  }
  const flags = [`--home=${home}`, '--hidden'];
  const [path, args] = packaged ? [process.execPath, flags] : [cli.command, [...cli.args, 'app', ...flags]];

  if (platform === 'linux') return setAutostart(home, openAtLogin ? [path, ...args] : null);
  // Electron quotes each argument itself.
  if (platform === 'win32') return app.setLoginItemSettings({ openAtLogin, path, args });
  // A macOS login item is an app bundle, and takes no arguments.
  if (openAtLogin && (!packaged || home !== resolveHome())) {
    throw new Refusal(
      'unsupported',
      'On macOS, only the installed app with its default workspace starts at login.',
    );
  }
  app.setLoginItemSettings({ openAtLogin });
}
