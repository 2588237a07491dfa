import { simpleParser } from 'mailparser';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen } from './window.ts';

test('mail is searched, a sign-in code asks, a forward is edited, and the grant is limited', async ({
  launch,
}) => {
  const app = await launch();
  const { page, api } = app;
  const request = page.getByRole('region', { name: 'Request' });
  const { approve } = getDecisionButtons(page);
  const searchMail = async () => {
    const { execution } = await api.proposeAction('email.message.search', {});
    return (await api.waitForAction(execution.execution_id)).execution.result_preview.messages;
  };

  await test.step('a sign-in code is withheld from a search, and shown before its read', async () => {
    const messages = await searchMail();
    expect(messages.map(({ needs_approval }) => needs_approval)).toEqual([true, undefined, undefined]);
    const { execution } = await api.proposeAction('email.message.read', {
      message_id: messages[0].message_id,
    });
    await expect(request).toContainText('Enter 482913 to sign in');
    await inspectScreen(app, 'mail-read');
    await approve.click();
    expect((await api.waitForAction(execution.execution_id)).execution.result_preview.text).toContain(
      '482913',
    );
  });

  await test.step('a forward shows the original and the origin of each file, and keeps them when edited', async () => {
    const { execution } = await api.proposeAction('email.send.external', {
      forward: '<invoice-9@supplier.example>',
      to: 'accounts@practice.example',
      body: 'Please pay this.',
      attachments: [
        { filename: 'order.txt', content_base64: 'NDI=', path: '/srv/shop/order.txt', cwd: '/srv/shop' },
      ],
    });
    await expect(request).toContainText('Could you pass it to whoever pays it?');
    await inspectScreen(app, 'mail-forward');
    await page.getByRole('button', { name: 'Edit' }).click();
    await page.getByLabel('Message', { exact: true }).fill('Please pay this today.');
    await page.getByRole('dialog').getByRole('button', { name: /^Save/ }).click();
    await expect(request).toContainText('Please pay this today.');
    await expect(request).toContainText('From the original message');
    await expect(request).toContainText('/srv/shop/order.txt');
    await approve.click();
    await api.waitForAction(execution.execution_id);
    const mail = await simpleParser(app.mail.accepted[0].source);
    expect(mail.text).toMatch(/today\..*whoever pays it/s);
    expect(mail.attachments.map(({ filename }) => filename)).toEqual(['order.txt', 'invoice-september.csv']);
  });

  await test.step('History shows what a search returned', async () => {
    await openScreen(page, 'History');
    await page.getByRole('option', { name: /Search mail/ }).click();
    await expect(page.getByRole('list', { name: 'Messages' })).toContainText('Renewal for next year');
    await inspectScreen(app, 'mail-search');
  });

  await test.step('the grant is limited to one sender', async () => {
    await openScreen(page, 'Agents');
    await page.getByRole('button', { name: 'Edit grants' }).click();
    await page.getByLabel('Read every other mail account').uncheck();
    await page.getByLabel('Read sam@practice.example').check();
    await page.getByLabel('Days back').fill('');
    await page.getByLabel('Senders').fill('*@client.example');
    await inspectScreen(app, 'mail-grants');
    await page.getByRole('button', { name: 'Save grants' }).click();
    await expect(page.getByRole('main')).toContainText('in INBOX; from *@client.example');
    expect(await searchMail()).toMatchObject([{ message_id: '<m2@client.example>' }]);
  });
});
