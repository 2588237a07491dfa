import fs, { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeFileAtomically } from '../../client/export/write-file.ts';
import { snapshotWorkspace } from '../custody/testing/tamper.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { checkOutsideWorkspace } from '../keys/files.ts';
import { unlockKeyFile } from '../keys/key-file.ts';
import { MemoryKeychain } from '../keys/testing/memory-keychain.ts';
import { getBackupStatus } from './backup.ts';
import { saveFile } from '../../client/export/partial-files.ts';
import { TEMP_DIRECTORY_NAME } from './temporary-files.ts';
import { EVERY_GRANT } from './testing/harness.ts';
import { launchNewWorkspace, launchLifecycle, createMachine, createReceipt } from './testing/lifecycle.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';

const PASSPHRASE = 'seven green lanterns';
const OLD_PASSPHRASE = 'the first passphrase';

async function createBackup(lifecycle) {
  const path = join(createTemporaryHome(), 'backup');
  await lifecycle.backUpWorkspace(path, PASSPHRASE);
  return path;
}

/** The directory and the keychain as a kill at this moment would leave them. */
function copyMachine({ home, keychain }) {
  const copy = { home: createTemporaryHome(), keychain: new MemoryKeychain() };
  cpSync(home, copy.home, { recursive: true });
  for (const [name, value] of keychain.entries) copy.keychain.entries.set(name, value);
  copy.keychain.mode = keychain.mode;
  return copy;
}

