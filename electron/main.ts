import { app, dialog } from 'electron';
import { getErrorMessage } from '../shared/refusal.ts';
import { enableCodeCache } from './desktop/code-cache.ts';
import { acquireInstanceLock, readLaunchOptions, refuseDebugging } from './desktop/launch.ts';
import { registerWithSystem, wasOpenedAtLogin } from './desktop/platform.ts';
import { prepareSession, secureSession } from './desktop/session.ts';
import { MainWindow } from './desktop/window.ts';

async function main(): Promise<void> {
  const launch = readLaunchOptions();
  refuseDebugging(launch);
  if (!acquireInstanceLock(launch.home)) {
    console.error(`Countersign is already running for ${launch.home}.`);
    return app.exit();
  }
  registerWithSystem(launch);
  prepareSession(launch);
  await app.whenReady();
  secureSession(launch);

  // The page loads in its own process while this one loads the gate.
  const window = new MainWindow(launch);
  if (!launch.hidden && !wasOpenedAtLogin()) window.open();
  // The packaged app's code has an integrity check, which a cache would not have.
  if (!launch.packaged) enableCodeCache(import.meta.dirname);
  const { runDesktop } = await import('./desktop/desktop.ts');
  await runDesktop(launch, window);
}

main().catch((error: unknown) => {
  console.error(`countersign: ${getErrorMessage(error)}`);
  // With no flags, it was started from an icon and nobody reads the line above.
  if (process.argv.length === 1) dialog.showErrorBox('Countersign could not start', getErrorMessage(error));
  app.exit(1);
});
