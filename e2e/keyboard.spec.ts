import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, proposeEmail } from './window.ts';

async function pressTabUntilFocused(page, target, key = 'Tab') {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 60; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press(key);
  }
  throw new Error(`${target} cannot be reached with ${key}`);
}

test('the main journey works by keyboard alone', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const { keyboard } = page;
  const { approve, reject } = getDecisionButtons(page);
  const selected = page.getByRole('option', { selected: true });

  const quote = await proposeEmail(app, 'Quote 118', { body: 'We offer a 15% discount.' });
  const invoice = await proposeEmail(app, 'Invoice 7');
  await expect(page.getByRole('option')).toHaveCount(2);

  await test.step('send the second back with a note', async () => {
    await pressTabUntilFocused(page, page.getByRole('listbox'));
    await keyboard.press('ArrowDown');
    await expect(selected).toContainText('Invoice 7');
    await keyboard.press('n');
    await keyboard.type('Wrong amount');
    await keyboard.press('Tab');
    await expect(reject).toBeFocused();
    await expect(reject).toBeEnabled();
    await keyboard.press('Enter');
    expect((await app.api.waitForAction(invoice)).ending.message).toContain('Wrong amount');
  });

  await test.step('edit the first, and approve the edit', async () => {
    await expect(page.getByText('15% discount')).toBeVisible();
    await keyboard.press('e');
    const dialog = page.getByRole('dialog');
    await pressTabUntilFocused(page, dialog.getByRole('textbox', { name: /^(Message|Body|Text)/ }));
    await keyboard.press('ControlOrMeta+a');
    await keyboard.type('We offer a 5% discount.');
    await pressTabUntilFocused(page, dialog.getByRole('button', { name: 'Save changes' }));
    await keyboard.press('Enter');
    await expect(page.getByText('You edited')).toBeVisible();
    await expect(approve).toBeEnabled();
    await keyboard.press('ControlOrMeta+Enter');
    expect((await app.api.waitForAction(quote)).execution.status).toBe('completed');
    expect(app.mail.accepted.map(({ source }) => String(source))).toEqual([
      expect.stringContaining('a 5% discount'),
    ]);
  });

  await test.step('find it, and see its three verdicts and its chain', async () => {
    await keyboard.press('/');
    await expect(page.getByRole('searchbox')).toBeFocused();
    await keyboard.type('118');
    await expect(page.getByRole('option')).toHaveCount(2);
    await keyboard.press('Enter');
    await keyboard.press('ArrowDown');
    await expect(page.getByText('Approved by you')).toBeVisible();
    await expect(page.getByRole('list', { name: 'Verdicts' }).getByRole('listitem')).toContainText([
      'Provider effect: Confirmed by the provider',
      'Signature: Verified just now',
      'Custody: Intact',
    ]);
    await inspectScreen(app, 'history-content');
    await pressTabUntilFocused(page, page.getByRole('tab', { name: 'Content' }));
    await keyboard.press('ArrowRight');
    await expect(page.getByRole('list', { name: 'Checks' }).getByText('passed:')).toHaveCount(7);
    await inspectScreen(app, 'history-chain');
  });

  await test.step('record an outcome by hand', async () => {
    await keyboard.press('ArrowRight');
    await pressTabUntilFocused(page, page.getByRole('button', { name: 'Record an outcome' }));
    await keyboard.press('Enter');
    await pressTabUntilFocused(page, page.getByRole('dialog').getByLabel('Note'));
    await keyboard.type('Dana rang back');
    await pressTabUntilFocused(page, page.getByRole('button', { name: 'Sign and record' }));
    await keyboard.press('Space');
    await expect(page.getByText('Recorded by hand')).toBeVisible();
    await expect(page.getByRole('button', { name: 'Record an outcome' })).toBeFocused();
  });

  await test.step('save the chain with its keys', async () => {
    const file = join(createTemporaryHome(), 'chain.json');
    await app.stubFileDialogs(file);
    await pressTabUntilFocused(page, page.getByRole('button', { name: 'Save chain' }), 'Shift+Tab');
    await keyboard.press('Enter');
    await expect(page.getByRole('log')).toContainText('Saved with the key manifest');
    expect(JSON.parse(readFileSync(file, 'utf8')).payload.subject).toBe('Quote 118');
    expect((await app.runCli(['verify', file])).code).toBe(0);
  });
});
