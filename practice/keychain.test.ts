import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { createSystemKeychain } from '../electron/keys/system-keychain.ts';
import { startKeychain } from './keychain.ts';

/** The daemon prints a line for each write. This prints at once what 30,000 writes would, then starts the daemon. */
const VERBOSE_DAEMON = `#!/bin/sh
head -c 4000000 /dev/zero | tee /dev/stderr
PATH=\${PATH#*:} exec gnome-keyring-daemon "$@"
`;

test.runIf(process.platform === 'linux')('it keeps running however much its daemon prints', async () => {
  const directory = createTemporaryHome();
  writeFileSync(join(directory, 'gnome-keyring-daemon'), VERBOSE_DAEMON, { mode: 0o755 });
  vi.stubEnv('PATH', `${directory}:${process.env.PATH}`);
  const service = await startKeychain(directory);
  onTestFinished(service.close);
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', service.env.DBUS_SESSION_BUS_ADDRESS);
  const keychain = createSystemKeychain();
  for (let write = 1; write <= 100; write += 1) await keychain.set('head', `${write}`);
  expect(await keychain.get('head')).toBe('100');
});
