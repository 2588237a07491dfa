import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { simpleParser } from 'mailparser';
import { DOVECOT_SKIP_REASON, startDovecot } from '../electron/providers/mail/testing/dovecot.ts';
import { mailSamples } from '../practice/mail/index.ts';
import { getReferenceChainErrors } from '../shared/testing/reference-schemas.ts';
import { referenceMissing } from '../shared/testing/reference.ts';
import { inspectScreen, resizeWindow } from './support/inspect.ts';
import { expect, test, type App } from './support/test.ts';

const SEND = 'email.send.external';
const QUOTE = { to: 'dana@client.example', subject: 'Quote 118', body: 'We can offer a 15% discount.\n' };

const getButton = (app: App, name: string) => app.page.getByRole('button', { name, exact: true });
const getEmailPreview = (app: App) => app.page.getByRole('article', { name: 'Email' });
const openScreen = (app: App, name: string) =>
  app.page.getByRole('navigation').getByRole('button', { name }).click();
const listSentFiles = (app: App) =>
  readdirSync(app.practice.mail_dir).map((name) => join(app.practice.mail_dir, name));
const getActionStatus = async (app: App, id: string) =>
  (await app.callChannel('actions.detail', { id })).status;

async function proposeQuote(app: App, input = {}, capability = SEND) {
  return (await app.api.proposeAction(capability, { ...QUOTE, ...input })).execution.execution_id;
}

/** Waits until Approve is armed, so that axe does not measure contrast during its colour transition. */
async function inspectArmedScreen(app: App, name: string) {
  await expect(getButton(app, 'Approve')).toBeEnabled();
  await inspectScreen(app, name);
}

async function approveAction(app: App, id: string) {
  await getButton(app, 'Approve').click();
  return app.api.waitForAction(id);
}

test('one click sends one email, and a kill neither loses a request nor repeats a send', async ({
  launch,
}, info) => {
  const app = await launch();
  const [{ input, reason }] = mailSamples;
  const id = (await app.api.proposeAction(SEND, { ...input, bcc: 'audit@firm.example' }, { reason }))
    .execution.execution_id;

  await test.step('it is shown whole, and nothing is sent', async () => {
    for (const text of ['dana@client.example', 'accounts@client.example', 'come to 4,200'])
      await expect(getEmailPreview(app)).toContainText(text);
    await expect(getEmailPreview(app).getByRole('list', { name: 'Bcc' })).toContainText('audit@firm.example');
    await expect(app.page.getByRole('blockquote').last()).toContainText('40 seats instead of 25');
    await inspectArmedScreen(app, 'mail-reply');
    await getButton(app, 'View quote-118.csv').click();
    await expect(app.page.getByRole('dialog')).toContainText('Seat (12 months),40');
    await getButton(app, 'Close').click();
    await app.stubFileDialogs(info.outputPath('saved.csv'));
    await getButton(app, 'Save quote-118.csv').click();
    await expect(app.page.getByText('Attachment saved')).toBeVisible();
    expect(readFileSync(info.outputPath('saved.csv'), 'base64')).toBe(input.attachments[0].content_base64);
    expect(listSentFiles(app)).toEqual([]);
  });

  await test.step('a kill while it is pending leaves it pending', async () => {
    await app.restart({ kill: true });
    expect(await getActionStatus(app, id)).toBe('awaiting_approval');
    expect(listSentFiles(app)).toEqual([]);
  });

  await test.step('Approve sends exactly one message, whose chain verifies', async () => {
    expect((await approveAction(app, id)).execution.status).toBe('completed');
    expect(listSentFiles(app)).toHaveLength(1);
    expect(await simpleParser(readFileSync(listSentFiles(app)[0]))).toMatchObject({
      subject: input.subject,
      text: input.body,
    });

    const chain = await app.api.chain(id);
    const [chainFile, keysFile] = [info.outputPath('chain.json'), info.outputPath('keys.json')];
    writeFileSync(chainFile, JSON.stringify(chain));
    writeFileSync(keysFile, JSON.stringify((await app.api.sendRequest('GET', '/v1/keys')).body));
    expect(await app.runCli(['verify', chainFile, '--keys', keysFile])).toMatchObject({ code: 0 });
    if (!referenceMissing) expect(getReferenceChainErrors(chain)).toEqual([]);
  });

  await test.step('a kill while the server holds its reply leaves the outcome unknown', async () => {
    app.mail.faults.holdReply = true;
    const held = await proposeQuote(app);
    await expect(getEmailPreview(app)).toContainText('1 earlier message');
    await getButton(app, 'Approve').click();
    await app.mail.waitForHeldReply();
    await app.stop({ kill: true });
    app.mail.releaseReplies();
    await app.start();

    await app.page.getByRole('option').click();
    await getButton(app, 'Check provider').click();
    await expect(app.page.getByText('That does not prove that the message was not sent')).toBeVisible();
    const answer = await app.api.waitForAction(held);
    expect([answer.execution.status, answer.receipt]).toEqual(['outcome_unknown', undefined]);
    await expect(app.api.proposeAction(SEND, QUOTE, { idempotency_key: 'again' })).rejects.toMatchObject({
      code: 'outcome_unknown',
      message: expect.stringContaining(held),
    });
    expect(listSentFiles(app)).toHaveLength(2);
  });
});

