/** Mail servers that announce limits, replace the sender, or lack a feature. */
import { once } from 'node:events';
import { createServer } from 'node:net';
import { simpleParser } from 'mailparser';
import { expect, onTestFinished, test } from 'vitest';
import { DRAFT, SEND, startMailHarness } from './testing/harness.ts';
import { createMessage } from './testing/messages.ts';

const ALIAS = 'sales@practice.example';
const attachBytes = (size) => ({
  attachments: [{ filename: 'scan.pdf', content_base64: Buffer.alloc(size).toString('base64') }],
});

test.each([SEND, DRAFT])(
  '%s is refused before the review if, encoded, it exceeds the announced size',
  async (capability) => {
    const { app, servers, proposeEmail, sendEmail } = await startMailHarness();
    servers.faults.maxMessageBytes = 1_000_000;
    await expect(proposeEmail(attachBytes(740_000), capability)).rejects.toMatchObject({
      code: 'too_large',
      status: 413,
    });
    expect(app.workspace.actions.listUnsettled()).toEqual([]);
    expect((await sendEmail(attachBytes(715_000), capability)).status).toBe('completed');
  },
);

test('a non-ASCII address is refused before the review if the server lacks SMTPUTF8', async () => {
  const { servers, proposeEmail } = await startMailHarness();
  servers.faults.hideSmtpUtf8 = true;
  await expect(proposeEmail({ to: 'jörg@client.example' })).rejects.toMatchObject({
    code: 'address_not_supported',
  });
  expect((await proposeEmail({ to: 'jo@bücher.example' })).status).toBe('awaiting_approval');
});

test('the receipt names the sender in the Sent copy, and a copy that is filed later is recorded as an outcome', async () => {
  const { app, servers, proposeEmail, sendEmail } = await startMailHarness();
  const appendCopy = ({ message_id }, From) =>
    servers.folders.Sent.add(Buffer.from(createMessage({ From, 'Message-ID': message_id })));
  const sendWithCopy = async (subject, copyFrom) => {
    const { id, payload } = await proposeEmail({ from: ALIAS, subject });
    appendCopy(payload, copyFrom);
    await app.approveAndWait(id);
    return { id, result: (await app.getChain(id)).receipt.result };
  };
  const unchanged = await sendWithCopy('Kept', 'Sales <Sales@practice.example>');
  expect([unchanged.result.from, unchanged.result.requested_from]).toEqual([ALIAS, undefined]);
  const replaced = await sendWithCopy('Replaced', 'sam@practice.example');
  expect(replaced.result).toMatchObject({ from: 'sam@practice.example', requested_from: ALIAS });

  const late = await sendEmail({ subject: 'Late' });
  appendCopy(late.payload, 'other@practice.example');
  await app.workspace.gate.outcomes.pollProviders();
  expect(
    [unchanged, replaced, late].map(({ id }) => app.workspace.gate.getDetail(id).outcomes),
  ).toMatchObject([[], [], [{ evidence: { detector: 'sent_copy', from: 'other@practice.example' } }]]);
});

test('a reply to a Message-ID that the server replaced is a response', async () => {
  const { app, servers, sendEmail } = await startMailHarness();
  const { id, payload } = await sendEmail();
  const serverId = '<replaced@outlook.example>';
  const copy = {
    From: payload.from,
    'Message-ID': serverId,
    'X-Microsoft-Original-Message-ID': payload.message_id,
  };
  servers.folders.Sent.add(Buffer.from(createMessage(copy)));
  servers.folders.INBOX.add(Buffer.from(createMessage({ From: payload.to[0], 'In-Reply-To': serverId })));
  await app.workspace.gate.outcomes.pollProviders();
  expect(app.workspace.gate.getDetail(id).outcomes).toMatchObject([{ signal: 'responded' }]);
});

test('a bounce in prose is read from the mailbox', async () => {
  const { app, servers, sendEmail } = await startMailHarness();
  const { id, payload } = await sendEmail();
  const headers = { From: 'MAILER-DAEMON@relay.example', Subject: 'failure notice' };
  servers.folders.INBOX.add(
    Buffer.from(createMessage(headers, `550 5.1.1\n\nMessage-ID: ${payload.message_id}`)),
  );
  await app.workspace.gate.outcomes.pollProviders();
  expect(app.workspace.gate.getDetail(id).outcomes).toMatchObject([
    { signal: 'bounced', evidence: { failed: [{ address: payload.to[0], status: '5.1.1' }] } },
  ]);
});

