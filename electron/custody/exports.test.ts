/** What an auditor makes of a workspace whose keys or log have had an eventful life. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../client/testing/cli.ts';
import { editPlaintext } from '../store/testing/edit-plaintext.ts';
import { startHarness } from '../workspace/testing/harness.ts';
import type { OpenVault } from './open-vault.ts';
import { snapshotWorkspace } from './testing/tamper.ts';
import { createTemporaryHome } from './testing/vault.ts';

async function setUpWorkspace() {
  const app = await startHarness();
  const directory = createTemporaryHome();
  const getVault = () => app.workspace.vault as OpenVault;
  const writeTextFile = (name: string, text: string) => (
    writeFileSync(join(directory, name), text),
    join(directory, name)
  );
  const proposePlan = async (title: string) => {
    const { execution } = await app.proposeAction('agent.plan.prepare', { title, steps: ['Go'] });
    return (await app.waitForAction(execution.execution_id)).receipt;
  };
  async function auditExport(...flags: string[]) {
    const path = join(directory, 'export.jsonl');
    const env = { COUNTERSIGN_HOME: app.home, COUNTERSIGN_TOKEN: app.token };
    const exported = await runCli(['export', '--out', path], { env });
    const { code, stdout, stderr } =
      exported.code === 0 ? await runCli(['verify', path, ...flags]) : exported;
    return { code, said: stdout + stderr };
  }
  return { app, getVault, writeTextFile, proposePlan, auditExport };
}

test('old receipts verify after a rotation, against the old key, and after a revocation', async () => {
  const { getVault, writeTextFile, proposePlan, auditExport } = await setUpWorkspace();
  const saveManifest = () => writeTextFile('keys.json', JSON.stringify(getVault().signer.getManifest()));
  const first = await proposePlan('First');
  const pinned = saveManifest();
  await getVault().rotateKey();
  await proposePlan('Second');
  expect((await auditExport('--keys', pinned)).code).toBe(0);
  await getVault().revokeKey(first.signature.key_id);
  await proposePlan('Third');
  expect((await auditExport('--keys', saveManifest())).code).toBe(0);
});

test('a rollback is not exported until acknowledged, and then fails against an anchored checkpoint', async () => {
  const { app, getVault, writeTextFile, proposePlan, auditExport } = await setUpWorkspace();
  let restoreSnapshot = () => {};
  await proposePlan('Kept');
  await app.restartWorkspace({ between: () => (restoreSnapshot = snapshotWorkspace(app.home)) });
  await proposePlan('Forgotten');
  const anchored = writeTextFile('anchored.checkpoint', getVault().custody.createCheckpoint().note);
  await app.restartWorkspace({ between: restoreSnapshot });
  expect(await auditExport()).toMatchObject({ code: 1, said: expect.stringContaining('in doubt') });

  await getVault().custody.acknowledgeFindings();
  await proposePlan('In its place');
  expect(await auditExport()).toMatchObject({ code: 0, said: expect.stringMatching(/rolled back/) });
  expect((await auditExport('--since', anchored)).code).toBe(1);
});

test('an edited log does not verify, even once acknowledged', async () => {
  const { app, getVault, proposePlan, auditExport } = await setUpWorkspace();
  await proposePlan('Edited');
  await app.restartWorkspace({
    between: () =>
      editPlaintext(
        getVault().db,
        `UPDATE custody_events SET event = replace(event, '"at":"2', '"at":"1') WHERE seq = 1`,
      ),
  });
  await getVault().custody.acknowledgeFindings();
  expect((await auditExport()).code).toBe(1);
});
