import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { getBackupStatus } from './backup.ts';
import type { Lifecycle } from './lifecycle.ts';
import {
  launchNewWorkspace,
  launchLifecycle,
  createMachine,
  proposeAndWait,
  createReceipt,
} from './testing/lifecycle.ts';

const PLAN = 'agent.plan.prepare';
const PASSPHRASE = 'seven green lanterns';

const getCauses = (lifecycle: Lifecycle) => lifecycle.getVault().custody.findings.map(({ cause }) => cause);

async function createBackup(prepare: (lifecycle: Lifecycle) => unknown = () => {}) {
  const machine = createMachine();
  const lifecycle = await launchNewWorkspace(machine);
  const receipt = await createReceipt(lifecycle);
  await prepare(lifecycle);
  const path = join(createTemporaryHome(), 'my backup.countersign-backup');
  await lifecycle.backUpWorkspace(path, PASSPHRASE);
  return { machine, lifecycle, receipt, path };
}

describe('a backup', () => {
  test('brings history, keys and credentials to another machine, on hold until acknowledged', async () => {
    const { lifecycle, receipt, path } = await createBackup(async (source) => {
      source.getVault().openConnection('sample').save('sam', 'hunter2');
      await source.getVault().rotateKey();
    });
    expect(getBackupStatus(lifecycle.getVault())).not.toBeNull();
    expect(readFileSync(path, 'latin1')).not.toMatch(/hunter2|wkspc-|SQLite/);

    const machine = createMachine();
    const restored = await launchLifecycle(machine);
    await restored.restoreWorkspace(path, PASSPHRASE);
    expect(getCauses(restored)).toEqual(['restored']);
    expect(restored.getVault().signer.getManifest()).toEqual(lifecycle.getVault().signer.getManifest());
    expect(restored.getVault().openConnection('sample').get()?.secret).toBe('hunter2');
    expect((await restored.getWorkspace().gate.waitForAnswer(receipt.execution_id)).receipt).toEqual(receipt);
    await restored.getVault().custody.acknowledgeFindings();
    await restored.close();

    const next = await launchLifecycle(machine);
    expect(lifecycle.getVault().signer.hasValidSignature(await createReceipt(next))).toBe(true);
    expect((await next.getVault().custody.auditLog()).faults).toBe(0);
  });

  test('brings back neither a grant that was used since nor a key that was revoked since', async () => {
    let id = '';
    const { machine, lifecycle, receipt, path } = await createBackup(async (source) => {
      const { policies } = source.getWorkspace();
      policies.set(PLAN, { ...policies.getSetting(PLAN), always_ask: true });
      id = (await proposeAndWait(source, PLAN, { title: 'Once', steps: ['Go'] })).execution.execution_id;
    });
    const clickApprove = () => {
      const { gate } = lifecycle.getWorkspace();
      gate.approveActions([{ id, input_hash: gate.getDetail(id).input_hash }]);
      return gate.waitUntilIdle();
    };
    await clickApprove();
    expect(lifecycle.getWorkspace().gate.getDetail(id).status).toBe('completed');
    await lifecycle.getVault().revokeKey(receipt.signature.key_id);

    await lifecycle.restoreWorkspace(path, PASSPHRASE);
    expect(getCauses(lifecycle)).toEqual(['restored', 'rolled_back']);
    await lifecycle.getVault().custody.acknowledgeFindings();
    expect(lifecycle.getWorkspace().gate.getDetail(id).status).toBe('revoked');
    expect(clickApprove).toThrow(expect.objectContaining({ name: 'Refusal' }));
    expect(lifecycle.getVault().signer.hasValidSignature(receipt)).toBe(false);
    const replacedDirectory = readdirSync(machine.home).find((name) => name.startsWith('replaced-'))!;
    expect(readdirSync(join(machine.home, replacedDirectory))).toEqual(['countersign.db', 'workspace.json']);
  });

  test('is consistent although the workspace goes on writing, and opens where there is no keychain', async () => {
    let writer: NodeJS.Timeout | undefined;
    const { path } = await createBackup((source) => {
      const { db } = source.getVault();
      const counter = source.getVault().openRecordSet<number>('counter');
      db.run('INSERT INTO chunks VALUES (1, ?, ?)', randomBytes(12), randomBytes(4_000_000));
      writer = setInterval(() => counter.put('n', (counter.get('n') ?? 0) + 1), 2);
    });
    clearInterval(writer);

    const machine = createMachine();
    machine.keychain.mode = 'locked';
    const restored = await launchLifecycle(machine);
    await restored.restoreWorkspace(path, PASSPHRASE);
    await restored.close();
    const next = await launchLifecycle(machine);
    expect(next.getState().status).toBe('passphrase');
    await next.unlockWorkspace(PASSPHRASE);
    expect(getCauses(next)).toEqual(['restored']);
    expect(next.getVault().db.get('PRAGMA integrity_check')).toEqual({ integrity_check: 'ok' });
  });

  test('that is wrong in any way is refused by name, and changes nothing', async () => {
    const { machine, lifecycle, path } = await createBackup();
    const workspace = lifecycle.getWorkspace();
    const intact = readFileSync(path);
    const flipped = Buffer.from(intact);
    flipped[intact.length - 500] ^= 1;
    const files = readdirSync(machine.home);

    await expect(lifecycle.restoreWorkspace(path, 'another passphrase')).rejects.toMatchObject({
      code: 'wrong_passphrase',
    });
    await expect(
      (await launchLifecycle(createMachine(), true)).restoreWorkspace(path, PASSPHRASE),
    ).rejects.toMatchObject({ code: 'not_practice' });
    for (const [bytes, message] of [
      [flipped, 'damaged or incomplete'],
      [intact.subarray(0, -1), 'damaged or incomplete'],
      [intact.subarray(0, 100), 'damaged or incomplete'],
      ['', 'not a Countersign backup'],
      ['{"an":"export"}\n', 'not a Countersign backup'],
      ['countersign-backup/v2\n', 'newer Countersign'],
    ] as const) {
      writeFileSync(path, bytes);
      await expect(lifecycle.restoreWorkspace(path, PASSPHRASE)).rejects.toThrow(message);
    }
    expect(lifecycle.getWorkspace()).toBe(workspace);
    expect(readdirSync(machine.home)).toEqual(files);
  });

  test('that cannot be written says why, and is never saved among the workspace’s own files', async () => {
    const machine = createMachine();
    const lifecycle = await launchNewWorkspace(machine);
    await expect(
      lifecycle.backUpWorkspace(join(createTemporaryHome(), 'gone', 'file'), PASSPHRASE),
    ).rejects.toThrow('ENOENT');
    mkdirSync(join(machine.home, 'backups'));
    for (const name of ['countersign.db', 'backups/monday'])
      await expect(lifecycle.backUpWorkspace(join(machine.home, name), PASSPHRASE)).rejects.toMatchObject({
        code: 'invalid_input',
        message: expect.stringContaining('outside'),
      });
    expect(getBackupStatus(lifecycle.getVault())).toBeNull();
  });
});
