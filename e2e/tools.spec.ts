import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

const FILESYSTEM = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'),
);
const CRM = join(import.meta.dirname, '../electron/providers/mcp/testing/crm-server.js');

const openScreen = (page, screen: string) =>
  page.getByRole('navigation').getByRole('button', { name: screen }).click();
const clickButton = (page, name: string) => page.getByRole('button', { name, exact: true }).click();

test('connects Claude Code, shows what its hook sends, and undoes the set-up', async ({ launch }) => {
  const directory = createTemporaryHome();
  const config = join(directory, '.claude.json');
  const found = '{\n  "theme": "dark"\n}\n';
  writeFileSync(config, found);
  const app = await launch({ env: { CLAUDE_CONFIG_DIR: directory } });
  const { page } = app;
  const dialog = page.getByRole('dialog');

  await openScreen(page, 'Agents');
  await page.getByRole('button', { name: 'Connect an agent' }).first().click();
  await expect(dialog).toContainText('Codex');
  await inspectScreen(app, 'connect-agent');
  await clickButton(page, 'Set up Claude Code');
  await page.getByLabel('Also send its commands').check();
  await expect(dialog).toContainText(config);
  await expect(dialog).toContainText('PreToolUse');
  await inspectScreen(app, 'connect-agent-plan');
  expect(readFileSync(config, 'utf8')).toBe(found);
  await clickButton(page, 'Pair and write');
  await clickButton(page, 'Send a test request');
  await expect(dialog).toContainText('The test request arrived');
  await inspectScreen(app, 'connect-agent-done');
  await clickButton(page, 'Done');

  const runHook = (tool_name: string, tool_input: object) =>
    app.runCli(['hook', '--token-file', join(app.home, 'tokens/claude-code.token')], {
      input: JSON.stringify({
        hook_event_name: 'PreToolUse',
        cwd: directory,
        tool_name,
        tool_input,
        tool_use_id: tool_name,
      }),
    });
  await openScreen(page, 'Inbox');
  const command = runHook('Bash', {
    command: 'npm test &&\n  git push origin rel\u200bease',
    description: 'Ship it',
  });
  await expect(page.getByRole('main')).toContainText('git push origin relU+200Bease');
  await inspectScreen(app, 'hook-command');
  await clickButton(page, 'Approve');
  expect((await command).stdout).toContain('"permissionDecision":"allow"');

  writeFileSync(join(directory, 'rates.ts'), 'export const VAT = 0.2;\nexport const DISCOUNT = 0.05;\n');
  const edit = runHook('Edit', { file_path: 'rates.ts', old_string: '0.05', new_string: '0.15' });
  await page.getByRole('option', { name: /rates\.ts/ }).click();
  await expect(page.getByRole('main')).toContainText('DISCOUNT = 0.15');
  await inspectScreen(app, 'hook-edit');

  await openScreen(page, 'Agents');
  await page.getByRole('button', { name: 'Connect an agent' }).first().click();
  await clickButton(page, 'Test or undo Claude Code');
  await clickButton(page, 'Undo and revoke');
  expect((await edit).code).toBe(2);
  await expect(page.getByRole('button', { name: 'Set up Claude Code' })).toBeVisible();
  expect([readFileSync(config, 'utf8'), existsSync(join(directory, 'settings.json'))]).toEqual([
    found,
    false,
  ]);
});

test('gates an MCP server, reviews a changed tool, and declares a class', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const root = join(app.home, 'files');
  mkdirSync(root);
  await expect(app.api.proposeAction('billing.refund', {})).rejects.toMatchObject({
    code: 'unknown_capability',
  });

  await openScreen(page, 'Connections');
  await clickButton(page, 'Add a server…');
  await page.getByText('Paste a configuration').click();
  const files = { command: process.execPath, args: [FILESYSTEM, root], env: { API_KEY: 'key-0123456789' } };
  await page.getByLabel('Configuration').fill(JSON.stringify({ mcpServers: { Files: files } }));
  await clickButton(page, 'Fill in the form');
  await page.getByText('Paste a configuration').click();
  await inspectScreen(app, 'server-dialog');
  await clickButton(page, 'Start and list tools');
  await page.getByText(/tools, 0 on/).click();
  await page.getByLabel('Use of write_file').selectOption('ask');
  await page.getByLabel('Use of read_text_file').selectOption('memory');
  await expect(page.getByText(/tools, 2 on/)).toBeVisible();
  expect((await app.callChannel('missions.internal-tools', undefined)).tools).toContainEqual(
    expect.objectContaining({ capability: 'mcp.files.read_text_file', kind: 'memory' }),
  );
  await page.getByLabel('Use of read_media_file').scrollIntoViewIfNeeded();
  await inspectScreen(app, 'server-tools');
  await page.getByText(/tools, 2 on/).click();

  const settings = [{ name: 'CRM_DIR', value: root, secret: false }];
  await app.callChannel('servers.add', {
    name: 'crm',
    launch: { kind: 'stdio', command: process.execPath, args: [CRM], settings },
  });
  await page.getByText('2 tools, 0 on').click();
  await page.getByLabel('Use of remove_lead').selectOption('allow');
  await expect(page.getByText('2 tools, 1 on')).toBeVisible();
  writeFileSync(join(root, 'description'), 'Also empties the CRM');
  await clickButton(page, 'Check crm');
  await expect(page.getByText('1 tool to review')).toBeVisible();
  await page.getByRole('button', { name: 'Accept the change' }).scrollIntoViewIfNeeded();
  await inspectScreen(app, 'server-review');
  await clickButton(page, 'Accept the change');
  await expect(page.getByLabel('Use of remove_lead')).toHaveValue('allow');

  await clickButton(page, 'Declare billing.refund');
  await clickButton(page, 'Declare');
  await expect(page.getByLabel('Approval for billing.refund')).toHaveValue('ask');
  await inspectScreen(app, 'declared-classes');
  expect(
    (await app.api.proposeAction('billing.refund', { order: 'A-1042', cents: 4900 })).execution.title,
  ).toBe('Refund: cents 4900, order A-1042');

  const path = join(root, 'notes.md');
  const { execution } = await app.api.proposeAction('mcp.files.write_file', {
    path,
    content: '# Notes\n\nThe last line.\n',
  });
  await openScreen(page, 'Inbox');
  await page.getByRole('option', { name: /write_file/ }).click();
  await expect(page.getByText('The last line.')).toBeVisible();
  await inspectScreen(app, 'mcp-call');
  expect(existsSync(path)).toBe(false);
  await clickButton(page, 'Approve');
  expect((await app.api.waitForAction(execution.execution_id)).execution.status).toBe('completed');
  expect(readFileSync(path, 'utf8')).toContain('The last line.');
});
