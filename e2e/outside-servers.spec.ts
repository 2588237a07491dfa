import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

const RAW_SERVER = join(import.meta.dirname, '../electron/providers/mcp/testing/raw-server.js');

test('a pasted server is added and changed, its hung call is stopped, and a blocked merge says why', async ({
  launch,
}) => {
  const app = await launch();
  const { page, github } = app;
  const clickButton = (name) => page.getByRole('button', { name, exact: true }).click();
  const openScreen = (name) => page.getByRole('navigation').getByRole('button', { name }).click();
  const tools = [
    { name: 'echo' },
    { name: 'look_up', annotations: { readOnlyHint: true } },
    { name: 'scalar', inputSchema: { type: 'string' } },
  ];
  writeFileSync(join(app.home, 'options.json'), JSON.stringify({ tools }));
  const raw = {
    command: process.execPath,
    args: [RAW_SERVER, 'options.json', 'server.log'],
    cwd: app.home,
    env: { API_KEY: '${input:key}', PORT: 8080 },
  };

  await openScreen('Connections');
  await clickButton('Add a server…');
  await page.getByText('Paste a configuration').click();
  await page
    .getByLabel('Configuration')
    .fill(
      `// Settings\n${JSON.stringify({ mcp: { servers: { raw, crm: { url: 'https://crm.example' } } } })}`,
    );
  await clickButton('Fill in the form');
  await page.getByText('Paste a configuration').click();
  await page.getByLabel('Value for ${input:key}').fill('key-0123456789');
  await inspectScreen(app, 'server-placeholder');
  await clickButton('Start and list tools');
  await expect(page.getByText('The tool scalar is omitted')).toBeVisible();

  await clickButton('Change raw');
  await expect(page.getByLabel('Working directory')).toHaveValue(app.home);
  await expect(page.getByLabel('Value of variable 1')).toHaveValue('[secret]');
  await inspectScreen(app, 'server-change');
  await clickButton('Start and list tools');
  await expect(page.getByRole('dialog')).toBeHidden();

  await page.getByText('2 tools, 0 on').click();
  await page.getByLabel('Use of look_up').selectOption('allow');
  await expect(page.getByLabel('It only reads')).toBeChecked();
  await page.getByLabel('Use of echo').selectOption('allow');
  await expect(page.getByText('2 tools, 2 on')).toBeVisible();
  await inspectScreen(app, 'server-warnings');
  const reply = { result: { content: 'key-0123456789' } };
  expect(
    (await app.api.proposeAction('mcp.raw.look_up', { reply })).execution.result_preview.content[0].text,
  ).toBe('[secret]');

  const hungCall = app.api.proposeAction('mcp.raw.echo', {});
  await openScreen('Inbox');
  await clickButton('1 under way');
  await expect(page.getByRole('button', { name: 'Stop waiting' })).toBeVisible();
  await inspectScreen(app, 'mcp-stop-waiting');
  await clickButton('Stop waiting');
  expect((await app.api.waitForAction((await hungCall).execution.execution_id)).execution.status).toBe(
    'outcome_unknown',
  );

  github.protectBranch('main', { required_reviews: 1 });
  github.state.forbidden_operations = ['checks/list-for-ref'];
  const expected_head_sha = github.git.commitFiles('feature', { 'a.txt': 'A\n' });
  github.setCheck(expected_head_sha, 'test', 'success');
  const number = github.openPull({ head: 'feature', base: 'main', title: 'Add a feature' });
  await app.api.proposeAction('github.pull_request.merge', {
    repository: github.repository,
    number,
    expected_head_sha,
  });
  await openScreen('Inbox');
  await page.getByRole('option', { name: /Add a feature/ }).click();
  await expect(page.getByRole('main')).toContainText('Branch protection blocks it');
  await inspectScreen(app, 'merge-blocked');
});
