import { readFileSync } from 'node:fs';
import { createMessage } from '../electron/providers/mail/testing/messages.ts';
import { inspectScreen, resizeWindow } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen, proposeEmail } from './window.ts';

const createAttachment = (filename, bytes) => ({
  filename,
  content_base64: Buffer.from(bytes).toString('base64'),
});

test('a wide, long HTML mail with attachments can be read and approved in the smallest window', async ({
  launch,
}) => {
  const app = await launch();
  const { page } = app;
  await app.callChannel('mail.connect', { ...app.mail.settings, save_sent: false });
  await resizeWindow(app, 800, 600);
  const lines = Array.from({ length: 30 }, (_, index) => `Item ${index}`);
  const html = `<title>Quote</title><!-- header --><table width="600" style="min-width: 600px; color: #fff; background: linear-gradient(#234, #456)">
    <tr><td><img src="cid:chart.png" alt="Chart" width="48"> Seats<td align="right">Total</table>${lines.map((line) => `<p>${line}`).join('')}`;
  const csv = 'name,city\nJörg,Besançon\n';
  const id = await proposeEmail(app, 'Quote', {
    from: 'sales@practice.example',
    body: `Seats Total ${lines.join(' ')}`,
    html,
    attachments: [
      createAttachment('chart.png', readFileSync('assets/icon.png')),
      createAttachment('latin.csv', Buffer.from(csv, 'latin1')),
      createAttachment('wide.csv', Buffer.from(`\ufeff${csv}`, 'utf16le')),
      createAttachment('notes.md', csv),
      createAttachment('terms.pdf', '%PDF'),
    ],
  });
  const frame = page.frameLocator('iframe[title="HTML version"]');
  const { flags, payload } = await app.callChannel('actions.detail', { id });
  expect(flags.map(({ code }) => code)).toEqual(['new_recipient']);

  await test.step('one key scrolls the mail while the list has the focus', async () => {
    await expect.poll(() => frame.locator('img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
    await page.getByRole('option').click();
    await page.keyboard.press('PageDown');
    expect(await page.locator('.pane').evaluate((pane) => pane.scrollTop)).toBeGreaterThan(200);
  });

  await test.step('text files are readable in any encoding, and a missing preview is named', async () => {
    await expect(page.getByRole('listitem').filter({ hasText: 'terms.pdf' })).toContainText('no preview');
    for (const filename of ['latin.csv', 'wide.csv', 'notes.md']) {
      await page.getByRole('button', { name: `View ${filename}` }).click();
      await expect(page.getByRole('dialog')).toContainText('Jörg,Besançon');
      await page.getByRole('button', { name: 'Close', exact: true }).click();
    }
  });

  await test.step('the table fits, and shortcuts work after a click in the frame', async () => {
    await frame.getByText('Item 3', { exact: true }).click();
    const [cell, box] = [
      await frame.getByText('Total').boundingBox(),
      await page.locator('iframe').boundingBox(),
    ];
    expect(cell.x + cell.width).toBeLessThanOrEqual(box.x + box.width);
    await expect(getDecisionButtons(page).approve).toBeEnabled();
    await inspectScreen(app, 'mail-wide');
    app.mail.folders.Sent.add(
      Buffer.from(createMessage({ From: 'sam@practice.example', 'Message-ID': payload.message_id })),
    );
    await frame.getByText('Item 4', { exact: true }).click();
    await page.keyboard.press('ControlOrMeta+Enter');
    expect((await app.api.waitForAction(id)).execution.status).toBe('completed');
  });

  await test.step('History shows that the server replaced the sender', async () => {
    await openScreen(page, 'History');
    await page.getByRole('option').click();
    await expect(page.getByText('The mail server replaced the sender', { exact: true })).toBeVisible();
    await inspectScreen(app, 'mail-sender-replaced');
  });
});
