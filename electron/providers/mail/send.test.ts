import { once } from 'node:events';
import { SMTPServer } from 'smtp-server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { getLink } from './describe.ts';
import { DRAFT, SEND, startMailHarness } from './testing/harness.ts';

test('a partly refused message says for whom it was accepted, and is not sent again', async () => {
  const { sendEmail, servers } = await startMailHarness();
  servers.faults.refuseRecipients = ['c@three.example'];
  const { status, result } = await sendEmail({ to: ['a@one.example', 'b@two.example', 'c@three.example'] });
  expect(status).toBe('completed');
  expect(result).toMatchObject({
    accepted: ['a@one.example', 'b@two.example'],
    refused: [{ address: 'c@three.example', reply: '550 No such user here' }],
  });
  expect(result.summary).toMatch(
    /accepted for 2 of 3: a@one.example, b@two.example.*refused c@three.example/,
  );
  expect(JSON.stringify(result)).not.toMatch(/deliver/i);

  servers.releaseReplies();
  expect((await sendEmail({ to: 'c@three.example' })).flags.map(({ code }) => code)).toEqual([
    'new_recipient',
  ]);
  expect(servers.accepted.map(({ to }) => to)).toEqual([
    ['a@one.example', 'b@two.example'],
    ['c@three.example'],
  ]);
});

test.each([
  [SEND, { refuseLogin: true }, 'failed_safe', 'smtp_failed', 0],
  [SEND, { refuseRecipients: ['dana@client.example'] }, 'failed_safe', 'recipients_refused', 0],
  [SEND, { drop: 'before_body' }, 'failed_safe', 'connection_lost', 0],
  [SEND, { refuseMessage: true }, 'failed_safe', 'message_refused', 0],
  [SEND, { drop: 'after_body' }, 'outcome_unknown', 'reply_lost', 1],
  [DRAFT, { refuseLogin: true }, 'failed_safe', 'imap_failed', 0],
  [DRAFT, { refuseMessage: true }, 'failed_safe', 'draft_refused', 0],
  [DRAFT, { drop: 'after_body' }, 'outcome_unknown', 'reply_lost', 1],
])('%s with %j ends %s', async (capability, faults, status, code, effects) => {
  const { sendEmail, servers } = await startMailHarness();
  Object.assign(servers.faults, faults);
  expect(await sendEmail({}, capability)).toMatchObject({ status, ending: { code }, result: undefined });
  expect(servers.accepted.length + servers.folders.Drafts.listUids().length).toBe(effects);
});

test('a send has no effect if the server is down, and is unknown if the server stops before its reply', async () => {
  const { app, sendEmail, proposeEmail, servers } = await startMailHarness();
  servers.faults.holdReply = true;
  const { id } = await proposeEmail();
  const answer = app.approveAndWait(id);
  await servers.waitForHeldReply();
  await servers.close();
  expect((await answer).execution.status).toBe('outcome_unknown');
  expect(await sendEmail({ subject: 'Another' })).toMatchObject({
    status: 'failed_safe',
    ending: { message: expect.stringMatching(/ECONNREFUSED.*Nothing was sent/) },
  });
});

test('after a crash the outcome is unknown, and the same message is blocked however it is spelt', async () => {
  const { app, sendEmail, proposeEmail, servers } = await startMailHarness();
  servers.faults.holdReply = true;
  const { id } = await proposeEmail({ to: ['a@one.example', 'b@two.example'] }, SEND, {
    idempotency_key: 'first',
  });
  app.clickApprove(id);
  await servers.waitForHeldReply();
  await app.restartWorkspace({ kill: true });
  servers.faults.holdReply = false;
  await app.advanceClockAndRunTasks(60_000);

  expect(app.workspace.gate.getDetail(id)).toMatchObject({
    status: 'outcome_unknown',
    authority: { receipt: null },
  });
  for (const recipients of [
    { to: ['Bo <b@TWO.example>', 'A@one.example'] },
    { to: 'b@two.example', cc: 'a@one.example' },
    { to: ['a@one.example', 'b@two.example'], in_reply_to: '<earlier@two.example>' },
  ])
    await expect(proposeEmail(recipients, SEND, { idempotency_key: 'second' })).rejects.toMatchObject({
      code: 'outcome_unknown',
      message: expect.stringContaining(id),
    });
  expect(servers.accepted).toHaveLength(1);
  expect((await sendEmail({ to: 'a@one.example', body: 'Other words.' })).status).toBe('completed');
});

test('a draft whose reply was lost is completed from the mailbox, and not saved twice', async () => {
  const { app, sendEmail, servers } = await startMailHarness();
  servers.faults.drop = 'before_body';
  const unsaved = await sendEmail({ subject: 'Never stored' }, DRAFT);
  servers.faults.drop = 'after_body';
  const saved = await sendEmail({}, DRAFT);
  servers.releaseReplies();
  await app.advanceClockAndRunTasks(60_000);

  expect(app.workspace.gate.getDetail(unsaved.id).status).toBe('outcome_unknown');
  expect((await app.getChain(saved.id)).receipt.result).toMatchObject({
    confirmed_by: 'evidence',
    folder: 'Drafts',
    uid: 1,
  });
  expect(servers.folders.Drafts.listUids()).toEqual([1]);
});

