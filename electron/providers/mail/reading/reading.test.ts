import { randomUUID } from 'node:crypto';
import { simpleParser } from 'mailparser';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DAY_MS, formatIsoTimestamp, HOUR_MS } from '../../../../shared/time.ts';
import { DOVECOT_SKIP_REASON, startDovecot } from '../testing/dovecot.ts';
import { DRAFT, SEND, startMailHarness } from '../testing/harness.ts';
import { createMessage } from '../testing/messages.ts';

const [SEARCH, READ] = ['email.message.search', 'email.message.read'];
const PASSWORD = 'open-sesame';
const [SAM, HOME] = ['sam@practice.example', 'sam@home.example'];
const CODE = '482913';

const createMail = (id, from, subject, body, headers = {}) =>
  createMessage(
    { 'Message-ID': `<${id}@m.example>`, From: from, To: SAM, Subject: subject, ...headers },
    body,
  );

const RENEWAL = createMail(
  'renewal',
  'Dana Whitfield <dana@client.example>',
  '=?utf-8?q?Verl=C3=A4ngerung?=',
  [
    ...['--part', 'Content-Type: text/plain', '', 'Forty seats,', 'please <soon>.'],
    ...[
      '--part',
      'Content-Type: application/pdf',
      'Content-Disposition: attachment; filename="../terms.pdf"',
    ],
    ...[
      'Content-Transfer-Encoding: base64',
      '',
      Buffer.alloc(300_000, 'ab\xff', 'latin1').toString('base64'),
    ],
    '--part--',
  ].join('\n'),
  {
    To: 'Sales <sales@practice.example>, Jo <jo@client.example>',
    Cc: `${SAM}, "Lee, Kim" <kim@client.example>`,
    'Reply-To': 'desk@client.example',
    References: '<first@m.example>',
    'Content-Type': 'multipart/mixed; boundary=part',
  },
);
const INBOX = [
  RENEWAL,
  createMail('name', '"dana@client.example" <eve@other.example>', 'Seats', 'A false name.'),
  createMail('suffix', 'dana@client.example.other.example', 'Seats', 'A longer domain.'),
  createMail('two', 'dana@client.example, eve@other.example', 'Seats', 'Two authors.'),
  createMail(
    'code',
    `"${CODE}" <no-reply@bank.example>`,
    `${CODE} is your code`,
    `Enter ${CODE} to sign in.`,
  ),
  createMail('html', 'id@bank.example', 'Hello', `<p>Your verification code<p><b>482</b>913`, {
    'Content-Type': 'text/html',
  }),
  `From: lee@other.example\r\nTo: ${SAM}\r\nSubject: No id\r\n\r\nAnonymous.\r\n`,
];

