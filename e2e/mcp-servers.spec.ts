import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { startHostedServer } from '../electron/providers/mcp/testing/hosted-server.ts';
import { EVERYTHING_LAUNCH } from '../electron/providers/mcp/testing/servers.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

const FILESYSTEM = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'),
);

function bindControls(page) {
  return {
    openScreen: (name: string) => page.getByRole('navigation').getByRole('button', { name }).click(),
    clickButton: (name: string) => page.getByRole('button', { name, exact: true }).click(),
  };
}

test('servers are imported and set from their hints, an edit is a diff, and a question is answered', async ({
  launch,
}) => {
  const [directory, project] = [createTemporaryHome(), createTemporaryHome()];
  const [configPath, notePath] = [join(directory, '.claude.json'), join(project, 'plan.md')];
  const mcpServers = {
    files: { command: process.execPath, args: [FILESYSTEM, project], env: { API_KEY: 'key-0123456789' } },
    everything: { command: process.execPath, args: EVERYTHING_LAUNCH.args },
    tracker: { command: 'tracker', env: { TOKEN: '${TRACKER_TOKEN}' } },
  };
  writeFileSync(configPath, JSON.stringify({ mcpServers }, null, 2));
  writeFileSync(notePath, 'Ship on Friday\nTell the team\n');
  const app = await launch({ env: { HOME: directory, CLAUDE_CONFIG_DIR: directory } });
  const { page, api } = app;
  const { openScreen, clickButton } = bindControls(page);
  await openScreen('Agents');
  await page.getByRole('button', { name: 'Connect an agent' }).first().click();
  for (const name of ['Set up Claude Code', 'Pair and write', 'Done']) await clickButton(name);
  const connectedText = readFileSync(configPath, 'utf8');

  await openScreen('Connections');
  await clickButton('Import servers…');
  await expect(page.getByLabel('tracker')).toBeDisabled();
  await inspectScreen(app, 'servers-import');
  await clickButton('Import 2 servers');
  await expect(page.getByRole('dialog')).toBeHidden({ timeout: 30_000 });
  expect(readFileSync(configPath, 'utf8')).not.toContain('key-0123456789');

  await clickButton('Set tools of files');
  await clickButton('Follow the server’s hints');
  await expect(page.getByLabel('New use of read_text_file')).toHaveValue('allow');
  await expect(page.getByLabel('New use of edit_file')).toHaveValue('ask');
  await inspectScreen(app, 'servers-set-tools');
  await page.getByRole('button', { name: /^Confirm \d+ changes/ }).click();
  await page.getByText('Resources, prompts, completions').click();
  await page.getByLabel('Prompts of everything').selectOption('allow');
  await expect(page.getByLabel('Prompts of everything')).toHaveValue('allow');
  await inspectScreen(app, 'servers-features');
  expect((await api.proposeAction('mcp.files.read_text_file', { path: notePath })).execution.status).toBe(
    'completed',
  );

  const edits = [{ oldText: 'Ship on Friday\nTell the team', newText: 'Ship on Monday\nTell the team' }];
  const edit = await api.proposeAction('mcp.files.edit_file', { dryRun: false, edits, path: notePath });
  await openScreen('Inbox');
  await page.getByRole('option', { name: /edit_file/ }).click();
  await expect(page.locator('.tool-arguments dt')).toHaveText([/^path/, /^dryRun.*Preview changes/]);
  await expect(page.locator('.diff-file')).toContainText('Ship on Monday');
  await inspectScreen(app, 'mcp-edit-diff');
  await clickButton('Approve');
  await api.waitForAction(edit.execution.execution_id);
  expect(readFileSync(notePath, 'utf8')).toContain('Monday');

  const question = await api.proposeAction('mcp.everything.trigger-elicitation-request', {});
  await page.getByRole('option', { name: /trigger-elicitation/ }).click();
  await clickButton('Approve');
  await clickButton('Answer…');
  await page.getByLabel('String (required)').fill('Typed in the window');
  await inspectScreen(app, 'mcp-input-request');
  await clickButton('Send to everything');
  expect(
    JSON.stringify((await api.waitForAction(question.execution.execution_id)).execution.result_preview),
  ).toContain('Typed in the window');

  await openScreen('Connections');
  await clickButton('Move all imported servers back…');
  await clickButton('Move back');
  await expect.poll(() => readFileSync(configPath, 'utf8'), { timeout: 15_000 }).toBe(connectedText);
});

