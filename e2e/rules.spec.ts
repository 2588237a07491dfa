import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { inspectScreen, resizeWindow } from './support/inspect.ts';
import { expect, test, type App } from './support/test.ts';
import { getActionStatus, getDecisionButtons, openScreen } from './window.ts';

function createProject() {
  const cwd = join(realpathSync(createTemporaryHome()), 'shop');
  execFileSync('git', ['init', '--quiet', cwd]);
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ scripts: { test: 'vitest', lint: 'oxlint' } }));
  return cwd;
}

async function proposeCommand(app: App, cwd, command) {
  return (await app.api.proposeAction('host.command.run', { command, cwd })).execution.execution_id;
}

async function listOwnRules(app: App) {
  const { rules } = await app.callChannel('rules.list', undefined);
  return rules.filter(({ origin }) => origin !== 'built_in');
}

test('one click approves a request, saves the rule beside it, and offers what it covers', async ({
  launch,
}) => {
  const app = await launch();
  const { page } = app;
  const cwd = createProject();
  const ids = [];
  for (const command of ['npm test', 'rm -rf build', 'npm run lint', 'git add -A', 'mkdir docs'])
    ids.push(await proposeCommand(app, cwd, command));
  const [testId, removalId, lintId, addId, mkdirId] = ids;
  const allowSimilar = page.getByRole('button', { name: 'Approve and allow similar', exact: true });
  const dialog = page.getByRole('dialog');

  await resizeWindow(app, 800, 600);
  for (const button of [allowSimilar, ...Object.values(getDecisionButtons(page))]) {
    await expect(button).toBeEnabled();
    await expect(button).toBeInViewport({ ratio: 1 });
  }
  await expect(allowSimilar).toHaveAccessibleDescription(
    /edits in this project.*local git.*test and build.*shop/,
  );
  await inspectScreen(app, 'rule-offer');

  await test.step('a group is removed from the rule before the click', async () => {
    await page.keyboard.press('r');
    await expect(dialog.getByRole('checkbox', { name: /test and build/ })).toBeDisabled();
    await dialog.getByRole('checkbox', { name: 'edits in this project' }).uncheck();
    await expect(dialog.getByRole('status')).not.toContainText('edits in this project');
    await inspectScreen(app, 'rule-offer-adjust');
    await dialog.getByRole('button', { name: 'Done' }).click();
    expect(await listOwnRules(app)).toEqual([]);
    await allowSimilar.dblclick();
  });

  await test.step('only the covered requests are released, and a flagged one has no offer', async () => {
    await expect(page.getByRole('list', { name: 'Covered requests' }).getByRole('listitem')).toHaveText([
      /npm run lint/,
      /git add/,
    ]);
    const groups = (await listOwnRules(app)).flatMap(({ definition }) => definition.bounds.groups);
    expect(groups.map(String).toSorted()).toEqual(['build', 'git']);
    await expect(page.getByRole('region', { name: 'Request' })).toContainText('rm -rf build');
    await expect(getDecisionButtons(page).approve).toBeEnabled();
    await expect(allowSimilar).toHaveCount(0);
    await page.keyboard.press('ControlOrMeta+Shift+Enter');
    await inspectScreen(app, 'rule-release');
    await page.getByRole('button', { name: 'Release' }).click();
    await expect(page.getByRole('option')).toHaveCount(2);
    for (const id of [testId, lintId, addId])
      expect(await getActionStatus(app, id)).toMatch(/^(approved|queued)$/);
    for (const id of [removalId, mkdirId]) expect(await getActionStatus(app, id)).toBe('awaiting_approval');
  });

  await test.step('the shortcut saves the default rule of the next request', async () => {
    await page.getByRole('option').filter({ hasText: 'mkdir' }).click();
    await expect(allowSimilar).toBeEnabled();
    await page.keyboard.press('ControlOrMeta+Shift+Enter');
    await expect(page.getByRole('option')).toHaveCount(1);
    expect(await getActionStatus(app, await proposeCommand(app, cwd, 'touch notes.md'))).toMatch(
      /^(approved|queued)$/,
    );
  });

  await test.step('a rule that overflows cannot be saved before its end has been in view', async () => {
    const tokens = Array.from({ length: 60 }, (_, index) => `--feature-number-${index}`);
    await proposeCommand(app, cwd, `shopctl index ${tokens.join(' ')}`);
    await page.getByRole('option').filter({ hasText: 'shopctl' }).click();
    await page.getByRole('button', { name: 'Adjust rule…' }).click();
    await dialog.getByRole('radio').first().check();
    await dialog.getByRole('button', { name: 'Done' }).click();
    await expect(page.getByText('Scroll to its end first')).toBeVisible();
    await expect(allowSimilar).toBeDisabled();
    await expect(getDecisionButtons(page).approve).toBeInViewport({ ratio: 1 });
    await page.locator('.rule-offer-words').press('End');
    await expect(allowSimilar).toBeEnabled();
  });

  await test.step('History shows the rule that allowed an action, and leads to it', async () => {
    await openScreen(page, 'History');
    await page.getByRole('searchbox').fill('notes.md');
    await page.getByRole('option').filter({ hasText: 'touch notes.md' }).click();
    await expect(page.getByRole('region', { name: 'Action' })).toContainText(
      'Allow commands that edit files',
    );
    await inspectScreen(app, 'history-rule');
    await page.getByRole('button', { name: 'Show in Rules' }).click();
    await expect(page.locator('li[aria-current]')).toContainText(/commands that edit files.*Used 1 time/);
  });
});