test('the preview hides nothing, and the edited email is the one sent', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  await resizeWindow(app, 800, 600);

  await test.step('a blank run is marked and announced, and hidden characters are shown', async () => {
    const body = `Thanks! می\u200cخواهم 👨\u200d👩\u200d👧${'\n'.repeat(401)}We accept the revised price`;
    const id = await proposeQuote(app, { to: 'pay@northwind.example', subject: 'The rel\u200bease', body });
    await expect(getEmailPreview(app).getByText('400 blank lines', { exact: true })).toBeVisible();
    await expect(getEmailPreview(app).locator('mark')).toHaveText(['U+200B']);
    await getButton(app, 'Go to the end').click();
    for (const part of [
      getEmailPreview(app).getByText('We accept the revised price'),
      getButton(app, 'Approve'),
      getButton(app, 'Reject'),
    ])
      await expect(part).toBeInViewport({ ratio: 1 });
    await inspectArmedScreen(app, 'mail-blank-run');
    await approveAction(app, id);
    expect((await simpleParser(app.mail.accepted[0].source)).text).toBe(body);
  });

  await test.step('look-alike domains are flagged', async () => {
    const id = await proposeQuote(app, { to: ['pay@n\u043erthwind.example', 'pay@northvvind.example'] });
    const flags = page.getByRole('list', { name: 'What is unusual' });
    await expect(flags.getByText('new recipient, resembles northwind.example')).toHaveCount(2);
    await expect(getEmailPreview(app).getByRole('listitem').first()).toContainText(
      /pay@xn--nrthwind-nbh\.example.*Mixed scripts/,
    );
    await inspectArmedScreen(app, 'mail-look-alike');
    await app.api.sendRequest('DELETE', `/v1/actions/${id}`);
  });

  await test.step('HTML is inert, and what it hides is listed', async () => {
    const requests: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    const remoteOrigin = `http://127.0.0.1:${app.mail.settings.imap.port}`;
    const html = `<!--[if mso]>For Outlook only<![endif]--><html><head><style>.quiet { display: none }</style>
      <meta http-equiv="refresh" content="0;url=${remoteOrigin}/moved"></head><body>
      <h2>Your quote</h2><p>We can offer a <b>15%</b> dis\u200bcount.</p>
      <p style="background: #234; color: #fff">Valid for thirty days.</p>
      <p><a href="${remoteOrigin}/pay">https://client.example/pay</a> or <a href="https://www.client.example/">client.example</a></p>
      <p class="quiet">By class</p><p style="color: #fefefe">In white</p><p style="font-size: 0">At no size</p>
      <div style="height: 0; overflow: hidden"><p>Clipped</p></div><p style="position: absolute; left: -999px">Pushed out</p>
      <img src="${remoteOrigin}/pixel" alt="Logo" onerror="parent.document.title = 'ran'"><script>parent.document.title = 'ran'</script>`;
    const id = await proposeQuote(app, { html });
    const frame = page.frameLocator('iframe[title="HTML version"]');
    await expect(frame.locator('body')).toContainText('15% dis[U+200B]count');
    await expect(getEmailPreview(app).getByText('By class')).toHaveText(
      'By class In white At no size Clipped Pushed out For Outlook only',
    );
    await expect(page.getByRole('option')).toContainText('The link “https://client.example/pay” goes to');
    await expect(page.getByRole('list', { name: 'Links' }).getByRole('listitem')).toHaveText([
      `https://client.example/pay → ${remoteOrigin}/pay Not where its text says`,
      'client.example → https://www.client.example/',
    ]);
    await expect(getEmailPreview(app)).toContainText(`${remoteOrigin}/pixel`);
    await frame.getByText('https://client.example/pay').click();
    await inspectArmedScreen(app, 'mail-html');
    expect(requests.filter((url) => url.startsWith('http'))).toEqual([]);
    expect(await page.title()).not.toBe('ran');

    await getButton(app, 'Edit…').click();
    await page.getByLabel('Message', { exact: true }).fill('We can offer a 5% discount.\n');
    await expect(page.getByText('Only one of the two versions has changed')).toBeVisible();
    await inspectScreen(app, 'mail-editor');
    await getButton(app, 'Remove the HTML').click();
    await page.getByLabel('Cc', { exact: true }).fill('not an address');
    await getButton(app, 'Save changes').click();
    await expect(page.getByRole('dialog').getByRole('alert')).toContainText('is not an email address');
    await page
      .getByLabel('Cc', { exact: true })
      .fill('Okafor, Ada <ada@client.example>, gone@client.example');
    await getButton(app, 'Save changes').click();

    await test.step('the edit is sent, and the original is flagged when it returns', async () => {
      await expect(getEmailPreview(app)).toContainText('a 5% discount');
      app.mail.faults.refuseRecipients = ['gone@client.example'];
      const answer = await approveAction(app, id);
      expect(answer.replaces).toBe(id);

      expect((await app.api.chain(id)).payload).toMatchObject({ body: 'We can offer a 5% discount.\n' });
      expect(app.mail.accepted[1].source.toString()).not.toContain('15%');

      await proposeQuote(app, { html });
      await expect(page.getByRole('list', { name: 'What is unusual' })).toContainText(
        'superseded by an edit',
      );
      expect(app.mail.accepted).toHaveLength(2);

      await openScreen(app, 'History');
      await page.getByRole('option').filter({ hasText: 'and 2 more' }).click();
      await expect(page.getByText('Accepted for 2 of 3', { exact: true })).toBeVisible();
      await expect(getEmailPreview(app).getByRole('listitem').last()).toContainText(
        /gone@client.example.*Refused: 550/,
      );
      await inspectScreen(app, 'mail-partly-refused');
    });
  });
});

