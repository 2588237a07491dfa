import { expect, onTestFinished, test, vi } from 'vitest';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { createSystemKeychain } from '../keys/system-keychain.ts';
import { startGnomeKeyring } from '../keys/testing/gnome-keyring.ts';
import { launchNewWorkspace, launchLifecycle, createReceipt } from './testing/lifecycle.ts';

test.runIf(process.platform === 'linux')('a real GNOME Keyring locks, then unlocks', async () => {
  const keyring = await startGnomeKeyring();
  onTestFinished(keyring.close);
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', keyring.env['DBUS_SESSION_BUS_ADDRESS']);
  const machine = { home: createTemporaryHome(), keychain: createSystemKeychain() };
  const credential = 'x'.repeat(6000);

  const first = await launchNewWorkspace(machine);
  const before = await createReceipt(first);

  keyring.lock();
  first.getVault().openConnection('sample').save('sam', credential);
  await first.retryOpen();
  expect(first.getState()).toMatchObject({ status: 'ready', keychain_problem: expect.any(String) });
  await first.close();

  const second = await launchLifecycle(machine);
  expect(second.getState().status).toBe('locked');
  await keyring.unlock();
  await second.retryOpen();
  expect(second.getState()).toMatchObject({ status: 'ready', findings: [], keychain_problem: null });
  expect(second.getVault().openConnection('sample').get()?.secret).toBe(credential);
  expect((await createReceipt(second)).signature.key_id).toBe(before.signature.key_id);
  await second.close();
});
