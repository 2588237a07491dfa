import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { clickMenuItem, openScreen } from './window.ts';

const ECHO = pathToFileURL(join(import.meta.dirname, '../bench/mcp/echo-server.js')).href;

test('a dialog saves what it says, and closes only when that is true', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const dialog = page.getByRole('dialog');
  const getButton = (name) => page.getByRole('button', { name, exact: true });

  await test.step('a slow command can be cancelled, and everything can be paused over its dialog', async () => {
    const go = join(app.home, 'go');
    const script = `const wait = () => fs.existsSync(${JSON.stringify(go)}) ? import('${ECHO}') : setTimeout(wait, 20); wait()`;
    await openScreen(page, 'Connections');
    await getButton('Add a server…').click();
    await dialog.getByLabel('Name', { exact: true }).fill('echo');
    await dialog.getByLabel('Arguments').fill(`-e\n${script}`);
    await dialog.getByLabel('Command', { exact: true }).fill(process.execPath);
    await page.keyboard.press('Enter');
    await expect(dialog.locator('[type=submit]')).toBeDisabled();
    await getButton('Pause everything').dblclick({ delay: 60 });
    await expect(getButton('Resume everything')).toBeVisible();
    await inspectScreen(app, 'dialog-busy');
    expect((await app.callChannel('gate.state', undefined)).paused).toBe(true);
    await getButton('Resume everything').click();

    await page.keyboard.press('Escape');
    await expect(dialog.locator('[type=submit]')).toBeEnabled();
    writeFileSync(go, '');
    expect(await app.callChannel('servers.list', undefined)).toEqual([]);
    await dialog.locator('[type=submit]').click();
    await expect(dialog).toBeHidden();
    await page.keyboard.press('?');
    await expect(dialog).toContainText('Keyboard shortcuts');
    await page.keyboard.press('Escape');
  });

  await test.step('an existing capability cannot be declared again', async () => {
    await app.callChannel('classes.declare', { id: 'billing.refund', label: 'Refund', approval: 'ask' });
    await expect(page.getByLabel('Approval for billing.refund')).toBeVisible();
    await getButton('Declare a class…').click();
    await dialog.getByLabel('Class').fill('billing.refund');
    await dialog.getByLabel('Approval').selectOption('allow');
    await getButton('Declare').click();
    await expect(dialog).toContainText('already declared');
    await getButton('Cancel').click();
    await expect(page.getByLabel('Approval for billing.refund')).toHaveValue('ask');
  });

  await test.step('a repository that the form marks as wrong is not granted', async () => {
    await openScreen(page, 'Agents');
    await getButton('Edit grants…').click();
    await dialog.getByLabel('GitHub repositories').fill('acme*');
    await getButton('Save grants').click();
    await expect(dialog.getByText('is not of the form')).toBeVisible();
    await inspectScreen(app, 'grants-refused');
    await getButton('Cancel').click();
    expect((await app.callChannel('agents.list', undefined))[0].grants.repositories).not.toContain('acme*');
  });

  await test.step('a tool that asks shows that it is internal', async () => {
    const [{ tools }] = await app.callChannel('servers.list', undefined);
    const choice = { approval: 'ask', read_only: false };
    await app.callChannel('servers.set-tool', {
      name: 'echo',
      tool: 'note',
      offered: tools[0].offered,
      choice,
      internal: 'memory',
    });
    await openScreen(page, 'Connections');
    await page.getByText(/1 on/).click();
    await page.getByText('Internal', { exact: true }).scrollIntoViewIfNeeded();
    await expect(page.getByText('Internal', { exact: true })).toBeVisible();
    await inspectScreen(app, 'tool-internal');
  });

  await test.step("the menu's export offers what is ticked in History", async () => {
    await app.api.proposeAction('mission.task.update.local', {
      task_id: 'a',
      status: 'done',
      note: 'x'.repeat(500),
    });
    await openScreen(page, 'Plans and tasks');
    await inspectScreen(app, 'long-task-note');
    await openScreen(page, 'History');
    await page.getByRole('option').click();
    await page.keyboard.press('x');
    await clickMenuItem(app, 'Export Evidence…');
    await expect(dialog).toContainText(/select/i);
    await inspectScreen(app, 'export-ticked');
    await getButton('Cancel').click();
  });

  await test.step('a mission draft survives one Esc in either step', async () => {
    await openScreen(page, 'Missions');
    await getButton('New mission…').first().click();
    await dialog.getByLabel('Title').fill('Plan the release');
    await getButton('Review').click();
    for (const next of ['Edit the terms', 'Cancel']) {
      await expect(getButton(next)).toBeVisible();
      await page.keyboard.press('Escape');
      await expect(dialog).toContainText('Press Esc again');
      await inspectScreen(app, `mission-escape-${next}`);
      await getButton(next).click();
    }
  });
});
