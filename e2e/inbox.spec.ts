import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen, proposeEmail, getActionStatus } from './window.ts';

test('arrivals and held keys decide nothing that was not looked at', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const { approve, reject } = getDecisionButtons(page);
  const note = page.getByRole('textbox', { name: 'Note to the agent' });
  const selected = page.getByRole('option', { selected: true });

  const first = await proposeEmail(app, 'First');
  await expect(approve).toBeEnabled();
  await note.pressSequentially('Not yet');
  const second = await proposeEmail(app, 'Second');
  await expect(page.getByRole('option')).toHaveCount(2);
  await page.keyboard.type(' e j x\nask Dana');
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(note).toBeFocused();
  await expect(note).toHaveValue('Not yet e j x\nask Dana');
  await expect(selected).toContainText('First');

  await reject.click();
  expect((await app.api.waitForAction(first)).ending.message).toContain('Not yet e j x\nask Dana');
  await expect(selected).toContainText('Second');
  await expect(note).toHaveValue('');

  const third = await proposeEmail(app, 'Third');
  const fourth = await proposeEmail(app, 'Fourth');

  await test.step('a held shortcut decides one request', async () => {
    await expect(approve).toBeEnabled();
    await page.keyboard.down('ControlOrMeta');
    await page.keyboard.down('Enter');
    await expect(selected).toContainText('Third');
    await expect(approve).toBeEnabled();
    for (let repeat = 0; repeat < 5; repeat++) await page.keyboard.down('Enter');
    await page.keyboard.up('Enter');
    await page.keyboard.up('ControlOrMeta');
    expect((await app.api.waitForAction(second)).execution.status).toBe('completed');
    expect(await getActionStatus(app, third)).toBe('awaiting_approval');
  });

  await test.step('a press that began on another request does nothing', async () => {
    await approve.hover();
    await page.mouse.down();
    await app.api.sendRequest('DELETE', `/v1/actions/${third}`);
    await expect(selected).toContainText('Fourth');
    await expect(approve).toBeEnabled();
    await page.mouse.up();
    await expect(page.getByRole('log')).toContainText('Withdrawn');
    expect(await getActionStatus(app, fourth)).toBe('awaiting_approval');
  });

  await test.step('a double click decides one request', async () => {
    const fifth = await proposeEmail(app, 'Fifth');
    await approve.dblclick({ delay: 60 });
    await app.api.waitForAction(fourth);
    await expect(selected).toContainText('Fifth');
    expect(await getActionStatus(app, fifth)).toBe('awaiting_approval');
    expect(app.mail.accepted).toHaveLength(2);
  });

  await test.step('what expired during sleep cannot be approved, and is shown as nobody’s decision', async () => {
    await expect(approve).toBeEnabled();
    await app.electron.evaluate(async () => {
      const real = Date.now;
      Date.now = () => real() + 25 * 60 * 60 * 1000;
    });
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(page.getByRole('log')).toContainText(/expired/i);
    await expect(approve).toBeHidden();
    await openScreen(page, 'History');
    await page.getByRole('option').filter({ hasText: 'Fifth' }).filter({ hasText: 'Expired' }).click();
    await expect(page.getByText('No decision was made')).toBeVisible();
    expect(app.mail.accepted).toHaveLength(2);
  });
});

