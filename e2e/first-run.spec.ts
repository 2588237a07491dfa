import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen } from './window.ts';

test('a new workspace leads to an agent, an approval and a verified receipt', async ({ launch }) => {
  const app = await launch({ practice: false, env: { CLAUDE_CONFIG_DIR: createTemporaryHome() } });
  const { page } = app;
  const clickButton = (name) => page.getByRole('button', { name, exact: true }).click();
  const doneSteps = page.getByRole('list', { name: 'Steps' }).getByText('Done', { exact: true });

  await clickButton('Create workspace');
  await expect(page.getByText('Three steps to your first receipt')).toBeVisible();
  await expect(page.getByRole('navigation')).not.toContainText('Practice');
  await expect(doneSteps).toHaveCount(0);
  await inspectScreen(app, 'getting-started');
  await clickButton('Connect mail or GitHub');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Connections');
  await inspectScreen(app, 'connections-empty');
  await openScreen(page, 'Inbox');

  await test.step('connect an agent', async () => {
    await clickButton('Choose one…');
    await expect(page.getByRole('button', { name: 'Set up Claude Code' })).toBeVisible();
    await inspectScreen(app, 'agents-connect');
    await clickButton('Set up Claude Code');
    await clickButton('Pair and write');
    await clickButton('Done');
    await openScreen(page, 'Inbox');
    await expect(doneSteps).toHaveCount(1);
  });

  await test.step('only a click counts as an approval', async () => {
    const proposeAction = async (capability, input) => {
      const tokenFile = join(app.home, 'tokens/claude-code.token');
      const args = ['propose', capability, JSON.stringify(input), '--token-file', tokenFile, '--json'];
      return JSON.parse((await app.runCli(args)).stdout).execution.status;
    };
    // The request that the checklist suggests. It is rejected, so nothing is fetched.
    expect(await proposeAction('browser.research.read', { url: 'https://example.org/' })).toBe(
      'awaiting_approval',
    );
    await getDecisionButtons(page).reject.click();
    await expect(doneSteps).toHaveCount(1);

    const policies = await app.callChannel('policies.list', undefined);
    const { capability, setting } = policies.find(({ capability: { id } }) => id === 'agent.plan.prepare');
    await app.callChannel('policies.set', {
      capability: capability.id,
      setting: { ...setting, always_ask: true },
    });
    await proposeAction(capability.id, { title: 'Release', steps: ['Tag it'] });
    await getDecisionButtons(page).approve.click();
    await expect(doneSteps).toHaveCount(2);
    await inspectScreen(app, 'getting-started-approved');
  });

  await test.step('verify the receipt, and finish for good', async () => {
    await clickButton('Open the receipt');
    await expect(page.getByText('Verified just now')).toBeVisible();
    await openScreen(page, 'Inbox');
    await expect(doneSteps).toHaveCount(3);
    await clickButton('Finish');
    await expect(page.getByText('Nothing waits for you')).toBeVisible();
    await page.reload();
    await expect(page.getByText('Nothing waits for you')).toBeVisible();
  });
});
