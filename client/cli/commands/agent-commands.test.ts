import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { EVERY_GRANT, startHarness } from '../../../electron/workspace/testing/harness.ts';
import { createAgentEnv, waitForPendingAction } from '../../testing/agent.ts';
import { runCli } from '../../testing/cli.ts';
import { lacksFeatures } from '../../../shared/testing/system-features.ts';

const COMMAND = ['propose', 'host.command.run', '{"command":"make\\u001b[2J","cwd":"/srv"}'];

async function setUpAgent() {
  const harness = await startHarness();
  const runAgentCli = (args: string[], input?: string) =>
    runCli(args, { env: createAgentEnv(harness), input });
  const waitForPairingRequest = () =>
    vi.waitUntil(() => harness.workspace.pairings.listPending()[0], { timeout: 30_000 });
  return { harness, runAgentCli, waitForPairingRequest };
}

test.skipIf(lacksFeatures('file modes'))('pair shows the code, and saves a token that works', async () => {
  const { harness, runAgentCli, waitForPairingRequest } = await setUpAgent();
  const file = join(harness.home, 'bot.token');
  const paired = runAgentCli(['pair', 'Build bot', '--capability', 'github.*', '--token-file', file]);
  const { id, code, name, grants } = await waitForPairingRequest();
  expect(grants).toEqual({ capabilities: ['github.*'], repositories: [], audit: false });
  harness.workspace.pairings.confirmPairing(id, name, EVERY_GRANT);

  expect(await paired).toMatchObject({ code: 0, stderr: expect.stringContaining(code) });
  expect(statSync(file).mode & 0o077).toBe(0);
  expect((await runAgentCli(['status', '--token-file', file])).stdout).toContain('This agent is Build bot');
});

test('pair asks for no token that it could not save', async () => {
  const { harness, runAgentCli } = await setUpAgent();
  const refused = await runAgentCli(['pair', '--token-file', harness.home, '--json']);
  expect([refused.code, JSON.parse(refused.stdout).error.code]).toEqual([1, 'not_saved']);
  expect(harness.workspace.pairings.listPending()).toEqual([]);
});

test('a declined pairing exits 1, and prints no token', async () => {
  const { harness, runAgentCli, waitForPairingRequest } = await setUpAgent();
  const paired = runAgentCli(['pair']);
  harness.workspace.pairings.declinePairing((await waitForPairingRequest()).id);
  expect(await paired).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('declined') });
});

test('propose reads a file as Windows saves it, and status gives a chain that verifies', async () => {
  const { harness, runAgentCli } = await setUpAgent();
  const file = join(harness.home, 'plan.json');
  writeFileSync(file, '\ufeff{\r\n"title": "Café", "steps": ["One"]\r\n}\r\n');
  const { execution } = JSON.parse(
    (await runAgentCli(['propose', 'agent.plan.prepare', '--file', file, '--json'])).stdout,
  );
  expect(execution).toMatchObject({ status: 'completed', input: { title: 'Café' } });

  writeFileSync(file, (await runAgentCli(['status', execution.execution_id, '--chain'])).stdout);
  const keys = join(harness.home, 'trusted-keys.json');
  writeFileSync(keys, JSON.stringify(await harness.requestOk('GET', '/v1/keys')));
  expect(await runAgentCli(['verify', file, '--keys', keys])).toMatchObject({ code: 0 });
});

test('a pending action exits 0, and waiting for a rejected one exits 1', async () => {
  const { harness, runAgentCli } = await setUpAgent();
  const proposed = await runAgentCli(COMMAND);
  expect(proposed).toMatchObject({ code: 0, stdout: expect.stringContaining('awaiting_approval') });
  expect(proposed.stdout).not.toContain('\u001b');

  const { id } = await waitForPendingAction(harness);
  const waited = runAgentCli(['status', id, '--wait', '30']);
  harness.workspace.gate.rejectActions([id], 'Not today');
  expect(await waited).toMatchObject({ code: 1, stdout: expect.stringContaining('Not today') });
});

test('propose refuses an integer that would be rounded', async () => {
  const { runAgentCli } = await setUpAgent();
  expect(await runAgentCli(['propose', 'host.tool.call'], '{"record":7300000000000000123}')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/record.*send it as a string/),
  });
});

test('with the app closed, each command says so in JSON', async () => {
  const { harness, runAgentCli } = await setUpAgent();
  const out = join(harness.home, 'export.jsonl');
  for (const args of [['status'], ['status', 'exec-1', '--chain'], ['export', '--out', out]]) {
    const { code, stdout } = await runAgentCli([
      ...args,
      '--json',
      '--home',
      join(harness.home, 'elsewhere'),
    ]);
    expect([code, JSON.parse(stdout).error.code]).toEqual([1, 'not_running']);
  }
});
