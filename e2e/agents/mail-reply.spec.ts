import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { simpleParser } from 'mailparser';
import { createMessage } from '../../electron/providers/mail/testing/messages.ts';
import { startPracticeMail } from '../../practice/mail/index.ts';
import { listSentMail } from '../support/process.ts';
import { getDecisionButtons, openScreen } from '../window.ts';
import { expect, test } from './support/test.ts';

const SECOND_ACCOUNT = 'sam@studio.example';
const PRICES = 'item,price\r\nPoster,40\r\n';

test('with two mail accounts, Claude Code finds a message and answers it with a file, for one click', async ({
  connectProgram,
}) => {
  const { app, home, projectDirectory, startRun } = await connectProgram('claude-code');
  const { page } = app;
  const studio = await startPracticeMail({ dir: join(home, 'studio-mail') });
  try {
    const headers = { From: 'Kim <kim@gallery.example>', To: SECOND_ACCOUNT, Subject: 'Poster prices' };
    const thread = { 'Message-ID': '<k2@gallery.example>', References: '<k1@gallery.example>' };
    studio.folders.INBOX.add(createMessage({ ...headers, ...thread }, 'What do your posters cost?'));
    await app.callChannel('mail.connect', { ...studio.settings, address: SECOND_ACCOUNT, aliases: [] });
    writeFileSync(join(projectDirectory, 'prices.csv'), PRICES);

    await openScreen(page, 'Agents');
    await page
      .locator('.card', { hasText: 'Claude Code' })
      .getByRole('button', { name: 'Edit grants' })
      .click();
    for (const account of [app.mail.settings.address, SECOND_ACCOUNT])
      await page.getByLabel(`Read ${account}`).check();
    await page.getByRole('button', { name: 'Save grants' }).click();
    await openScreen(page, 'Inbox');

    const getFoundId = (results) => /<[\w.]+@gallery\.example>/.exec(results[1].replace('kim@', ''))[0];
    const run = startRun([
      { mcp: 'email_message_search', input: { query: 'poster', account: app.mail.settings.address } },
      { mcp: 'email_message_search', input: { query: 'poster', account: SECOND_ACCOUNT } },
      (results) => ({ mcp: 'email_message_read', input: { message_id: getFoundId(results) } }),
      (results) => ({
        mcp: 'email_send_external',
        input: {
          in_reply_to: getFoundId(results),
          body: 'The list is attached.',
          attachments: [{ path: 'prices.csv' }],
        },
      }),
    ]);
    const request = page.getByRole('region', { name: 'Request' });
    await expect(request).toContainText(join(projectDirectory, 'prices.csv'));
    await expect(request).toContainText(SECOND_ACCOUNT);
    await getDecisionButtons(page).approve.click();

    expect(await run.exitCode).toBe(0);
    expect(run.results).toEqual(Array(4).fill(expect.stringContaining('receipt_id')));
    expect(run.results[2]).toContain('What do your posters cost?');
    expect(listSentMail(app.practice)).toEqual([]);
    expect(studio.accepted).toHaveLength(1);
    expect(await simpleParser(studio.accepted[0].source)).toMatchObject({
      from: { value: [{ address: SECOND_ACCOUNT }] },
      to: { value: [{ address: 'kim@gallery.example' }] },
      subject: 'Re: Poster prices',
      inReplyTo: '<k2@gallery.example>',
      references: ['<k1@gallery.example>', '<k2@gallery.example>'],
      attachments: [{ filename: 'prices.csv', content: Buffer.from(PRICES) }],
    });
  } finally {
    await studio.close();
  }
});
