import { execFileSync } from 'node:child_process';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasKeychain, KEYCHAIN_PASSWORD as PASSWORD, startKeychain } from '../../../practice/keychain.ts';
import { createTemporaryHome } from '../../custody/testing/vault.ts';

const SECRETS = 'org.freedesktop.secrets';

/** What a login sends to the control socket: a zero byte, then the length, operation 1 and the password. */
function createUnlockRequest(): Buffer {
  const header = Buffer.alloc(13);
  [12 + PASSWORD.length, 1, PASSWORD.length].forEach((word, index) =>
    header.writeUInt32BE(word, 1 + 4 * index),
  );
  return Buffer.concat([header, Buffer.from(PASSWORD)]);
}

/** A real GNOME Keyring on a bus of its own, which a test can lock, unlock and freeze. It shows no prompts. */
export async function startGnomeKeyring() {
  const directory = createTemporaryHome();
  const keychain = await startKeychain(directory);
  const env = { ...process.env, ...keychain.env };
  const callDbus = (destination: string, ...call: string[]) =>
    execFileSync('dbus-send', ['--print-reply=literal', `--dest=${destination}`, ...call], {
      env,
    }).toString();
  const owner = callDbus(
    'org.freedesktop.DBus',
    '/',
    'org.freedesktop.DBus.GetConnectionUnixProcessID',
    `string:${SECRETS}`,
  );
  const pid = Number(/uint32 (\d+)/.exec(owner)![1]);

  return {
    env: keychain.env,
    lock() {
      const login = 'array:objpath:/org/freedesktop/secrets/collection/login';
      callDbus(SECRETS, '/org/freedesktop/secrets', 'org.freedesktop.Secret.Service.Lock', login);
    },
    async unlock() {
      connect(join(directory, 'keyring', 'control'))
        .end(createUnlockRequest())
        .resume();
      while (!(await hasKeychain(env))) await sleep(50);
    },
    /** Stops the daemon, so that calls hang as they do during an unanswered prompt. */
    suspendDaemon: () => process.kill(pid, 'SIGSTOP'),
    close() {
      process.kill(pid, 'SIGCONT');
      return keychain.close();
    },
  };
}