test('a refused login is reported with its cause, and without the words of the server', async () => {
  const { app, servers } = await startMailHarness();
  for (const [protocol, reply, expected] of [
    ['smtp', '535 5.7.139 Authentication unsuccessful ECHO', /does not allow password login.*5\.7\.139/],
    ['smtp', '534 5.7.9 ECHO', /app password/],
    ['smtp', '454 4.7.0 ECHO', /Try again later/],
    ['smtp', '535 5.7.8 ECHO', /user name or password/],
    ['imap', '[UNAVAILABLE] ECHO', /Try again later/],
    ['imap', 'Basic authentication is disabled ECHO', /does not allow password login/],
  ]) {
    servers.faults.refuseLogin = reply;
    const problem = (await app.workspace.providers.mail.testConnection(servers.settings.address))[protocol];
    expect(problem).toMatch(expected);
    expect(problem).not.toContain('ECHO');
  }
});

test.each(['refuse', 'match_none', 'match_all'])(
  'a parent is found when header search is set to %s',
  async (fault) => {
    const { servers, proposeEmail } = await startMailHarness();
    servers.faults.headerSearch = fault;
    expect((await proposeEmail({ in_reply_to: '<m2@client.example>' })).payload.parent).toBeDefined();
    const orphan = await proposeEmail({ subject: 'Other', in_reply_to: '<m9@client.example>' });
    expect(orphan.flags.map(({ code }) => code)).toContain('unknown_parent');
  },
);

test('a cancelled connection test closes its sockets and saves nothing', async () => {
  const { app, settings } = await startMailHarness();
  const controller = new AbortController();
  const closed = [];
  const silentServer = createServer((socket) => {
    if (
      closed.push(new Promise((resolve) => socket.resume().on('error', resolve).on('close', resolve))) === 2
    )
      controller.abort();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void silentServer.close());
  await once(silentServer, 'listening');
  const server = { ...settings.smtp, port: silentServer.address().port };
  const connecting = app.workspace.providers.mail.connect(
    { ...settings, smtp: server, imap: server },
    controller.signal,
  );
  await expect(connecting).rejects.toMatchObject({ name: 'AbortError' });
  await Promise.all(closed);
  expect(app.workspace.providers.mail.listAccounts()[0].smtp).toEqual(settings.smtp);
});

test('a valid but unusual address is accepted in one spelling, and flagged', async () => {
  const { servers, sendEmail } = await startMailHarness();
  const cases = [
    ['"john smith"@client.example', '"john smith"@client.example', 'warning'],
    ['Jo <"jo..b,c"@Client.example>', '"jo..b,c"@client.example', 'warning'],
    ['"boss@firm.example"@client.example', '"boss@firm.example"@client.example', 'danger'],
    ['boss%firm.example@client.example', 'boss%firm.example@client.example', 'danger'],
    ['dana@[192.0.2.1]', 'dana@[192.0.2.1]', 'warning'],
    ['dana@[IPv6:2001:db8::1]', 'dana@[ipv6:2001:db8::1]', 'warning'],
    ['☕@client.example', '☕@client.example', 'warning'],
    ['"dana"@client.example', 'dana@client.example', undefined],
    ["o'neil+quotes@client.example", "o'neil+quotes@client.example", undefined],
  ];
  for (const [index, [to, expected, level]] of cases.entries()) {
    const { payload, flags } = await sendEmail({ to }, DRAFT);
    expect([payload.to, flags.find(({ code }) => code === 'unusual_address')?.level]).toEqual([
      [expected],
      level,
    ]);
    expect((await simpleParser(servers.folders.Drafts.readMessage(index + 1).source)).to.value).toMatchObject(
      [{ address: expected }],
    );
  }
  const to = ['"john,smith"@client.example', 'dana@[192.0.2.1]'];
  expect((await sendEmail({ to })).result.accepted).toEqual(to);
  expect(servers.accepted[0].to).toEqual(to);
});
