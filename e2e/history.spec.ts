import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { openScreen } from './window.ts';

/** More than one page of History. */
const MATCH_COUNT = 130;

test('a search is counted, kept, exported whole and erased', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const dialog = page.getByRole('dialog');
  for (let index = 0; index <= MATCH_COUNT; index += 1) {
    const title = `${index < MATCH_COUNT ? 'Quarterly' : 'Other'} plan ${index}`;
    await app.api.proposeAction('agent.plan.prepare', { title, steps: ['Count the lanterns'] });
  }

  await test.step('the search persists across a visit to the Inbox', async () => {
    await openScreen(page, 'History');
    await page.getByRole('searchbox').fill('quarterly');
    await openScreen(page, 'Inbox');
    await openScreen(page, 'History');
    await expect(page.getByRole('searchbox')).toHaveValue('quarterly');
    await expect(page.getByText(`${MATCH_COUNT} results`)).toBeVisible();
  });

  await test.step('the results are the default, and select all takes every page', async () => {
    await page.getByRole('button', { name: /^Export/ }).click();
    await expect(dialog.locator('option:checked').first()).toHaveText(`These ${MATCH_COUNT} results`);
    await inspectScreen(app, 'export-results');
    await dialog.getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('listbox').press('ControlOrMeta+a');
    await page.getByRole('button', { name: `Export ${MATCH_COUNT}…` }).click();

    await app.stubFileDialogs(join(app.home, 'export.jsonl'));
    await dialog.getByRole('button', { name: 'Export…' }).click();
    await expect(dialog).toContainText('outside the workspace folder');
    const path = join(createTemporaryHome(), 'export.jsonl');
    await app.stubFileDialogs(path);
    await dialog.getByRole('button', { name: 'Export…' }).click();
    await dialog.getByRole('button', { name: 'Done' }).click();
    expect(JSON.parse(readFileSync(path, 'utf8').split('\n')[0]).count).toBe(MATCH_COUNT);
  });

  await test.step('the results are erased, and their chain and export still verify', async () => {
    await page.getByRole('listbox').press('Escape');
    await page.getByRole('button', { name: 'Erase results…' }).click();
    await expect(dialog).toContainText(`Erase the content of ${MATCH_COUNT} actions`);
    await inspectScreen(app, 'erase');
    await dialog.getByRole('button', { name: 'Erase content' }).click();
    await expect(dialog).toBeHidden({ timeout: 30_000 });
    await page.getByRole('searchbox').fill('lanterns');
    await expect(page.getByText('1 result', { exact: true })).toBeVisible();
    await page.getByRole('searchbox').fill('');
    await page
      .getByRole('option', { name: /Erased/ })
      .first()
      .click();
    await expect(page.getByText('Content erased')).toBeVisible();
    await expect(page.getByText('Verified just now')).toBeVisible();
    await inspectScreen(app, 'erased');

    const [chain, exported] = ['chain.json', 'export.jsonl'].map((name) => join(createTemporaryHome(), name));
    await app.stubFileDialogs(chain);
    await page.getByRole('button', { name: 'Save chain…' }).click();
    await expect(page.getByText('Saved with the key manifest')).toBeVisible();
    await app.runCli(['export', '--out', exported]);
    for (const path of [chain, exported])
      expect(await app.runCli(['verify', path])).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('erased'),
      });
  });

  await test.step('a refused proposal is found by its recipient, and shown', async () => {
    await app.api.sendRequest('POST', '/v1/actions', {
      capability: 'email.send.external',
      input: { to: 'zed@client.example', subject: 7 },
    });
    await page.getByRole('searchbox').fill('zed@client');
    await page.getByRole('option', { name: /Refused/ }).click();
    await expect(page.getByRole('tabpanel').getByText('zed@client.example')).toBeVisible();
    await inspectScreen(app, 'refused');
  });

  await test.step('Settings shows the space, and takes a retention period after a confirmation', async () => {
    await openScreen(page, 'Settings');
    await page.getByRole('tab', { name: 'Storage' }).click();
    const row = page.getByRole('row', { name: new RegExp(`${MATCH_COUNT} erased`) });
    await row.getByRole('combobox').selectOption({ label: '30 days' });
    await expect(dialog).toContainText('No action is that old yet');
    await inspectScreen(app, 'retention');
    await dialog.getByRole('button', { name: 'Set retention period' }).click();
    await expect(row.locator('option:checked')).toHaveText('30 days');
    await inspectScreen(app, 'storage');
  });
});
