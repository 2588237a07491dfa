import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen } from './window.ts';

test('the window states what the gate will do before the click', async ({ launch }) => {
  const app = await launch();
  const { page, github } = app;
  const { repository } = app.practice.github;
  const { approve, reject } = getDecisionButtons(page);
  const dialog = page.getByRole('dialog');
  const getButton = (name) => page.getByRole('button', { name, exact: true });
  const proposeOperation = async (operation, input) =>
    (await app.api.proposeAction(`github.${operation}`, { repository, ...input })).execution.execution_id;
  const proposeWrite = (path) =>
    proposeOperation('content.write', { branch: 'work', message: 'Add', files: [{ path, content: 'A\n' }] });

  await test.step('a write offers to include its pending branch', async () => {
    await proposeOperation('branch.create', { branch: 'work', base: 'main' });
    const write = await proposeWrite('a.txt');
    await page.getByRole('option').nth(1).click();
    await expect(getButton('Include what it depends on')).toBeVisible();
    await inspectScreen(app, 'inbox-dependency');
    await expect(approve).toBeDisabled();
    await getButton('Include what it depends on').click();
    await approve.click();
    expect((await app.api.waitForAction(write)).execution.status).toBe('completed');
  });

  await test.step('a merge that would fail is flagged in its row, and cannot be approved', async () => {
    const pull = await proposeOperation('pull_request.create', { head: 'work', base: 'main', title: 'Work' });
    await approve.click();
    const { number, head_sha } = (await app.api.waitForAction(pull)).receipt.result;
    github.setCheck(head_sha, 'test', 'failure');
    await proposeOperation('pull_request.merge', { number, expected_head_sha: head_sha });
    await expect(page.getByRole('status').getByText('This would not merge now')).toBeVisible();
    await expect(page.getByRole('option')).toContainText('would not merge now');
    await inspectScreen(app, 'inbox-would-fail');
    await expect(approve).toBeDisabled();
    github.setCheck(head_sha, 'test', 'success');
    await getButton('Check again').click();
    await expect(approve).toBeEnabled();
    await expect(page.getByRole('option')).not.toContainText('would not merge now');
    await reject.click();
  });

  await test.step('a mission draft outlives its request, and its review follows the policy', async () => {
    const write = await proposeWrite('b.txt');
    await getButton('Allow more like this…').click();
    await expect(dialog.getByText('No click', { exact: true })).toBeVisible();
    await getButton('Edit the terms').click();
    await dialog.getByLabel('Files').fill('docs, README.md');
    await app.api.sendRequest('DELETE', `/v1/actions/${write}`);
    const [{ setting }] = await app.callChannel('policies.list', undefined);
    await app.callChannel('policies.set', {
      capability: 'github.content.write',
      setting: { ...setting, always_ask: true },
    });

    await dialog.getByLabel('Ends').fill('2020-01-01T09:00');
    await expect(dialog.getByRole('alert')).toContainText(/2020.*has passed/);
    await dialog.getByLabel('Ends').fill('2999-01-01T09:00');
    await getButton('Review').click();
    await expect(dialog.locator('.terms-value')).toContainText(['docs', 'docs/**', 'README.md']);
    await expect(dialog.getByText('Asks each time')).toBeVisible();
    await inspectScreen(app, 'mission-always-asks');
    await getButton('Authorise').dblclick({ delay: 60 });
    await expect(dialog).toBeHidden();
    expect(await app.callChannel('missions.list', undefined)).toHaveLength(1);
  });

  await test.step('switching the grants to "Any" and back grants nothing new', async () => {
    const [{ id, grants }] = await app.callChannel('agents.list', undefined);
    const capabilities = ['agent.plan.prepare'];
    await app.callChannel('agents.set-grants', { id, grants: { ...grants, capabilities } });
    await openScreen(page, 'Agents');
    await getButton('Edit grants…').click();
    for (const scope of ['Any kind of action', 'Only these']) await dialog.getByText(scope).click();
    await getButton('Save grants').click();
    await expect(dialog).toBeHidden();
    expect((await app.callChannel('agents.list', undefined))[0].grants.capabilities).toEqual(capabilities);
  });
});
