import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { startDaemon, stopChild, type Service } from '../client/launch/service.ts';
import { requireSystemPackages } from '../client/launch/system-packages.ts';
import { Refusal } from '../shared/refusal.ts';

/** No secret: it guards only throwaway keys. */
export const KEYCHAIN_PASSWORD = 'practice';
const MAX_POLL_COUNT = 500;
const POLL_INTERVAL_MS = 20;

/** A bus that starts no services by itself, so that nothing on it leaves the process group. */
const createBusConfig = (name: string): string => `<busconfig>
  <type>session</type>
  <listen>unix:abstract=${name}</listen>
  <auth>EXTERNAL</auth>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>
`;

/** Whether a keychain is there and unlocked. Only on Linux can there be none. */
export async function hasKeychain(env: NodeJS.ProcessEnv = process.env): Promise<boolean> {
  if (process.platform !== 'linux') return true;
  if (!env['DBUS_SESSION_BUS_ADDRESS']) return false;
  const queryArguments = [
    ...['--print-reply', '--reply-timeout=3000', '--dest=org.freedesktop.secrets'],
    ...['/org/freedesktop/secrets/aliases/default', 'org.freedesktop.DBus.Properties.Get'],
    ...['string:org.freedesktop.Secret.Collection', 'string:Locked'],
  ];
  return promisify(execFile)('dbus-send', queryArguments, { env }).then(
    ({ stdout }) => stdout.includes('boolean false'),
    () => false,
  );
}

/** A real GNOME Keyring on a bus of its own, with its files in `directory`. */
export async function startKeychain(directory: string): Promise<Service> {
  requireSystemPackages(['keychain']);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  writeFileSync(join(directory, 'bus.conf'), createBusConfig(`countersign-${randomUUID()}`));
  const bus = await startDaemon('dbus-daemon', [
    '--nofork',
    '--print-address',
    `--config-file=${join(directory, 'bus.conf')}`,
  ]);
  const env = { DBUS_SESSION_BUS_ADDRESS: bus.line };

  const keyringEnv = {
    ...process.env,
    ...env,
    HOME: directory,
    XDG_DATA_HOME: directory,
    XDG_RUNTIME_DIR: directory,
    GNOME_KEYRING_CONTROL: undefined,
  };
  // It prints a line for every entry that is replaced, which would fill a pipe or a buffer in time.
  const keyring = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
    env: keyringEnv,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  keyring.stdin.end(KEYCHAIN_PASSWORD);
  const close = async (): Promise<void> => {
    await stopChild(keyring);
    await stopChild(bus.child);
  };

  for (let poll = 0; poll < MAX_POLL_COUNT && keyring.exitCode === null; poll += 1) {
    if (await hasKeychain(keyringEnv)) return { env, close };
    await sleep(POLL_INTERVAL_MS);
  }
  await close();
  throw new Refusal('not_started', `The practice keychain in ${directory} did not start.`);
}