test('rules are suggested, written, tried, switched off, imported and moved as a file', async ({
  launch,
}) => {
  const userHome = createTemporaryHome();
  const claudeDirectory = join(userHome, '.claude');
  mkdirSync(claudeDirectory);
  const permissions = {
    allow: ['Bash(cargo build:*)', 'Bash(go vet:*)', 'Bash(git * main)'],
    deny: ['Bash(terraform apply:*)'],
  };
  writeFileSync(join(claudeDirectory, 'settings.json'), JSON.stringify({ permissions }));
  const app = await launch({
    env: { CLAUDE_CONFIG_DIR: claudeDirectory, CODEX_HOME: join(userHome, '.codex') },
  });
  const { page } = app;
  const cwd = createProject();
  const dialog = page.getByRole('dialog');
  const rows = page.getByRole('group', { name: 'Saved rules' }).getByRole('listitem');
  const result = page.getByRole('status', { name: 'Result' });
  const clickButton = (name, parent = page) => parent.getByRole('button', { name, exact: true }).click();

  await openScreen(page, 'Rules');
  await expect(rows).toHaveText([/read-only commands.*Built in/]);

  await test.step('a suggestion is replayed over history before it is saved', async () => {
    for (const command of ['npm test', 'npm test -- cart', 'npm run lint']) {
      const id = await proposeCommand(app, cwd, command);
      const { input_hash } = await app.callChannel('actions.detail', { id });
      await app.callChannel('actions.approve', { actions: [{ id, input_hash }] });
    }
    await openScreen(page, 'Inbox');
    await openScreen(page, 'Rules');
    const suggestion = page.getByRole('list', { name: 'Suggested rules' }).getByRole('listitem').first();
    await expect(suggestion).toContainText('Would have saved 3 prompts');
    await page.getByLabel('Command', { exact: true }).fill('git status && npm test');
    await expect(result).toContainText('Asks');
    await inspectScreen(app, 'rules-suggested');
    await clickButton('Review…', suggestion);
    await expect(dialog.getByRole('list', { name: 'Changed decisions' }).getByRole('listitem')).toHaveCount(
      3,
    );
    await clickButton(/^Save/, dialog);
    await expect(result).toContainText('Runs');
  });

  await test.step('a deny rule is written, corrected, edited and switched off', async () => {
    await clickButton('New rule…');
    await dialog.getByLabel('Effect').selectOption('Deny');
    await dialog.getByLabel('Commands').fill('npm run lint:*');
    await expect(dialog.getByRole('alert')).toContainText('wildcard');
    await dialog.getByLabel('Commands').fill('npm run lint *');
    await dialog.getByLabel('What the agent should do instead').fill('Use pnpm');
    await inspectScreen(app, 'rules-editor');
    await clickButton('Review', dialog);
    await expect(dialog).toContainText('1 of the last 3 actions');
    await clickButton('Save rule');

    const denial = rows.filter({ hasText: 'Use pnpm' });
    await clickButton('Edit…', denial);
    await expect(dialog.getByLabel('Commands')).toHaveValue('npm run lint *');
    await dialog.getByLabel('Commands').fill('npm *');
    await clickButton('Review', dialog);
    await clickButton('Save rule');
    await expect(result).toContainText('Denied');
    await expect(proposeCommand(app, cwd, 'npm test')).rejects.toMatchObject({ code: 'denied_by_rule' });
    await expect(denial).toContainText('Used 1 time');
    await denial.getByRole('switch').click();
    await expect(result).toContainText('Runs');
  });

  await test.step('an import saves only the rules that stay ticked', async () => {
    await clickButton('Import…');
    await clickButton('Read from Claude Code');
    await dialog.getByText('1 entry cannot be imported').click();
    await expect(dialog).toContainText('Bash(git * main)');
    await dialog.getByRole('checkbox', { name: /go vet/ }).uncheck();
    await inspectScreen(app, 'rules-import');
    await clickButton('Save 2 rules');
    await expect(rows.filter({ hasText: 'Imported' })).toHaveCount(2);
    await expect(rows.filter({ hasText: 'go vet' })).toHaveCount(0);
    await page.getByLabel('Command', { exact: true }).clear();
    await inspectScreen(app, 'rules');
  });

  await test.step('a deleted rule comes back from a saved file', async () => {
    const path = join(userHome, 'rules.json');
    await app.stubFileDialogs(path);
    await clickButton('Save as file…');
    await expect(page.getByRole('log')).toContainText(path);
    expect(readFileSync(path, 'utf8')).toContain('terraform');
    const terraformRule = rows.filter({ hasText: 'terraform' });
    await clickButton('Delete…', terraformRule);
    await clickButton('Delete', dialog);
    await expect(terraformRule).toHaveCount(0);
    await clickButton('Import…');
    await clickButton('Choose file…');
    await clickButton('Save 1 rule');
    await expect(terraformRule).toContainText('From a file');
  });

  await test.step('a rule on arguments is written, and needs step-up where its kind does', async () => {
    const capability = 'host.tool.call';
    const { setting } = (await app.callChannel('policies.list', undefined)).find(
      (policy) => policy.capability.id === capability,
    );
    await app.callChannel('step-up.set-passphrase', { passphrase: 'correct horse' });
    await app.callChannel('policies.set', { capability, setting: { ...setting, step_up: true } });
    await clickButton('New rule…');
    await dialog.getByLabel('Kind').selectOption(capability);
    await dialog.getByLabel('Tools').fill('WebSearch');
    await clickButton('Add a condition on an argument');
    await dialog.getByLabel('Argument', { exact: true }).fill('limit');
    await dialog.getByLabel('Values').fill('5');
    await inspectScreen(app, 'rules-conditions');
    await clickButton('Review', dialog);
    await clickButton('Save rule');
    await page.getByLabel('Approval passphrase').fill('correct horse');
    await page.keyboard.press('Enter');
    await expect(dialog).toHaveCount(0);
    const [{ definition }] = await listOwnRules(app);
    expect(definition.bounds).toEqual({ tools: ['WebSearch'], arguments: [{ name: 'limit', equals: [5] }] });
  });

  await test.step('groups are allowed for every agent', async () => {
    await clickButton('Allow routine work…');
    await dialog.getByRole('checkbox', { name: 'edits in this project' }).uncheck();
    await clickButton('Review', dialog);
    await clickButton('Save 2 rules');
    await expect(
      page.getByRole('list', { name: `for every agent in ${cwd}` }).getByRole('listitem'),
    ).toContainText([/local git/]);
  });
});
