import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { createAgentApi } from './support/api.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { openScreen } from './window.ts';

test('a program is set up, tested, granted a repository, repaired and revoked', async ({ launch }) => {
  const configDirectory = createTemporaryHome();
  const settingsPath = join(configDirectory, 'settings.json');
  const app = await launch({ env: { CLAUDE_CONFIG_DIR: configDirectory } });
  const { page } = app;
  const { repository } = app.practice.github;
  const tokenFile = join(app.home, 'tokens/claude-code.token');
  const [main, dialog] = [page.getByRole('main'), page.getByRole('dialog')];
  const clickButton = (name: string) => page.getByRole('button', { name, exact: true }).click();

  await test.step('set-up asks for repositories, and shows the allow rule', async () => {
    await openScreen(page, 'Agents');
    await clickButton('Connect an agent…');
    await clickButton('Set up Claude Code');
    await expect(dialog.getByLabel('GitHub repositories')).toBeInViewport();
    await page.getByLabel('Also send its commands').check();
    await expect(dialog).toContainText('PowerShell');
    await expect(dialog).toContainText('"mcp__countersign-practice"');
    await clickButton('Pair and write');
  });

  await test.step('a test request that needs a click is said to be waiting', async () => {
    const policies = await app.callChannel('policies.list', undefined);
    const { capability, setting } = policies.find(({ capability: { id } }) => id === 'agent.plan.prepare');
    await app.callChannel('policies.set', {
      capability: capability.id,
      setting: { ...setting, always_ask: true },
    });
    await clickButton('Send a test request');
    await expect(dialog).toContainText('It is waiting in your Inbox');
    await inspectScreen(app, 'setup-test-waiting');
    await clickButton('Show it');
    await expect(page.getByRole('region', { name: 'Request' })).toContainText('Test request for Claude Code');
  });

  await test.step('one click grants the repository that was refused', async () => {
    const api = createAgentApi({
      socket: app.practice.socket,
      token: readFileSync(tokenFile, 'utf8').trim(),
    });
    const createBranch = () =>
      api.proposeAction('github.branch.create', { repository, branch: 'fix', base: 'main' });
    await expect(createBranch()).rejects.toMatchObject({ code: 'not_granted' });
    await expect(main).toContainText(`Claude Code has no grant for the repository ${repository}`);
    await inspectScreen(app, 'setup-missing-grant');
    await clickButton('Grant');
    await expect(main).not.toContainText('has no grant');
    expect((await createBranch()).execution.status).toBe('awaiting_approval');
  });

  await test.step('a stale configuration is announced and repaired', async () => {
    rmSync(tokenFile);
    await page.reload();
    await clickButton('Repair…');
    await expect(dialog).toContainText('Replaces Countersign’s entries');
    await inspectScreen(app, 'setup-repair');
    await clickButton('Repair');
    await clickButton('Done');
    expect(await app.callChannel('setup.stale', undefined)).toEqual([]);
  });

  await test.step('a revoked program whose hook was kept is shown as revoked, until it is removed', async () => {
    await main.locator('.card', { hasText: 'Claude Code' }).getByRole('button', { name: 'Revoke…' }).click();
    await expect(page.getByLabel('Also remove Countersign')).toBeChecked();
    await inspectScreen(app, 'setup-revoke');
    await page.getByLabel('Also remove Countersign').uncheck();
    await clickButton('Revoke for good');
    await expect(main).toContainText('its hook denies every command');
    await clickButton('Connect an agent…');
    await expect(dialog.getByRole('listitem').first()).toContainText('Revoked');
    await inspectScreen(app, 'setup-revoked');
    await clickButton('Remove Claude Code');
    await clickButton('Remove its configuration');
    await clickButton('Set up Claude Code');
    expect(existsSync(settingsPath)).toBe(false);
  });

  await test.step('revoking on the card removes the configuration by default', async () => {
    await clickButton('Pair and write');
    await clickButton('Done');
    expect(existsSync(settingsPath)).toBe(true);
    await main.locator('.card', { hasText: 'Claude Code' }).getByRole('button', { name: 'Revoke…' }).click();
    await clickButton('Revoke for good');
    await expect.poll(() => existsSync(settingsPath)).toBe(false);
  });
});
