import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { createAgentEnv, waitForPendingAction } from '../client/testing/agent.ts';
import { startHarness } from '../electron/workspace/testing/harness.ts';
import { buildBundles } from '../scripts/bundle.ts';

const exec = promisify(execFile);
const cwd = import.meta.dirname;

beforeAll(async () => {
  if (!existsSync(join(cwd, 'node_modules/.package-lock.json'))) {
    await exec('npm', ['ci', '--ignore-scripts', '--no-audit'], { cwd, shell: process.platform === 'win32' });
  }
  await buildBundles(['library']);
}, 300_000);

async function setUpExample(example: string) {
  const harness = await startHarness();
  harness.workspace.providers.host.declareCapability({
    id: 'billing.refund',
    label: 'Refund an order',
    approval: 'ask',
  });
  const directory = join(harness.home, 'example');
  // Nothing is inherited, so no tracing key or switch reaches the frameworks.
  const env = createAgentEnv(harness);
  return {
    harness,
    runExample: (...flags: string[]) =>
      exec(process.execPath, [example, '--dir', directory, ...flags], { cwd, env }),
    readRefunds: () => readFileSync(join(directory, 'refunds.log'), 'utf8').trimEnd().split('\n'),
  };
}

test('LangGraph alone repeats an approved effect after a crash', async () => {
  const { runExample, readRefunds } = await setUpExample('langgraph.js');
  await expect(runExample('--unguarded', '--crash')).rejects.toMatchObject({ stderr: '' });
  await runExample('--unguarded');
  expect(readRefunds()).toHaveLength(2);
});

test('LangGraph with guard has one effect after the same crash', async () => {
  const { harness, runExample, readRefunds } = await setUpExample('langgraph.js');
  const crashed = expect(runExample('--crash')).rejects.toMatchObject({ stderr: '' });
  const { id } = await waitForPendingAction(harness);
  harness.clickApprove(id);
  await crashed;

  expect((await runExample()).stdout).toBe('Refunded 4900 cents on order A-1042.\nRefunds made: 1\n');
  expect(readRefunds()).toEqual(['A-1042 4900']);
  expect((await harness.getChain(id)).receipt.result.confirmed_by).toBe('agent');
});

test('the OpenAI Agents SDK alone repeats an effect when a saved state is resumed twice', async () => {
  const { runExample, readRefunds } = await setUpExample('openai-agents.js');
  await runExample('--unguarded');
  expect(readRefunds()).toHaveLength(2);
});

test('the OpenAI Agents SDK with guard has one effect from both resumptions', async () => {
  const { harness, runExample, readRefunds } = await setUpExample('openai-agents.js');
  const finished = runExample();
  harness.clickApprove((await waitForPendingAction(harness)).id);
  expect((await finished).stdout).toContain('Second resumption: Refunded 4900 cents on order A-1042.');
  expect(readRefunds()).toEqual(['A-1042 4900']);
});