test('a broken connection blocks no rejection, and an account connected in the window takes a draft on Dovecot', async ({
  launch,
}) => {
  const app = await launch();
  const { page } = app;
  const { password, smtp } = app.mail.settings;
  const username = randomUUID();
  test.skip(DOVECOT_SKIP_REASON !== false, DOVECOT_SKIP_REASON || '');
  const dovecot = await startDovecot(password);
  try {
    const rejected = await proposeQuote(app);
    const draft = await proposeQuote(app, { subject: 'Quote 119' }, 'gmail.draft.create');
    app.mail.faults.refuseLogin = true;
    await openScreen(app, 'Connections');
    await getButton(app, 'Test sam@practice.example').click();
    await expect(page.getByText('Not working', { exact: true })).toBeVisible();
    await inspectScreen(app, 'mail-card');

    await openScreen(app, 'Inbox');
    await expect(page.getByText('The mail connection is not working')).toBeVisible();
    await getButton(app, 'Reject').click();
    expect((await app.api.waitForAction(rejected)).ending.code).toBe('rejected');

    app.mail.releaseReplies();
    await openScreen(app, 'Connections');
    await getButton(app, 'Change sam@practice.example').click();
    const dialog = page.getByRole('dialog');
    const fillField = (label: string, value: unknown) =>
      dialog.getByLabel(label, { exact: true }).fill(String(value));
    await dialog.getByText('iCloud', { exact: true }).click();
    await expect(dialog.getByLabel('User name')).toBeVisible();
    await inspectScreen(app, 'mail-connect-preset');
    await dialog.getByText('Another provider').click();
    await fillField('Email address', 'ada@other.example');
    await fillField('User name', username);
    for (const [protocol, { host, port }] of [
      ['SMTP', smtp],
      ['IMAP', dovecot.server],
    ] as const) {
      await fillField(`${protocol} server`, host);
      await fillField(`${protocol} port`, port);
      await dialog.getByLabel(`${protocol} security`).selectOption('none');
    }
    await getButton(app, 'Test and connect').click();
    await expect(dialog.getByRole('alert')).toContainText('Enter the password');
    await inspectScreen(app, 'mail-connect');
    await fillField('Password', password);
    await getButton(app, 'Test and connect').click();
    await expect(dialog).toBeHidden();

    await openScreen(app, 'Inbox');
    await expect(getEmailPreview(app)).toContainText('ada@other.example');
    await expect(page.getByRole('list', { name: 'What is unusual' })).toContainText(
      /sam@practice.example.*ada@other.example/,
    );
    expect(await getActionStatus(app, draft)).toBe('revoked');
    expect(await dovecot.fetchMessages(username, 'Entwürfe')).toEqual([]);
    expect((await approveAction(app, draft)).receipt.result).toMatchObject({
      account: 'ada@other.example',
      folder: 'Entwürfe',
    });
    const drafts = await dovecot.fetchMessages(username, 'Entwürfe');
    expect(drafts.map(({ source }) => /^Subject: (.*)/m.exec(source.toString())[1])).toEqual(['Quote 119']);
    expect(listSentFiles(app)).toEqual([]);
  } finally {
    await dovecot.close();
  }
});