test('rejection works offline, and another account needs a new review', async () => {
  const { app, proposeEmail, servers, settings } = await startMailHarness();
  const [first, second] = [await proposeEmail(), await proposeEmail({ subject: 'Quote 119' })];
  servers.faults.refuseLogin = true;
  expect(await app.workspace.providers.mail.testConnection(settings.address)).toMatchObject({
    smtp: expect.stringContaining('refused the user name or password'),
  });
  app.workspace.gate.rejectActions([first.id], 'Not now');
  expect(app.workspace.gate.getDetail(first.id).ending.code).toBe('rejected');

  servers.releaseReplies();
  await app.workspace.providers.mail.connect({
    ...settings,
    address: 'ada@other.example',
    username: 'ada',
    replaces: settings.address,
  });
  expect(() => app.workspace.gate.approveActions([second])).toThrow();
  await app.workspace.gate.waitUntilIdle();
  const replacement = app.workspace.gate.getDetail(app.workspace.gate.getDetail(second.id).superseded_by);
  expect(replacement).toMatchObject({
    status: 'awaiting_approval',
    payload: { account: 'ada@other.example', from: 'ada@other.example' },
  });
  expect(servers.accepted).toEqual([]);
});

describe('connecting', () => {
  test('settings that do not work are not saved, and the password never comes back', async () => {
    const { app, settings } = await startMailHarness();
    const { mail } = app.workspace.providers;
    await expect(mail.connect({ ...settings, name: 'Other', password: 'wrong' })).rejects.toMatchObject({
      code: 'connection_failed',
      message: expect.stringMatching(/SMTP.*refused.*IMAP.*refused/),
    });
    const { password, ...serialised } = settings;
    expect(mail.listAccounts()).toEqual([serialised]);
    expect(JSON.stringify(app.logged)).not.toContain(password);
    mail.disconnect(settings.address);
    expect(mail.listAccounts()).toEqual([]);
  });

  test('the stored password is kept for new aliases, and never sent to another server', async () => {
    const { app, settings, proposeEmail } = await startMailHarness();
    const { mail } = app.workspace.providers;
    const { id } = await proposeEmail();
    await mail.connect(settings);
    await app.workspace.gate.waitUntilIdle();
    expect(app.workspace.gate.getDetail(id)).toMatchObject({ status: 'awaiting_approval', hold: null });

    await mail.connect({ ...mail.listAccounts()[0], aliases: ['Help@Practice.example'] });
    expect(mail.listAccounts()[0].aliases).toEqual(['Help@practice.example']);
    await expect(mail.connect({ ...mail.listAccounts()[0], smtp: settings.imap })).rejects.toMatchObject({
      code: 'password_needed',
    });
  });

  test('TLS is required off loopback, is never skipped, and needs a certificate that is trusted', async () => {
    const { app, settings } = await startMailHarness();
    const connectAccount = (change) => app.workspace.providers.mail.connect({ ...settings, ...change });
    await expect(
      connectAccount({ smtp: { host: '127.0.0.1.invalid', port: 25, security: 'none' } }),
    ).rejects.toMatchObject({ code: 'tls_required' });
    await expect(connectAccount({ smtp: { ...settings.smtp, security: 'starttls' } })).rejects.toMatchObject({
      code: 'connection_failed',
      message: expect.stringMatching(/SMTP.*STARTTLS/),
    });
    await expect(connectAccount({ imap: { ...settings.imap, security: 'starttls' } })).rejects.toMatchObject({
      code: 'connection_failed',
      message: expect.stringMatching(/IMAP.*STARTTLS/),
    });
    await expect(connectAccount({ smtp: { ...settings.smtp, security: 'tls' } })).rejects.toMatchObject({
      code: 'connection_failed',
      message: expect.stringContaining('does not begin with TLS'),
    });

    let logins = 0;
    const selfSigned = new SMTPServer({
      disableReverseLookup: true,
      closeTimeout: 1,
      onAuth: () => void (logins += 1),
    });
    const listener = selfSigned.on('error', () => {}).listen(0, '127.0.0.1');
    await once(listener, 'listening');
    onTestFinished(() => selfSigned.close());
    await expect(
      connectAccount({ smtp: { host: '127.0.0.1', port: listener.address().port, security: 'starttls' } }),
    ).rejects.toMatchObject({ code: 'connection_failed', message: expect.stringMatching(/certificate/) });
    expect(logins).toBe(0);
  });
});

test('a link is given only where the provider has one', () => {
  const payload = { account: 'sam@home.example', message_id: '<a+b@home.example>' };
  expect(getLink(payload, { server: 'smtp.gmail.com' })).toBe(
    'https://mail.google.com/mail/?authuser=sam%40home.example#search/rfc822msgid%3Aa%2Bb%40home.example',
  );
  expect(getLink(payload, { server: 'smtp.home.example' })).toBeNull();
});
