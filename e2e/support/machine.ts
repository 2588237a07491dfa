import { startVirtualDisplay } from '../../client/launch/display.ts';
import { resolveAnyElectron } from '../../client/launch/electron.ts';
import { NOOP_SERVICE } from '../../client/launch/service.ts';
import { buildBundles } from '../../scripts/bundle.ts';

const READY = 'COUNTERSIGN_TEST_MACHINE';

/**
 * Builds the app, locates Electron and, on Linux, starts a virtual display. Environment variables pass both to this
 * process and its children. Returns a function that stops the display.
 */
export async function prepareMachine(): Promise<() => Promise<void>> {
  if (process.env[READY]) return NOOP_SERVICE.close;
  await buildBundles();
  const electron = await resolveAnyElectron();
  const display = process.platform === 'linux' ? await startVirtualDisplay() : NOOP_SERVICE;
  Object.assign(process.env, display.env, { COUNTERSIGN_ELECTRON: electron, [READY]: '1' });
  return () => {
    delete process.env[READY];
    return display.close();
  };
}
