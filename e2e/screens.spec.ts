import { inspectScreen, resizeWindow } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen } from './window.ts';

test('every screen passes axe, and the deciding buttons stay in view', async ({ launch }) => {
  const app = await launch({ samples: true });
  const { page } = app;
  await app.api.proposeAction('agent.plan.prepare', {
    title: 'Renew the contract',
    steps: ['Read it', 'Ask Dana'],
  });
  await app.api.proposeAction('mission.task.update.local', {
    task_id: 'renew',
    status: 'in_progress',
    title: 'Renewal',
  });

  await resizeWindow(app, 800, 600);
  for (const button of Object.values(getDecisionButtons(page))) {
    await expect(button).toBeEnabled();
    await expect(button).toBeInViewport({ ratio: 1 });
  }
  await inspectScreen(app, 'inbox');

  await test.step('a capability with no dedicated editor is edited as JSON, and the selection follows', async () => {
    await page.getByRole('option').filter({ hasText: 'Edit 2 files' }).click();
    await page.getByRole('button', { name: 'Edit…' }).click();
    const field = page.getByLabel('Input, as JSON');
    const input = JSON.parse(await field.inputValue());
    await field.fill('{"branch": "a", "branch": "b"}');
    await page.getByRole('button', { name: 'Save changes' }).click();
    await expect(page.getByRole('dialog').getByRole('alert')).toContainText('branch');
    await field.fill(JSON.stringify({ ...input, message: 'In my own words' }));
    await page.getByRole('button', { name: 'Save changes' }).click();
    await expect(page.getByRole('region', { name: 'Request' })).toContainText(/You edited.*In my own words/);
  });

  for (const screen of [
    'Missions',
    'Plans and tasks',
    'Agents',
    'Connections',
    'Verify',
    'Settings',
    'History',
  ]) {
    await openScreen(page, screen);
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(screen);
    await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
    await inspectScreen(app, screen.toLowerCase().replaceAll(' ', '-'));
  }

  await test.step('the day’s summary and the filters narrow the history', async () => {
    const rows = page.getByRole('listbox').getByRole('option');
    await page.getByRole('button', { name: /^\d+ Done$/ }).click();
    await expect(rows.filter({ hasText: 'Waiting' })).toHaveCount(0);
    await page.getByRole('button', { name: 'Filters', exact: true }).click();
    await page.getByLabel('Kind').selectOption('Prepare a plan');
    await expect(rows.filter({ hasText: 'Renewal' })).toHaveCount(0);
    await rows.filter({ hasText: 'Renew the contract' }).click();
    await expect(page.getByText('Approved by a standing policy')).toBeVisible();
    await page.keyboard.press('x');
    await expect(page.getByRole('button', { name: 'Export 1…' })).toBeVisible();
    await inspectScreen(app, 'history-filtered');
  });

  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible();
  await inspectScreen(app, 'shortcuts');
});

test('older plans and tasks load on request', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  for (let n = 1; n <= 17; n += 1) {
    await app.api.proposeAction('agent.plan.prepare', { title: `Release 2.${n}`, steps: ['Tag it'] });
    await app.api.proposeAction('mission.task.update.local', { task_id: `ticket-${n}`, status: 'done' });
  }
  await openScreen(page, 'Plans and tasks');
  await expect(page.getByText(/^ticket-/)).toHaveCount(15);
  await inspectScreen(app, 'plans-older');
  await page.getByRole('button', { name: 'Show older tasks' }).click();
  await expect(page.getByText(/^ticket-/)).toHaveCount(17);
  await expect(page.getByText(/^Release 2/)).toHaveCount(15);
  await page.getByRole('button', { name: 'Show older plans' }).click();
  await expect(page.getByText(/^Release 2/)).toHaveCount(17);
  await expect(page.getByRole('button', { name: /^Show older/ })).toHaveCount(0);
});