describe.skipIf(DOVECOT_SKIP_REASON)('reading mail on Dovecot', () => {
  let dovecot;
  beforeAll(async () => {
    dovecot = await startDovecot(PASSWORD);
    const old = createMail('old', 'dana@client.example', 'Seats', 'Last year.', {
      Date: 'Fri, 1 Jan 2100 00:00 +0000',
    });
    await dovecot.deliverMessages('sam', [old], 'INBOX', new Date(Date.now() - 40 * DAY_MS));
    await dovecot.deliverMessages('sam', INBOX);
    await dovecot.deliverMessages(
      'sam',
      [createMail('filed', 'dana@client.example', 'Seats', 'Filed.')],
      'Clients',
    );
    await dovecot.deliverMessages('sam', [createMail('draft', SAM, 'Seats', 'Unsent.')], 'Entwürfe');
    await dovecot.deliverMessages('home', [
      createMail('party', 'kim@home.example', 'Party', 'Come.', { To: HOME }),
    ]);
  });
  afterAll(() => dovecot.close());

  async function startReading(limits = {}, username = 'sam') {
    const harness = await startMailHarness({ username, imap: dovecot.server }, PASSWORD);
    const agent = harness.app.pairAgent('Reader', { read_mail: [{ account: SAM, ...limits }] });
    const runAction = async (capability, input, extra = {}) => {
      const { execution } = await agent.proposeAction(capability, input, extra);
      await harness.app.workspace.gate.waitUntilIdle();
      return agent.waitForAction(execution.execution_id, 0);
    };
    const search = async (input) => (await runAction(SEARCH, input)).execution.result_preview;
    const searchIds = async (input) =>
      (await search(input)).messages.map(({ message_id }) => /\w+/.exec(message_id)[0]).toSorted();
    const sendMail = async (input) => {
      const answer = await runAction(SEND, { body: 'Thank you.', ...input });
      await harness.app.approveAndWait(answer.execution.execution_id);
      return { answer, mail: await simpleParser(harness.servers.accepted.at(-1).source) };
    };
    return { ...harness, agent, runAction, search, searchIds, sendMail };
  }

  test('a search and a read are receipted without content, and leave every message unread', async () => {
    const { app, agent, runAction } = await startReading();
    const found = await runAction(SEARCH, { query: 'VERLÄNGERUNG "seats, please"' });
    expect(found.execution.result_preview).toMatchObject({
      has_more: false,
      messages: [
        { message_id: '<renewal@m.example>', from: 'Dana Whitfield <dana@client.example>', mailbox: 'INBOX' },
      ],
    });
    const read = await runAction(READ, { message_id: 'renewal@m.example' });
    expect(read.execution.result_preview).toMatchObject({
      subject: 'Verlängerung',
      text: 'Forty seats,\nplease <soon>.',
      reply_to: 'desk@client.example',
      attachments: [{ filename: '.._terms.pdf', size: 300_000 }],
    });
    const evidence = [found.receipt, await agent.getChain(read.execution.execution_id), app.logged];
    const exported = JSON.stringify([evidence, await app.requestOk('POST', '/v1/exports', {})]);
    expect(exported).toContain(read.receipt.receipt_id);
    for (const content of ['Forty', 'Verlängerung', 'terms.pdf', 'Whitfield'])
      expect(exported).not.toContain(content);
    for (const { flags } of await dovecot.fetchMessages('sam', 'INBOX'))
      expect(flags).not.toContain('\\Seen');
  });

  test('a search filters by sender, date and mailbox, and never finds a draft', async () => {
    const { search, searchIds, runAction } = await startReading();
    const dana = ['filed', 'old', 'renewal'];
    expect(await searchIds({ from: 'Dana <DANA@client.example>' })).toEqual(dana);
    expect(await searchIds({ from: '@client.example' })).toEqual(dana);
    expect(await searchIds({ from: 'whitfield' })).toEqual(['renewal']);
    const lastWeek = formatIsoTimestamp(Date.now() - 7 * DAY_MS).slice(0, 10);
    expect(await searchIds({ from: 'dana@client.example', since: lastWeek })).toEqual(['filed', 'renewal']);
    expect(await searchIds({ mailbox: 'clients' })).toEqual(['filed']);
    expect(await searchIds({ query: 'unsent' })).toEqual([]);
    expect(await search({ query: 'seats', limit: 2 })).toMatchObject({ messages: [{}, {}], has_more: true });
    await expect(runAction(SEARCH, { mailbox: 'Entwürfe' })).rejects.toMatchObject({
      code: 'mailbox_not_found',
    });
    await expect(runAction(SEARCH, { since: 'yesterday' })).rejects.toMatchObject({ code: 'invalid_input' });

    const [{ message_id }] = (await search({ query: 'anonymous' })).messages;
    expect((await runAction(READ, { message_id })).execution.result_preview.subject).toBe('No id');
  });

  test('`before` pages through a mailbox, and a kept connection sees new mail', async () => {
    const username = randomUUID();
    const dates = Array.from({ length: 5 }, (_, index) =>
      new Date(Date.UTC(2020, 0, 1, index)).toUTCString(),
    );
    await dovecot.deliverMessages(
      username,
      dates.map((Date, index) => createMail(`m${index}`, 'a@b.example', 'A', 'B', { Date })),
    );
    const { search, searchIds } = await startReading({}, username);
    const { messages } = await search({ limit: 3 });
    expect(await searchIds({ before: messages[2].date })).toEqual(['m0', 'm1']);
    await dovecot.deliverMessages(username, [createMail('late', 'a@b.example', 'A', 'B')]);
    expect(await searchIds({ limit: 1 })).toEqual(['late']);
  });

  test('no capability pattern grants reading, and neither does a grant for another account', async () => {
    const { app } = await startReading();
    for (const grants of [
      { capabilities: ['*', 'email.*', SEARCH, READ], read_mail: undefined },
      { read_mail: [{ account: HOME }] },
    ]) {
      const agent = app.pairAgent('Other', grants);
      for (const [capability, input] of [
        [SEARCH, {}],
        [READ, { message_id: '<renewal@m.example>' }],
        [SEND, { in_reply_to: '<renewal@m.example>', body: 'A' }],
        [DRAFT, { forward: '<renewal@m.example>', to: 'a@b.example', body: 'A' }],
      ])
        await expect(agent.proposeAction(capability, input)).rejects.toMatchObject({ code: 'not_granted' });
    }
  });

  test.each([
    [{ senders: ['dana@client.example'] }, ['filed', 'old', 'renewal'], ['name', 'suffix', 'two']],
    [
      { senders: ['*@client.example', 'x@y.example'], max_age_days: 30 },
      ['filed', 'renewal'],
      ['old', 'suffix'],
    ],
    [{ mailboxes: ['Cli*'] }, ['filed'], ['renewal', 'draft']],
  ])('the limits %j hold for searches, reads, replies and forwards', async (limits, inside, outside) => {
    const { searchIds, runAction } = await startReading(limits);
    expect(await searchIds({ query: 'seats' })).toEqual(inside);
    expect(await searchIds({})).toEqual(inside);
    for (const id of [...outside, 'absent'].map((name) => `<${name}@m.example>`)) {
      for (const [capability, input] of [
        [READ, { message_id: id }],
        [SEND, { in_reply_to: id, body: 'A' }],
        [SEND, { in_reply_to: id, to: 'a@b.example', subject: 'A', body: 'A', original_attachments: true }],
        [DRAFT, { forward: id, to: 'a@b.example', body: 'A' }],
      ])
        await expect(runAction(capability, input)).rejects.toMatchObject({ code: 'message_not_found' });
    }
  });

  test('a narrowed grant stops the requests that wait', async () => {
    const { app, agent, runAction } = await startReading();
    app.workspace.policies.set(SEARCH, { ...app.workspace.policies.getSetting(SEARCH), always_ask: true });
    const waiting = [
      await runAction(SEARCH, {}),
      await runAction(READ, { message_id: '<code@m.example>' }),
      await runAction(SEND, { forward: '<renewal@m.example>', to: 'a@b.example', body: '' }),
    ];
    const read_mail = [{ account: SAM, mailboxes: ['Clients'] }];
    app.workspace.agents.setGrants(agent.agent.id, { ...agent.agent.grants, read_mail });
    for (const { execution } of waiting)
      expect(() => app.clickApprove(execution.execution_id)).toThrow(
        expect.objectContaining({ code: 'not_granted' }),
      );
  });

  test('a sign-in code asks each time, in a mission too, and reaches the agent in no other way', async () => {
    const { app, agent, search, runAction } = await startReading();
    const disclosed = [await search({ from: '*@bank.example' })];
    expect(disclosed[0].messages.map(({ needs_approval }) => needs_approval)).toEqual([true, true]);
    for (const input of [
      { query: CODE },
      { query: '482' },
      { query: '482', from: '@bank.example' },
      { from: '482' },
    ])
      expect(await search(input)).toMatchObject({ messages: [], has_more: false });
    const message_id = '<code@m.example>';
    for (const input of [{ in_reply_to: message_id }, { forward: message_id, to: 'a@b.example' }])
      await expect(runAction(DRAFT, { ...input, body: 'A' })).rejects.toMatchObject({ code: 'sign_in_mail' });

    const { mission } = await agent.requestOk('POST', '/v1/missions', {
      title: 'Read',
      expires_at: formatIsoTimestamp(app.now() + HOUR_MS),
      capabilities: [{ capability: READ, approval: 'standing', bounds: {} }],
    });
    const { mission_id } = mission;
    const { missions } = app.workspace;
    missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
    expect((await runAction(READ, { message_id: '<old@m.example>' }, { mission_id })).execution.status).toBe(
      'completed',
    );
    const digests = new Set();
    for (const extra of [{}, {}, { mission_id }]) {
      const { execution } = await runAction(READ, { message_id }, extra);
      expect(execution.status).toBe('awaiting_approval');
      digests.add(execution.input.content);
      const answer = await app.approveAndWait(execution.execution_id);
      expect(answer.execution.result_preview.text).toContain(CODE);
      disclosed.push(execution, answer.receipt);
    }
    expect(digests.size).toBe(3);
    disclosed.push(
      await runAction(SEND, { in_reply_to: message_id, to: 'a@b.example', subject: 'A', body: 'A' }),
    );
    expect(JSON.stringify(disclosed)).not.toMatch(new RegExp(`\\b${CODE}\\b`));
  });

  test('a code in an unknown wording asks, is masked in searches, and can still be answered', async () => {
    await dovecot.deliverMessages('unworded', [
      createMail(
        'bare',
        `"${CODE}" <kim@shop.example>`,
        `${CODE} for order 7741`,
        `Almost there: ${CODE}\nParcel 1Z999AA101.`,
      ),
    ]);
    const { search, searchIds, runAction } = await startReading({}, 'unworded');
    const found = await search({ query: 'almost 7741' });
    expect(found.messages).toMatchObject([{ subject: '… for order 7741', needs_approval: true }]);
    expect(await searchIds({ query: '1z999aa101' })).toEqual(['bare']);
    for (const input of [{ query: '482' }, { query: CODE }, { from: '482' }])
      expect(await searchIds(input)).toEqual([]);
    const read = await runAction(READ, { message_id: '<bare@m.example>' });
    expect(read.execution.status).toBe('awaiting_approval');
    const reply = await runAction(SEND, { in_reply_to: '<bare@m.example>', body: 'A' });
    expect(reply.execution.status).toBe('awaiting_approval');
    expect(JSON.stringify([found, read, reply])).not.toMatch(new RegExp(`\\b${CODE}\\b`));
  });

  test('a search finds non-ASCII text in HTML entities, and refuses the operators of mail clients', async () => {
    await dovecot.deliverMessages('entities', [
      createMail('menu', 'kim@shop.example', 'Menu', '<p>Gr&uuml;&szlig;e', { 'Content-Type': 'text/html' }),
      createMail('other', 'kim@shop.example', 'Menu', 'None.'),
    ]);
    const { searchIds } = await startReading({}, 'entities');
    expect(await searchIds({ query: 'menu Grüße' })).toEqual(['menu']);
    await expect(searchIds({ query: 'menu from:kim' })).rejects.toMatchObject({ code: 'invalid_input' });
    expect(await searchIds({ query: '"from:kim"' })).toEqual([]);
  });

  test('a delegate reads only what its delegator may, also when that changes while it waits', async () => {
    const { app, agent: lead } = await startReading({ senders: ['*@client.example', '*@bank.example'] });
    const delegate = app.pairAgent('Delegate', { read_mail: [{ account: '*', mailboxes: ['INBOX'] }] });
    const terms = {
      title: 'Read',
      expires_at: formatIsoTimestamp(app.now() + HOUR_MS),
      capabilities: [
        ...[SEARCH, READ].map((capability) => ({ capability, approval: 'standing', bounds: {} })),
        { capability: DRAFT, approval: 'standing', bounds: { recipients: ['a@b.example'] } },
      ],
    };
    const parent_id = (await lead.requestOk('POST', '/v1/missions', terms)).mission.mission_id;
    const { missions, agents, gate } = app.workspace;
    missions.authoriseMission(parent_id, missions.getDetail(parent_id).review.review_digest);
    const child = { ...terms, parent_id, agent_id: delegate.agent.id };
    const { mission_id } = (await lead.requestOk('POST', '/v1/missions', child)).mission;
    const propose = (capability, input) => delegate.proposeAction(capability, input, { mission_id });

    const search = await propose(SEARCH, { query: 'seats' });
    await gate.waitUntilIdle();
    const { messages } = (await delegate.waitForAction(search.execution.execution_id, 0)).execution
      .result_preview;
    expect(messages.map(({ message_id }) => message_id)).toEqual(['<renewal@m.example>', '<old@m.example>']);
    for (const [capability, input] of [
      [READ, { message_id: '<name@m.example>' }],
      [DRAFT, { forward: '<name@m.example>', to: 'a@b.example', body: 'A' }],
    ])
      await expect(propose(capability, input)).rejects.toMatchObject({ code: 'message_not_found' });

    const waiting = await propose(READ, { message_id: '<code@m.example>' });
    agents.setGrants(lead.agent.id, {
      ...lead.agent.grants,
      read_mail: [{ account: SAM, mailboxes: ['Clients'] }],
    });
    expect(() => app.clickApprove(waiting.execution.execution_id)).toThrow(
      expect.objectContaining({ code: 'not_granted' }),
    );
  });

  test('a reply to all follows Reply-To, continues the thread and quotes outside the payload', async () => {
    const { sendMail } = await startReading();
    const { answer, mail } = await sendMail({
      in_reply_to: '<renewal@m.example>',
      reply_all: true,
      html: '<p>Thank you.',
    });
    expect(answer.execution.input).toMatchObject({
      from: 'sales@practice.example',
      to: ['desk@client.example'],
      cc: ['jo@client.example', 'kim@client.example'],
      attachments: [],
    });
    expect(answer.warnings.map(({ code }) => code)).toEqual(['reply_to_differs']);
    expect(JSON.stringify(answer)).not.toContain('Forty');
    expect(mail).toMatchObject({
      subject: 'Re: Verlängerung',
      inReplyTo: '<renewal@m.example>',
      references: ['<first@m.example>', '<renewal@m.example>'],
      text: expect.stringMatching(/^Thank you\.\n\nOn .* wrote:\n> Forty seats,\n> please <soon>\.\n$/),
      html: expect.stringContaining('please &#60;soon&#62;'),
    });
  });

  test('a forward carries the original and its attachments, also after an edit', async () => {
    const { app, servers, runAction } = await startReading();
    const { gate } = app.workspace;
    const { execution } = await runAction(SEND, {
      forward: '<renewal@m.example>',
      to: 'lee@other.example',
      body: 'See.',
    });
    const input = { ...gate.getInput(execution.execution_id), body: 'Please see.' };
    const { id } = await gate.editAction(execution.execution_id, JSON.parse(JSON.stringify(input)));
    expect(gate.getDetail(id).payload.attachments).toMatchObject([{ from_original: true }]);
    await app.approveAndWait(id);
    const mail = await simpleParser(servers.accepted[0].source);
    expect([mail.subject, mail.inReplyTo]).toEqual(['Fwd: Verlängerung', undefined]);
    expect(mail.text).toMatch(/^Please see\.\n\n-+ Forwarded message -+\nFrom: Dana.*Forty seats/s);
    expect(mail.attachments).toHaveLength(1);
    expect(mail.attachments[0].content.equals(Buffer.alloc(300_000, 'ab\xff', 'latin1'))).toBe(true);
  });

  test('with two accounts, a read and a reply use the one that received the message', async () => {
    const { app, settings } = await startReading();
    await app.workspace.providers.mail.connect({ ...settings, address: HOME, aliases: [], username: 'home' });
    const getAccount = async (capability, input) =>
      (await app.proposeAction(capability, input)).execution.input.account;
    for (const [id, account] of [
      ['<party@m.example>', HOME],
      ['<filed@m.example>', SAM],
    ]) {
      expect(await getAccount(READ, { message_id: id })).toBe(account);
      expect(await getAccount(SEND, { in_reply_to: id, body: 'Yes.' })).toBe(account);
      expect(await getAccount(SEND, { in_reply_to: id, to: 'a@b.example', subject: 'A', body: 'A' })).toBe(
        account,
      );
    }
    await expect(app.proposeAction(SEARCH, {})).rejects.toMatchObject({ code: 'account_required' });
    const agent = app.pairAgent('Home', { read_mail: [{ account: HOME }] });
    expect((await agent.proposeAction(SEARCH, {})).execution.input.account).toBe(HOME);
  });
});
