import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { createSystemKeychain } from '../keys/system-keychain.ts';
import { Database } from '../store/database.ts';
import {
  launchNewWorkspace,
  launchLifecycle,
  createLifecycle,
  createMachine,
  createReceipt,
} from './testing/lifecycle.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';

const PASSPHRASE = 'crème brûlée on Tuesdays';

async function createUsedMachine() {
  const machine = createMachine();
  const lifecycle = await launchNewWorkspace(machine);
  const receipt = await createReceipt(lifecycle);
  await lifecycle.close();
  return { ...machine, receipt, database: join(machine.home, 'countersign.db') };
}

describe('a first run', () => {
  test.skipIf(lacksFeatures('file modes'))(
    'makes nothing until asked, then one key in an owner-only directory, however often it is asked',
    async () => {
      const machine = createMachine();
      const home = join(machine.home, 'new folder');
      const lifecycle = await launchLifecycle({ ...machine, home });
      expect(lifecycle.getState()).toEqual({
        status: 'first_run',
        keychain_problem: null,
        home,
        practice: false,
      });
      expect(() => lifecycle.getWorkspace()).toThrow(
        expect.objectContaining({ code: 'locked', status: 503 }),
      );
      expect(machine.keychain.entries.size).toBe(0);

      const clicks = await Promise.allSettled([lifecycle.createWorkspace(), lifecycle.createWorkspace()]);
      expect(clicks.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
      expect(lifecycle.getState()).toMatchObject({ status: 'ready', findings: [] });
      expect([...machine.keychain.entries.keys()].filter((name) => name.endsWith('/keys'))).toHaveLength(1);
      if (process.platform !== 'win32') expect(statSync(home).mode & 0o777).toBe(0o700);
    },
  );

  test('with no keychain it explains, and a passphrase protects the key instead', async () => {
    const machine = {
      ...createMachine(),
      keychain: createSystemKeychain(() => Promise.reject(new Error('no libsecret'))),
    };
    const first = await launchLifecycle(machine);
    await first.createWorkspace();
    expect(first.getState()).toMatchObject({
      status: 'first_run',
      keychain_problem: expect.stringContaining('no libsecret'),
    });
    expect(readdirSync(machine.home)).toEqual([]);

    await first.createWorkspace(PASSPHRASE);
    const receipt = await createReceipt(first);
    const { seeds, data_key } = first.getVault().signer.getSecrets();
    await first.close();
    const onDisk = Buffer.concat(
      readdirSync(machine.home).map((name) => readFileSync(join(machine.home, name))),
    );
    for (const secret of [...seeds, data_key]) {
      expect(onDisk.includes(secret) || onDisk.includes(Buffer.from(secret, 'base64'))).toBe(false);
    }

    const second = await launchLifecycle(machine);
    await expect(second.unlockWorkspace('creme brulee on Tuesdays')).rejects.toMatchObject({
      code: 'wrong_passphrase',
    });
    expect(second.getState().status).toBe('passphrase');
    await second.unlockWorkspace(PASSPHRASE.normalize('NFD'));
    expect(second.getState()).toMatchObject({ status: 'ready', findings: [] });
    expect((await createReceipt(second)).signature.key_id).toBe(receipt.signature.key_id);
  });

  test('a keychain that drops what it is given makes no workspace', async () => {
    const machine = createMachine();
    vi.spyOn(machine.keychain, 'set').mockResolvedValue();
    const lifecycle = await launchNewWorkspace(machine);
    expect(lifecycle.getState()).toMatchObject({
      keychain_problem: expect.stringContaining('did not give it back'),
    });
    expect(readdirSync(machine.home)).toEqual([]);
  });
});

describe('a locked keychain', () => {
  test('that returns null, then hangs, then answers creates no key, runs nothing meanwhile, and signs with the same key', async () => {
    const { home, keychain: stored } = createMachine();
    const first = await launchNewWorkspace({ home, keychain: stored });
    const receipts = [];
    while (receipts.length < 12) receipts.push(await createReceipt(first));
    await first.close();

    let unlock!: () => void;
    const prompt = new Promise<void>((resolve) => (unlock = resolve));
    const keytar = {
      getPassword: vi.fn((_, name) => prompt.then(() => stored.get(name))).mockResolvedValueOnce(null),
      setPassword: vi.fn((_, name, value) => stored.set(name, value)),
    };
    const lifecycle = await launchLifecycle({
      home,
      keychain: createSystemKeychain(async () => keytar, 200),
    });
    expect(lifecycle.getState()).toMatchObject({
      status: 'locked',
      message: expect.stringContaining('did not give'),
    });
    await expect(lifecycle.createWorkspace()).rejects.toMatchObject({ code: 'not_first_run' });

    await lifecycle.retryOpen();
    await lifecycle.retryOpen();
    expect(lifecycle.getState()).toMatchObject({
      status: 'locked',
      message: expect.stringContaining('did not answer'),
    });
    expect(() => lifecycle.getWorkspace()).toThrow(expect.objectContaining({ code: 'locked' }));
    expect(keytar.getPassword).toHaveBeenCalledTimes(2);
    expect(keytar.setPassword).not.toHaveBeenCalled();

    unlock();
    await vi.waitFor(
      () => expect(lifecycle.getState()).toMatchObject({ status: 'ready', findings: [] }),
      20_000,
    );
    expect((await createReceipt(lifecycle)).signature.key_id).toBe(receipts[11].signature.key_id);
  });

  test('in mid-run is shown, holds execution and loses nothing', async () => {
    const machine = createMachine();
    const lifecycle = await launchNewWorkspace(machine);
    await lifecycle.retryOpen();
    const changed = vi.fn();
    lifecycle.onChange(changed);
    const { db, custody, signer } = lifecycle.getVault();
    const receipt = await createReceipt(lifecycle);
    machine.keychain.mode = 'locked';
    db.transaction(() => custody.appendEvent('test.event', 'x', {}));
    await vi.waitFor(() => expect(changed).toHaveBeenCalled());
    expect(lifecycle.getState()).toMatchObject({
      status: 'ready',
      keychain_problem: 'The keychain is locked.',
    });
    expect(signer.hasValidSignature(signer.sign({}))).toBe(true);
    expect(await createReceipt(lifecycle).catch(() => undefined)).toBeUndefined();

    await lifecycle.close();
    machine.keychain.mode = 'working';
    const again = await launchLifecycle(machine);
    expect(again.getState()).toMatchObject({ status: 'ready', findings: [], keychain_problem: null });
    expect((await again.getWorkspace().gate.waitForAnswer(receipt.execution_id)).receipt).toEqual(receipt);
  });

  test('that answers after the app has begun to quit opens nothing', async () => {
    const lifecycle = createLifecycle(await createUsedMachine());
    const starting = lifecycle.start();
    await Promise.resolve();
    await lifecycle.close();
    await starting;
    expect(lifecycle.getState().status).toBe('opening');
  });
});

describe('files that cannot be used', () => {
  test.each([
    ['its header', 0],
    ['its pages', 4096],
  ])('a database damaged in %s is reported and left alone', async (_, from) => {
    const machine = await createUsedMachine();
    const intact = readFileSync(machine.database);
    const damaged = Buffer.from(intact).fill(0x5a, from);
    writeFileSync(machine.database, damaged);
    const lifecycle = await launchLifecycle(machine);
    expect(lifecycle.getState()).toMatchObject({
      status: 'damaged',
      message: expect.stringMatching(/countersign\.db.*(not a database|malformed)/),
    });
    expect(readFileSync(machine.database).equals(damaged)).toBe(true);

    writeFileSync(machine.database, intact);
    await lifecycle.retryOpen();
    expect(lifecycle.getState()).toMatchObject({ status: 'ready', findings: [] });
  });

  test('a database from a newer release is reported and left alone', async () => {
    const machine = await createUsedMachine();
    const db = new Database(machine.database);
    db.exec('PRAGMA user_version = 999');
    db.close();
    const before = readFileSync(machine.database);
    expect((await launchLifecycle(machine)).getState()).toMatchObject({
      status: 'newer',
      message: expect.stringContaining('999'),
    });
    expect(readFileSync(machine.database).equals(before)).toBe(true);
  });

  test.each([
    ['missing', (path: string) => rmSync(path)],
    ['empty', (path: string) => writeFileSync(path, '')],
  ])('a workspace.json that is %s is not a first run', async (_, corruptWorkspace) => {
    const machine = await createUsedMachine();
    const entries = new Map(machine.keychain.entries);
    corruptWorkspace(join(machine.home, 'workspace.json'));
    const lifecycle = await launchLifecycle(machine);
    expect(lifecycle.getState()).toMatchObject({
      status: 'damaged',
      message: expect.stringContaining('workspace.json'),
    });
    await expect(lifecycle.createWorkspace()).rejects.toMatchObject({ code: 'not_first_run' });
    expect(machine.keychain.entries).toEqual(entries);
  });
});

describe('practice', () => {
  test('is made without asking, and stays practice without the flag', async () => {
    const machine = createMachine();
    const first = await launchLifecycle(machine, true);
    expect(first.getState()).toMatchObject({ status: 'ready', practice: true });
    await first.close();
    const second = await launchLifecycle(machine);
    expect(second.getState()).toMatchObject({ status: 'ready', practice: true });
    expect(second.getVault().practice).toBe(true);
  });

  test('is refused on a real workspace, also one whose file was edited to say otherwise', async () => {
    const machine = await createUsedMachine();
    await expect(launchLifecycle(machine, true)).rejects.toMatchObject({ code: 'not_practice' });
    const path = join(machine.home, 'workspace.json');
    writeFileSync(path, readFileSync(path, 'utf8').replace('"practice": false', '"practice": true'));
    expect((await launchLifecycle(machine, true)).getState().status).toBe('damaged');
  });
});
