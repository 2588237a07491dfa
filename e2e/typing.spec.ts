import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { clickMenuItem, getDecisionButtons, openScreen, proposeEmail, getActionStatus } from './window.ts';

test('keys that were meant for something else decide nothing', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const { approve } = getDecisionButtons(page);
  const selected = page.getByRole('option', { selected: true });
  const ids = [];
  for (const subject of ['First', 'Second', 'Third', 'Fourth']) ids.push(await proposeEmail(app, subject));

  await test.step('keys decide nothing after a request is withdrawn during its edit', async () => {
    await expect(approve).toBeEnabled();
    await approve.focus();
    await page.keyboard.press('e');
    await expect(page.getByLabel('Message', { exact: true })).toBeFocused();
    await page.keyboard.type('Call support');
    await app.api.sendRequest('DELETE', `/v1/actions/${ids[0]}`);
    await expect(page.getByRole('dialog')).toContainText('cannot be saved');

    await page.keyboard.type(' there just\n');
    await page.keyboard.press('ControlOrMeta+Backspace');
    await page.keyboard.press('ControlOrMeta+Enter');
    await inspectScreen(app, 'editor-withdrawn');
    await expect(page.getByLabel('Message', { exact: true })).toHaveValue(/Call support there/);
    expect(await getActionStatus(app, ids[1])).toBe('awaiting_approval');

    await page.getByRole('button', { name: 'Cancel' }).click();
    await expect(selected).toContainText('Second');
    await expect(approve).toBeEnabled();
    await page.keyboard.press('ControlOrMeta+Enter');
    expect((await app.api.waitForAction(ids[1])).execution.status).toBe('completed');
  });

  await test.step('Space after a click on Approve decides nothing', async () => {
    await expect(selected).toContainText('Third');
    await approve.click();
    await expect(selected).toContainText('Fourth');
    await expect(approve).toBeEnabled();
    await page.keyboard.press('Space');
    await page.keyboard.press('j');
    await page.keyboard.press('Space');
    await expect(page.locator('.list-tick[data-ticked]')).toHaveCount(1);
    expect(await getActionStatus(app, ids[3])).toBe('awaiting_approval');
  });
});

test('what the principal has written is not lost by accident', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const { approve, reject } = getDecisionButtons(page);
  const [note, message] = [page.getByLabel('Note to the agent'), page.getByLabel('Message', { exact: true })];
  const ids = [await proposeEmail(app, 'First'), await proposeEmail(app, 'Second')];

  await test.step('an edit survives a menu command and one Esc', async () => {
    await page.getByRole('button', { name: 'Edit…' }).click();
    await message.fill('A rewrite');
    await clickMenuItem(app, 'History');
    await page.keyboard.press('Escape');
    await expect(page.getByText('Press Esc again')).toBeVisible();
    await inspectScreen(app, 'editor-escape');
    await expect(message).toHaveValue('A rewrite');
    await page.keyboard.press('Escape');
    await expect(message).toBeHidden();
  });

  await test.step('saving without a change is no edit', async () => {
    await page.getByRole('button', { name: 'Edit…' }).click();
    await page.getByRole('button', { name: 'Save changes' }).click();
    await expect(message).toBeHidden();
    expect((await app.api.sendRequest('GET', `/v1/actions/${ids[0]}`)).body.replaces).toBeUndefined();
  });

  await test.step('a note persists across navigation, and goes only to its own request', async () => {
    await expect(approve).toBeEnabled();
    await note.fill('Wrong quarter');
    await openScreen(page, 'History');
    await openScreen(page, 'Inbox');
    await expect(note).toHaveValue('Wrong quarter');
    await page.getByRole('button', { name: 'Select this whole group' }).click();
    await note.fill('Not this week');
    await inspectScreen(app, 'inbox-set-notes');
    await reject.click();
    expect((await app.api.waitForAction(ids[0])).ending.message).toMatch(/: Wrong quarter$/);
    expect((await app.api.waitForAction(ids[1])).ending.message).toMatch(/: Not this week$/);
  });
});

test('a deciding key acts only on the request that the user settled on', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const { keyboard } = page;
  const { approve, reject } = getDecisionButtons(page);
  const selected = page.getByRole('option', { selected: true });
  const ids = {};
  for (const subject of ['Alpha', 'Beta', 'Gamma']) ids[subject] = await proposeEmail(app, subject);
  async function pressWhenArmed(subject, keys) {
    await expect(reject).toHaveAccessibleDescription(new RegExp(subject));
    await expect(approve).toBeEnabled();
    await keyboard.press(keys);
  }

  await test.step('the selection moves down, and a skipped request is not sent', async () => {
    await expect(page.getByRole('option')).toHaveCount(3);
    await keyboard.press('j');
    for (const subject of ['Beta', 'Gamma', 'Alpha']) await pressWhenArmed(subject, 'ControlOrMeta+Enter');
    await app.api.waitForAction(ids.Gamma);
    await inspectScreen(app, 'inbox-skipped');
    expect(await getActionStatus(app, ids.Alpha)).toBe('awaiting_approval');
    expect(app.mail.accepted).toHaveLength(2);
  });

  await test.step('a note outlives its withdrawn request, and rejects no other', async () => {
    ids.Delta = await proposeEmail(app, 'Delta');
    await keyboard.press('n');
    await keyboard.type('Wrong ');
    await app.api.sendRequest('DELETE', `/v1/actions/${ids.Alpha}`);
    await expect(selected).toContainText('Delta');
    await keyboard.type('amount');
    await keyboard.press('Escape');
    await pressWhenArmed('Delta', 'ControlOrMeta+Backspace');
    await expect(page.getByRole('status').filter({ hasText: 'not sent' })).toContainText('Wrong amount');
    await inspectScreen(app, 'inbox-unsent-note');
    await expect(page.getByLabel('Note to the agent')).toHaveValue('');
    expect(await getActionStatus(app, ids.Delta)).toBe('awaiting_approval');
    await page.getByRole('button', { name: 'Discard' }).click();
  });

  await test.step('one tick is the target', async () => {
    ids.Epsilon = await proposeEmail(app, 'Epsilon', { html: '<p>The quote is attached.</p>' });
    ids.Zeta = await proposeEmail(app, 'Zeta');
    await expect(page.getByRole('option')).toHaveCount(3);
    await keyboard.press('x');
    await keyboard.press('j');
    await pressWhenArmed('Delta', 'ControlOrMeta+Backspace');
    expect((await app.api.waitForAction(ids.Delta)).ending.code).toBe('rejected');
  });

  await test.step('an arrow key stays in the editor after its focused button is removed', async () => {
    await pressWhenArmed('Epsilon', 'e');
    await page.getByLabel('Message', { exact: true }).fill('A rewrite');
    await page.getByRole('button', { name: 'Remove the HTML' }).click();
    await keyboard.press('ArrowDown');
    await expect(page.getByLabel('Message', { exact: true })).toHaveValue('A rewrite');
    await page.getByRole('button', { name: 'Cancel' }).click();
    await expect(selected).toContainText('Epsilon');
  });

  await test.step('each failure names its request, and Esc clears the messages', async () => {
    app.mail.faults.refuseRecipients = ['dana@client.example'];
    for (const subject of ['Epsilon', 'Zeta']) await pressWhenArmed(subject, 'ControlOrMeta+Enter');
    await expect(page.getByRole('log')).toContainText(/Epsilon.*Zeta/);
    await inspectScreen(app, 'inbox-failures');
    await keyboard.press('Escape');
    await expect(page.getByRole('log')).toBeEmpty();
  });
});
