import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { launchNewWorkspace, launchLifecycle, createMachine, createReceipt } from './testing/lifecycle.ts';

const PASSPHRASE = 'seven green lanterns';

async function createBackup(lifecycle) {
  const path = join(createTemporaryHome(), 'backup');
  await lifecycle.backUpWorkspace(path, PASSPHRASE);
  return path;
}

const listKeys = (lifecycle) => lifecycle.getVault().signer.getManifest().keys;
const revokeActiveKey = (lifecycle) => lifecycle.getVault().revokeKey(listKeys(lifecycle).at(-1).key_id);
const getKeyStore = (lifecycle) => lifecycle.getVault().signer.identity.key_store;
const getReplacedDirectory = ({ home }) =>
  join(
    home,
    readdirSync(home).find((name) => name.startsWith('replaced-')),
  );

async function createKeyFileMachine(mode) {
  const machine = createMachine();
  machine.keychain.mode = mode;
  const lifecycle = await launchLifecycle(machine);
  await lifecycle.createWorkspace('the first passphrase');
  return { machine, lifecycle };
}

test('restoring a backup in another directory leaves the workspace in use alone', async () => {
  const machine = createMachine();
  const live = await launchNewWorkspace(machine);
  const path = await createBackup(live);
  await createReceipt(live);
  await live.close();

  const trial = await launchLifecycle({ ...machine, home: createTemporaryHome() });
  await trial.restoreWorkspace(path, PASSPHRASE);
  expect(trial.getVault().custody.getHoldReason()).toContain('serves the copy in another folder');
  await trial.getVault().custody.acknowledgeFindings();
  await createReceipt(trial);
  await trial.restoreWorkspace(await createBackup(trial), PASSPHRASE);
  await trial.close();
  expect((await launchLifecycle(machine)).getState()).toMatchObject({ status: 'ready', findings: [] });
});

test.each([
  ['as many changes', revokeActiveKey],
  ['fewer', (lifecycle) => lifecycle.getVault().rotateKey()],
])(
  'a backup whose keys have forked from ones with %s opens, and so does what it replaced',
  async (_, change) => {
    const machine = createMachine();
    const desktop = await launchNewWorkspace(machine);
    const laptop = await launchLifecycle(createMachine());
    await laptop.restoreWorkspace(await createBackup(desktop), PASSPHRASE);
    await change(desktop);
    await revokeActiveKey(laptop);
    const ownKeys = listKeys(desktop);

    const path = await createBackup(laptop);
    await desktop.restoreWorkspace(path, PASSPHRASE);
    expect(listKeys(desktop)).toEqual(listKeys(laptop));
    expect(desktop.getVault().custody.getHoldReason()).toMatch(/revoke it again.*keychain has other ones/);
    expect(listKeys(await launchLifecycle({ ...machine, home: getReplacedDirectory(machine) }))).toEqual(
      ownKeys,
    );
  },
);

test.each(['locked', 'empty'])(
  'beside a keychain that is %s, a restore changes the passphrase and keeps a revocation',
  async (mode) => {
    const { machine, lifecycle } = await createKeyFileMachine(mode);
    const path = await createBackup(lifecycle);
    await revokeActiveKey(lifecycle);
    const keys = listKeys(lifecycle);
    await lifecycle.restoreWorkspace(path, PASSPHRASE);
    expect(lifecycle.getVault().custody.getHoldReason()).not.toContain('revoke');
    const replaced = await launchLifecycle({ ...machine, home: getReplacedDirectory(machine) });
    await expect(replaced.unlockWorkspace('the first passphrase')).rejects.toMatchObject({
      code: 'wrong_passphrase',
    });
    await replaced.unlockWorkspace(PASSPHRASE);
    expect(replaced.getState()).toMatchObject({ status: 'ready', findings: [] });
    await lifecycle.close();

    const next = await launchLifecycle(machine);
    await next.unlockWorkspace(PASSPHRASE);
    expect(listKeys(next)).toEqual(keys);
  },
);

test('a restore moves a key file into a keychain that now works', async () => {
  const { machine, lifecycle } = await createKeyFileMachine('locked');
  machine.keychain.mode = 'working';
  await lifecycle.restoreWorkspace(await createBackup(lifecycle), PASSPHRASE);
  await lifecycle.close();
  expect(getKeyStore(await launchLifecycle(machine))).toBe('keychain');
});

test('a revocation that cannot be carried over is named in the hold', async () => {
  const machine = createMachine();
  const first = await launchNewWorkspace(machine);
  const path = await createBackup(first);
  await revokeActiveKey(first);
  await first.close();
  machine.keychain.mode = 'locked';
  const locked = await launchLifecycle(machine);
  await locked.restoreWorkspace(path, PASSPHRASE);
  expect(locked.getVault().custody.getHoldReason()).toContain('revoke it again');
});

test("a practice backup, or a later release's, does not replace a working workspace", async () => {
  const later = await launchNewWorkspace(createMachine());
  later.getVault().db.exec('PRAGMA user_version = 999');
  const lifecycle = await launchNewWorkspace(createMachine());
  const workspace = lifecycle.getWorkspace();
  await expect(lifecycle.restoreWorkspace(await createBackup(later), PASSPHRASE)).rejects.toMatchObject({
    code: 'newer_database',
  });
  const practice = await launchLifecycle(createMachine(), true);
  await expect(lifecycle.restoreWorkspace(await createBackup(practice), PASSPHRASE)).rejects.toMatchObject({
    code: 'not_practice',
  });
  expect(lifecycle.getWorkspace()).toBe(workspace);
});
