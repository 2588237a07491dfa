import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startHarness } from '../../workspace/testing/harness.ts';

vi.mock('../../../shared/timeouts.ts', async (importOriginal) => ({
  ...(await importOriginal<object>()),
  SERVER_START_SECONDS: 0.001,
}));

test('a call that finds its server still starting is refused, and does not run once it is up', async () => {
  const harness = await startHarness();
  await harness.workspace.providers.mcp.add('crm', {
    kind: 'stdio',
    command: process.execPath,
    args: [join(import.meta.dirname, 'testing/crm-server.js')],
    settings: [{ name: 'CRM_DIR', value: harness.home, secret: false }],
  });
  const { offered } = harness.workspace.providers.mcp
    .listServers()[0]
    .tools.find(({ name }) => name === 'remove_lead');
  harness.workspace.providers.mcp.setTool(
    'crm',
    'remove_lead',
    { approval: 'allow', read_only: false },
    offered,
  );
  await harness.restartWorkspace();
  const removeLead = () => harness.proposeAction('mcp.crm.remove_lead', { lead: 'L-7' });
  const calls = join(harness.home, 'calls');

  await expect(removeLead()).rejects.toMatchObject({ code: 'server_starting' });
  await harness.workspace.providers.mcp.refreshServer('crm');
  await harness.workspace.gate.waitUntilIdle();
  expect(existsSync(calls)).toBe(false);
  expect((await removeLead()).execution.status).toBe('completed');
  expect(readFileSync(calls, 'utf8')).toBe('remove_lead\n');
});
