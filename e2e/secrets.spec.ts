import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

const SECRET = 'Planted7Zx9Lk4Vb8Nm3Tc6Yh1';
const PRIVATE_KEY = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

test('the review masks secrets, shows them on request, and shows edits as diffs', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const main = page.getByRole('main');
  const cwd = createTemporaryHome();
  const openRequest = (name: RegExp) => page.getByRole('option', { name }).click();
  const runHook = (tool_name: string, tool_input: object) =>
    app.runCli(['hook'], {
      input: JSON.stringify({
        hook_event_name: 'PreToolUse',
        cwd,
        tool_name,
        tool_input,
        tool_use_id: tool_name,
      }),
    });
  const clickButton = (name: string) => page.getByRole('button', { name, exact: true }).click();
  async function expectMaskedUntilShown(secret: string, screenName: string) {
    await expect(main).toContainText(/\[secret \w{4}\]/);
    expect(await page.content()).not.toContain(secret);
    await inspectScreen(app, screenName);
    await clickButton('Show secrets');
    await expect(main).toContainText(secret);
  }

  const command = `curl -H "Authorization: Bearer ${SECRET}" https://api.example/v1/charges`;
  await app.api.proposeAction('host.command.run', { command, cwd });
  await openRequest(/curl/);
  await expect(main.locator('.callout[data-tone=danger]')).toContainText('off this machine');
  await expectMaskedUntilShown(SECRET, 'secret-command');

  writeFileSync(join(cwd, '.env'), `PORT=3000\r\nHOST=localhost\r\nPAYMENTS=${SECRET}\r\n`);
  const edit = runHook('Edit', { file_path: '.env', old_string: '3000\nHOST', new_string: '4000\nBIND' });
  await openRequest(/\.env/);
  await expect(main).toContainText('PORT=4000');
  await expectMaskedUntilShown(SECRET, 'secret-edit');
  await clickButton('Approve');
  expect((await edit).code).toBe(0);

  const cells = [{ id: 'train', cell_type: 'code', source: ['model.fit(rows)\n', 'model.save()'] }];
  writeFileSync(join(cwd, 'model.ipynb'), JSON.stringify({ cells }));
  const deletion = runHook('NotebookEdit', {
    notebook_path: 'model.ipynb',
    cell_id: 'train',
    new_source: '',
    edit_mode: 'delete',
  });
  await openRequest(/Delete a cell/);
  await expect(main).toContainText('model.fit(rows)');
  await inspectScreen(app, 'notebook-edit');
  await clickButton('Approve');
  expect((await deletion).code).toBe(0);

  const { repository } = app.github;
  const proposeCommit = async (message: string, content: string) =>
    (
      await app.api.proposeAction('github.content.write', {
        repository,
        branch: 'main',
        message,
        files: [{ path: 'deploy.txt', content }],
      })
    ).execution;
  const { execution_id, input_hash } = await proposeCommit('Add the key', PRIVATE_KEY);
  await app.callChannel('actions.approve', { actions: [{ id: execution_id, input_hash }] });
  await app.api.waitForAction(execution_id);
  await proposeCommit('Label the key', `Staging\n${PRIVATE_KEY}`);
  await openRequest(/Label the key|deploy\.txt/);
  await expect(main.locator('.callout[data-tone=danger]', { hasText: 'private key' })).toBeVisible();
  await expect(main).toContainText('Staging');
  await expectMaskedUntilShown(PRIVATE_KEY.split('\n')[1], 'secret-commit');
});