test('a batch runs in order, and failures and unknown outcomes are shown and resolved', async ({
  launch,
}) => {
  const app = await launch();
  const { page } = app;
  const { approve, reject } = getDecisionButtons(page);
  const messages = page.getByRole('log');

  await test.step('a batch excludes actions with a danger flag, and lists them', async () => {
    await proposeEmail(app, 'Known', { to: 'pay@northwind.example' });
    await approve.click();
    await expect(messages).toContainText('accepted the message for pay@northwind.example');
    const first = await proposeEmail(app, 'Draft');
    const lookalikeId = await proposeEmail(app, 'Odd', { to: 'pay@n\u043erthwind.example' });
    await proposeEmail(app, 'Two');
    // An edited action keeps its position in the list.
    await app.callChannel('actions.edit', {
      id: first,
      input: { to: 'dana@client.example', subject: 'One', body: 'Edited.' },
    });
    await expect(page.getByRole('option', { name: /“One”/ })).toBeVisible();
    await page.getByText('Select 3').click();
    await expect(page.getByText('1 request is left out of this approval')).toBeVisible();
    await expect(approve).toBeEnabled();
    await inspectScreen(app, 'inbox-set');
    await approve.click();
    await expect(messages).toContainText('All 2 done');
    expect(app.mail.accepted.map(({ source }) => /^Subject: (\w+)/m.exec(String(source))[1])).toEqual([
      'Known',
      'One',
      'Two',
    ]);
    expect(await getActionStatus(app, lookalikeId)).toBe('awaiting_approval');
  });

  await test.step('a looping agent is paused, and all its actions are rejected', async () => {
    for (let count = 0; count < 60; count++) await proposeEmail(app, `Again ${count}`);
    await expect(page.getByText('Select 61')).toBeVisible();
    expect(await page.getByRole('option').count()).toBeLessThan(30);
    await page.getByRole('button', { name: 'Pause this agent' }).click();
    await expect(page.getByText('This cannot run now')).toBeVisible();
    await expect(approve).toBeDisabled();
    await page.keyboard.press('g');
    await reject.click();
    await expect(page.getByText('Nothing waits for you')).toBeVisible();
    await openScreen(page, 'Agents');
    await page.getByRole('button', { name: 'Resume this agent' }).click();
    await expect(page.getByRole('button', { name: 'Pause this agent' })).toBeVisible();
    await openScreen(page, 'Inbox');
  });

  await test.step('a partly refused message is not reported as done', async () => {
    app.mail.faults.refuseRecipients = ['gone@client.example'];
    await proposeEmail(app, 'Partly', { cc: 'gone@client.example' });
    await approve.click();
    await expect(messages).toContainText('Partly refused');
    await expect(messages).toContainText('1 of 2');
    await messages.getByRole('button', { name: 'Dismiss' }).click();
  });

  await test.step('pausing everything reports the call that is in flight', async () => {
    app.mail.faults.holdReply = true;
    const held = await proposeEmail(app, 'Held');
    await approve.click();
    await app.mail.waitForHeldReply();
    await page.getByRole('button', { name: 'Pause everything' }).click();
    await expect(page.getByText('1 call was already on the way')).toBeVisible();
    await inspectScreen(app, 'inbox-paused');
    app.mail.releaseReplies();
    await app.api.waitForAction(held);
    await page.getByRole('button', { name: 'Resume', exact: true }).click();
    await expect(page.getByText('Everything is paused')).toBeHidden();
  });

  await test.step('an unknown outcome is listed first without taking the selection, and can be resolved by hand', async () => {
    app.mail.faults.drop = 'after_body';
    const lost = await proposeEmail(app, 'Lost');
    await proposeEmail(app, 'Next');
    await approve.click();
    await expect(page.getByRole('option').first()).toContainText('Outcome unknown');
    await expect(page.getByRole('option', { selected: true })).toContainText('Next');
    await messages.getByRole('button', { name: 'Show' }).click();
    await page.getByRole('button', { name: 'Check provider' }).click();
    await expect(page.getByRole('region', { name: 'Unknown outcome' }).getByRole('status')).not.toBeEmpty();
    await inspectScreen(app, 'inbox-unknown');
    await page.getByRole('button', { name: 'Record what you found' }).click();
    await page.getByLabel('Finding').selectOption('It happened');
    await page.getByLabel('How you know').fill('Dana has it');
    await page.getByRole('button', { name: 'Record finding' }).click();
    await expect(page.getByRole('option')).toHaveCount(1);
    const answer = await app.api.waitForAction(lost);
    expect(answer).toMatchObject({ execution: { status: 'completed' }, finding: { note: 'Dana has it' } });
    expect(answer.receipt).toBeUndefined();
  });
});
