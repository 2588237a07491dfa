import { startDaemon, stopChild, type Service } from './service.ts';
import { requireSystemPackages } from './system-packages.ts';

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env['DISPLAY'] || process.env['WAYLAND_DISPLAY']);
}

/** Starts Xvfb on the first free display number. */
export async function startVirtualDisplay(): Promise<Service> {
  requireSystemPackages(['display']);
  const { child, line } = await startDaemon(
    'Xvfb',
    '-displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset'.split(' '),
  );
  return {
    env: { DISPLAY: `:${line}`, WAYLAND_DISPLAY: '', XDG_SESSION_TYPE: 'x11' },
    close: () => stopChild(child),
  };
}