/** Copies `machine` before and after each synchronous rename of `operation`. */
async function captureKillStates(machine, operation) {
  const states = [];
  const { renameSync } = fs;
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((source, target) => {
    if (states.length === 0) states.push(copyMachine(machine));
    renameSync(source, target);
    states.push(copyMachine(machine));
  });
  syncBuiltinESMExports();
  await operation().finally(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return states;
}

test('a kill at any step of a restore leaves the old workspace, or the new one on hold', async () => {
  const machine = createMachine();
  const lifecycle = await launchNewWorkspace(machine);
  const path = await createBackup(lifecycle);
  lifecycle.getWorkspace().agents.createAgent('Paired after the backup', EVERY_GRANT);

  const results = [];
  for (const state of await captureKillStates(machine, () => lifecycle.restoreWorkspace(path, PASSPHRASE))) {
    const reopened = await launchLifecycle(state);
    const causes = reopened.getState().findings.map(({ cause }) => cause);
    const isOld = reopened.getWorkspace().agents.list().length === 1;
    expect(causes).toEqual(isOld ? [] : ['restored', 'rolled_back']);
    expect(readdirSync(state.home).filter((name) => /^(restore|backup)-/.test(name))).toEqual([]);
    results.push(isOld ? 'old' : 'new');
    await reopened.close();
  }
  expect(results.join(' ')).toMatch(/^(old )+(new ){4,}new$/);
});

test('a restore into a key file that is killed as the old files move opens with the backup’s passphrase', async () => {
  const source = await launchNewWorkspace(createMachine());
  const path = await createBackup(source);
  const machine = createMachine();
  machine.keychain.mode = 'locked';
  const lifecycle = await launchLifecycle(machine);
  await lifecycle.createWorkspace(OLD_PASSPHRASE);

  const states = await captureKillStates(machine, () => lifecycle.restoreWorkspace(path, PASSPHRASE));
  const reopened = await launchLifecycle(states.find(({ home }) => !existsSync(join(home, 'keys.json'))));
  await reopened.unlockWorkspace(PASSPHRASE);
  expect(reopened.getVault().signer.workspace_id).toBe(source.getVault().signer.workspace_id);
  expect(reopened.getState().findings).toMatchObject([{ cause: 'restored' }]);
});

test('the next start removes what a killed export or backup left, even with the keychain locked', async () => {
  const machine = createMachine();
  await (await launchNewWorkspace(machine)).close();
  const outputDirectory = createTemporaryHome();
  const [written, neverEnds] = [Promise.withResolvers(), Promise.withResolvers()];
  const saving = saveFile(
    machine.home,
    join(outputDirectory, 'export.jsonl'),
    (async function* () {
      yield 'readable';
      written.resolve();
      await neverEnds.promise;
    })(),
  ).catch(() => null);
  onTestFinished(() => (neverEnds.resolve(), saving));
  await written.promise;
  mkdirSync(join(machine.home, TEMP_DIRECTORY_NAME));
  writeFileSync(join(machine.home, TEMP_DIRECTORY_NAME, 'countersign.db'), 'readable');
  expect(readdirSync(outputDirectory)).toHaveLength(1);

  machine.keychain.mode = 'locked';
  await launchLifecycle(machine);
  expect(readdirSync(outputDirectory)).toEqual([]);
  expect(existsSync(join(machine.home, TEMP_DIRECTORY_NAME))).toBe(false);
});

test.skipIf(lacksFeatures('symbolic links'))(
  'nothing is saved into the workspace directory, directly or through a link',
  async () => {
    const { home } = (await launchNewWorkspace(createMachine())).getVault();
    const outside = createTemporaryHome();
    symlinkSync(home, join(outside, 'directory-link'));
    symlinkSync(join(home, 'workspace.json'), join(outside, 'file-link'));
    for (const path of [
      join(home, 'keys.json'),
      join(outside, 'directory-link', 'a'),
      join(outside, 'file-link'),
    ])
      expect(() => checkOutsideWorkspace(home, path)).toThrow(
        expect.objectContaining({ code: 'invalid_input' }),
      );
    expect(() => checkOutsideWorkspace(home, join(outside, 'keys.json'))).not.toThrow();
    await expect(writeFileAtomically(join(home, 'workspace.json'), ['x'])).rejects.toMatchObject({
      code: 'not_saved',
    });
  },
);

test.each(['restore', 'rollback'])(
  'after a %s, every agent stays paused until it is resumed',
  async (kind) => {
    const machine = createMachine();
    let lifecycle = await launchNewWorkspace(machine);
    const [revoked, kept] = ['Revoked', 'Kept'].map((name) =>
      lifecycle.getWorkspace().agents.createAgent(name, EVERY_GRANT),
    );
    const path = await createBackup(lifecycle);
    const rollBack = snapshotWorkspace(machine.home);
    lifecycle.getWorkspace().agents.setStatus(revoked.agent.id, 'revoked');
    if (kind === 'restore') await lifecycle.restoreWorkspace(path, PASSPHRASE);
    else {
      await lifecycle.close();
      rollBack();
      lifecycle = await launchLifecycle(machine);
    }
    await lifecycle.getVault().custody.acknowledgeFindings();
    lifecycle.getWorkspace().agents.setStatus(kept.agent.id, 'active');
    await lifecycle.close();

    const workspace = (await launchLifecycle(machine)).getWorkspace();
    const proposal = { capability: 'agent.plan.prepare', input: { title: 'Plan', steps: ['Go'] } };
    const proposeAs = ({ token }) =>
      workspace.gate.proposeAction(workspace.authenticateToken(token), proposal);
    await expect(proposeAs(revoked)).rejects.toMatchObject({ code: 'agent_paused' });
    await expect(proposeAs(kept)).resolves.toMatchObject({ agent_id: kept.agent.id });
  },
);

test('the backup status tells of a later change of key, and of the backup that was restored', async () => {
  const lifecycle = await launchNewWorkspace(createMachine());
  const path = await createBackup(lifecycle);
  expect(getBackupStatus(lifecycle.getVault())).toMatchObject({ restored: false, keys_changed: false });
  await lifecycle.getVault().rotateKey();
  expect(getBackupStatus(lifecycle.getVault())).toMatchObject({ keys_changed: true });
  await lifecycle.restoreWorkspace(path, PASSPHRASE);
  expect(getBackupStatus(lifecycle.getVault())).toMatchObject({ restored: true, keys_changed: true });
});

test('a passphrase is changed directly, with no hold, also in key files that were set aside', async () => {
  const machine = createMachine();
  const lifecycle = await launchLifecycle(machine);
  await lifecycle.createWorkspace(OLD_PASSPHRASE);
  const replacedDirectory = join(machine.home, 'replaced-earlier');
  cpSync(join(machine.home, 'keys.json'), join(replacedDirectory, 'keys.json'));
  await expect(lifecycle.changePassphrase('a wrong one', PASSPHRASE)).rejects.toMatchObject({
    code: 'wrong_passphrase',
  });
  await lifecycle.changePassphrase(OLD_PASSPHRASE, PASSPHRASE);
  await createReceipt(lifecycle);
  await lifecycle.close();

  const next = await launchLifecycle(machine);
  await next.unlockWorkspace(PASSPHRASE);
  expect(next.getState()).toMatchObject({ status: 'ready', findings: [] });
  await expect(unlockKeyFile(replacedDirectory, OLD_PASSPHRASE)).rejects.toMatchObject({
    code: 'wrong_passphrase',
  });
});