test('a hosted server is signed in to, its tokens expire in mid-mission, and a revoked sign-in is renewed', async ({
  launch,
}) => {
  const hosted = await startHostedServer();
  const { oauth } = hosted;
  try {
    const app = await launch();
    const { page, api } = app;
    const { openScreen, clickButton } = bindControls(page);
    await app.electron.evaluate(async ({ shell }) => {
      globalThis.openedUrls = [];
      shell.openExternal = async (url) => void globalThis.openedUrls.push(url);
    });
    async function finishInBrowser() {
      let url;
      await expect
        .poll(async () => (url = await app.electron.evaluate(async () => globalThis.openedUrls.shift())))
        .toBeTruthy();
      await oauth.openBrowser(url);
    }

    await openScreen('Connections');
    await clickButton('Add a server…');
    await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill('notes');
    await page.getByText('An address', { exact: true }).click();
    await page.getByRole('textbox', { name: 'Address' }).fill(hosted.launch.url);
    await page.getByLabel('Sign in with OAuth').check();
    await inspectScreen(app, 'server-oauth');
    oauth.state.user = null;
    await clickButton('Connect and list tools');
    await finishInBrowser();
    await expect(page.getByRole('alert')).toContainText('declined');
    oauth.state.user = 'ada@example.org';
    await clickButton('Connect and list tools');
    await finishInBrowser();
    await page.getByText('1 tool, 0 on').click();
    await page.getByLabel('Use of add_note').selectOption('ask');
    await expect(page.getByText('1 tool, 1 on')).toBeVisible();

    const { mission_id } = (
      await api.proposeMission({
        title: 'Keep notes',
        expires_at: new Date(Date.now() + 3_600_000).toISOString(),
        capabilities: [{ capability: 'mcp.notes.add_note', approval: 'standing', bounds: {} }],
      })
    ).mission;
    await openScreen('Inbox');
    await page.getByRole('option', { name: /Keep notes/ }).click();
    await clickButton('Authorise');
    await api.mission(mission_id, { wait: 10 });
    for (const text of ['one', 'two', 'three']) {
      oauth.expireAccessTokens();
      expect((await api.proposeAction('mcp.notes.add_note', { text }, { mission_id })).execution.status).toBe(
        'completed',
      );
    }
    expect((await api.mission(mission_id)).mission.status).toBe('active');
    expect(hosted.state.arrivalCount).toBe(3);
    await api.cancelMission(mission_id);

    const waiting = await api.proposeAction('mcp.notes.add_note', { text: 'four' });
    oauth.revokeGrants();
    await openScreen('Connections');
    await clickButton('Check notes');
    await expect(page.getByText('The sign-in has expired')).toBeVisible();
    await inspectScreen(app, 'server-sign-in-expired');
    await openScreen('Inbox');
    await page.getByRole('option', { name: /add_note/ }).click();
    await expect(page.getByRole('button', { name: 'Approve', exact: true })).toBeDisabled();
    await inspectScreen(app, 'mcp-request-sign-in-expired');
    await clickButton('Sign in again');
    await finishInBrowser();
    await expect(page.getByText('The sign-in has expired')).toBeHidden();
    await page.getByRole('option', { name: /add_note/ }).click();
    await clickButton('Approve');
    expect((await api.waitForAction(waiting.execution.execution_id)).execution.status).toBe('completed');
    expect(hosted.state.arrivalCount).toBe(4);
  } finally {
    await hosted.close();
  }
});
