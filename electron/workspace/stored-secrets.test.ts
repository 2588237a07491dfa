/** The fixture is a workspace made by 34b45ea. Each of its made-up secrets starts with `Planted`. */
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readStream } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { exportRequestSchema } from '../../shared/export/request.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { startExport } from '../export/export.ts';
import {
  parseExportedActions,
  getReportErrorCodes,
  resealExport,
  getVerdictStatuses,
  verifyText,
} from '../export/testing/evidence.ts';
import { Lifecycle } from './lifecycle.ts';
import { createMachine } from './testing/lifecycle.ts';

const FIXTURE = join(import.meta.dirname, '../secrets/testing/34b45ea');
const { passphrase, saved_at, ids } = JSON.parse(readFileSync(join(FIXTURE, 'expected.json'), 'utf8'));
const LEAK = /planted/i;

async function openFixture() {
  const machine = createMachine();
  cpSync(join(FIXTURE, 'workspace'), machine.home, { recursive: true });
  const lifecycle = new Lifecycle({ ...machine, practice: false, now: () => Date.parse(saved_at), log() {} });
  onTestFinished(() => lifecycle.close());
  await lifecycle.start();
  await lifecycle.unlockWorkspace(passphrase);
  const workspace = lifecycle.getWorkspace();
  const exportText = async (request = {}) => {
    const options = { by: 'principal', signal: new AbortController().signal };
    return readStream((await startExport(workspace, exportRequestSchema.parse(request), options)).chunks);
  };
  return { home: machine.home, workspace, exportText, keys: workspace.vault.signer.getManifest() };
}

test('an export omits the secrets that an earlier version signed, and is complete', async () => {
  const { workspace, exportText, keys } = await openFixture();
  for (const request of [{}, { withhold_payloads: true }]) {
    const text = await exportText(request);
    expect(text).not.toMatch(LEAK);
    expect(getVerdictStatuses(await verifyText(text, { keys }))).toEqual([
      'confirmed',
      'confirmed',
      'confirmed',
    ]);
    expect(Object.fromEntries(parseExportedActions(text).map(({ id, withheld }) => [id, withheld]))).toEqual({
      [ids.headline]: 'headline',
      [ids.rejected]: 'headline',
      [ids.truncated]: 'headline',
      [ids.pending]: 'headline',
      [ids.edit]: 'payload',
      [ids.target]: 'chain',
      [ids.plain]: undefined,
    });
  }
  expect(await exportText({ format: 'csv' })).not.toMatch(LEAK);
  expect(
    getReportErrorCodes(await verifyText(await exportText({ include_secrets: true }), { keys })),
  ).toEqual([]);

  const forged = await resealExport(await exportText(), workspace.vault.signer, (entries) => {
    entries.find(({ withheld }) => withheld === 'chain').status = 'revoked';
  });
  expect(getReportErrorCodes(await verifyText(forged, { keys }))).toContain('custody_mismatch');
});

test('a chain verifies without its headline, but not with another one', async () => {
  const { workspace, keys } = await openFixture();
  for (const id of [ids.headline, ids.truncated, ids.edit]) {
    const chain = JSON.stringify(workspace.gate.exportChain(id));
    expect(chain).not.toMatch(LEAK);
    expect(verifyChain(JSON.parse(chain), keys).problems).toEqual([]);
  }
  const chain = workspace.gate.exportChain(ids.headline);
  for (const change of [{ title: 'Run ls' }, { target: '/other' }, { item_id: 'other' }])
    expect(verifyChain({ ...chain, action: { ...chain.action, ...change } }, keys).ok).toBe(false);
  expect(() => workspace.gate.exportChain(ids.target)).toThrow(
    expect.objectContaining({ code: 'holds_secret' }),
  );
});

test('erasing such an action keeps its signed secret out of exports, which still verify', async () => {
  const { workspace, exportText, keys } = await openFixture();
  await workspace.erasure.eraseMatchingActions({});
  const text = await exportText();
  expect(text).not.toMatch(LEAK);
  expect(getReportErrorCodes(await verifyText(text, { keys }))).toEqual([]);
  expect(
    getReportErrorCodes(await verifyText(await exportText({ include_secrets: true }), { keys })),
  ).toEqual([]);
});

test('History masks them and still shows an old edit', async () => {
  const { workspace } = await openFixture();
  const { history, gate } = workspace;
  expect(JSON.stringify(await history.getPage({}))).not.toMatch(LEAK);
  expect(JSON.stringify(gate.listUnsettled())).not.toMatch(LEAK);
  expect(gate.getDetail(ids.edit).restored_input).toMatchObject({ before: 'one\nPlanted5Untouched\n' });
  expect(JSON.stringify(gate.getDetail(ids.pending).masked)).not.toMatch(LEAK);
  expect((await history.getPage({ text: 'eval' })).actions).toHaveLength(1);
  expect((await history.getPage({ text: 'Planted' })).actions).toEqual([]);
});

test("a password that was saved in a server's description is left only in its encrypted settings", async () => {
  const { home, workspace } = await openFixture();
  expect(workspace.providers.mcp.listServers()).toMatchObject([
    { where: 'dbhub --dsn=postgres://app:[secret]@db/shop' },
  ]);
  expect(workspace.vault.openConnection('mcp-db').get().secret.args[0]).toContain('Planted7Server');
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(
    files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes('Planted7Server')),
  ).toEqual([]);
});
