import { randomUUID } from 'node:crypto';
import { simpleParser } from 'mailparser';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, beforeEach } from 'vitest';
import { DAY_MS } from '../../../shared/time.ts';
import { DRAFT, startMailHarness } from './testing/harness.ts';
import { DOVECOT_SKIP_REASON, startDovecot } from './testing/dovecot.ts';
import {
  createCalendar,
  createCalendarReply,
  createDeliveryReport,
  createMessage,
} from './testing/messages.ts';

const DANA = 'dana@client.example';
const PASSWORD = randomUUID();

let dovecot: Awaited<ReturnType<typeof startDovecot>>;
beforeAll(async () => {
  if (!DOVECOT_SKIP_REASON) dovecot = await startDovecot(PASSWORD);
});
beforeEach(({ skip }) => skip(DOVECOT_SKIP_REASON !== false, DOVECOT_SKIP_REASON || undefined));
afterAll(() => dovecot?.close());

/** A workspace that sends through a loopback SMTP server, with an empty mailbox on Dovecot. */
async function startDovecotHarness(change = {}) {
  const username = randomUUID();
  const connected = await startMailHarness({ username, imap: dovecot.server, ...change }, PASSWORD);
  const { app } = connected;
  return {
    ...connected,
    deliverMessages: (messages, folder?, received?) =>
      dovecot.deliverMessages(username, messages, folder, received),
    lockFolder: (folder: string) => onTestFinished(dovecot.lockFolder(username, folder)),
    fetchMessages: (folder: string) => dovecot.fetchMessages(username, folder),
    async pollOutcomes(id: string) {
      await app.workspace.gate.outcomes.pollProviders();
      return app.workspace.gate
        .getDetail(id)
        .outcomes.map(({ signal, evidence }) => [signal, evidence.summary]);
    },
  };
}

test('a draft goes into the folder marked for drafts, flagged, with its Bcc, and nothing is sent', async () => {
  const { sendEmail, fetchMessages, servers } = await startDovecotHarness();
  const { result, payload } = await sendEmail(
    { bcc: 'audit@firm.example', body: 'Grüße', html: '<b>Grüße</b>' },
    DRAFT,
  );
  expect(result).toMatchObject({ folder: 'Entwürfe', uid: 1, uid_validity: expect.stringMatching(/^\d+$/) });
  const [draft, ...others] = await fetchMessages('Entwürfe');
  expect(draft.flags).toContain('\\Draft');
  expect(await simpleParser(draft.source)).toMatchObject({
    text: 'Grüße',
    html: '<b>Grüße</b>',
    messageId: payload.message_id,
    bcc: { text: 'audit@firm.example' },
  });
  expect([...others, ...servers.accepted]).toEqual([]);
});

test('a reply continues its thread and shows its parent, and an unknown parent is reported', async () => {
  const { app, sendEmail, proposeEmail, deliverMessages, fetchMessages, servers } =
    await startDovecotHarness();
  await deliverMessages([
    createMessage({ From: 'eve@other.example', 'Message-ID': '<M2@client.example>' }, 'Another message.'),
  ]);
  await deliverMessages(
    [
      createMessage(
        {
          From: `Dana <${DANA}>`,
          'Message-ID': '<m2@client.example>',
          References: '<m1@client.example>',
          'Content-Type': 'text/html',
        },
        '<p>Private <b>words</b>.',
      ),
    ],
    'Clients',
  );
  const reply = await sendEmail({ in_reply_to: 'm2@client.example' });
  expect(await simpleParser(servers.accepted[0].source)).toMatchObject({
    inReplyTo: '<m2@client.example>',
    references: ['<m1@client.example>', '<m2@client.example>'],
  });
  const parent = JSON.parse(Buffer.from(app.workspace.actions.readBlob(reply.payload.parent)).toString());
  expect(parent).toMatchObject({ from: `Dana <${DANA}>`, text: 'Private words.' });
  expect(JSON.stringify([await app.getChain(reply.id), await app.waitForAction(reply.id)])).not.toContain(
    'Private words',
  );
  expect((await fetchMessages('Clients'))[0].flags).not.toContain('\\Seen');

  const orphan = await proposeEmail({ body: 'Other words.', in_reply_to: '<m9@client.example>' });
  expect(orphan.flags).toMatchObject([
    { code: 'unknown_parent', message: expect.stringContaining('not in the mailbox') },
  ]);
});

describe('outcomes', () => {
  test('a reply is recorded once, wherever it is filed, for its own message, and without its text', async () => {
    const { app, sendEmail, deliverMessages, pollOutcomes } = await startDovecotHarness();
    const [sent, other] = [await sendEmail(), await sendEmail({ body: 'Same subject, other words.' })];
    expect(await pollOutcomes(sent.id)).toEqual([]);
    const reply = createMessage({
      From: 'Dana <Dana@Client.example>',
      'In-Reply-To': sent.payload.message_id,
      'Auto-Submitted': 'no',
    });
    await deliverMessages([reply], 'Clients');
    expect(await pollOutcomes(sent.id)).toEqual([['responded', `${DANA} replied.`]]);
    await deliverMessages([reply]);
    expect(await pollOutcomes(sent.id)).toHaveLength(1);
    expect(await pollOutcomes(other.id)).toEqual([]);
    const after = app.workspace.gate.getDetail(sent.id);
    expect(after.authority.receipt).toEqual(sent.authority.receipt);
    expect(JSON.stringify(after.outcomes)).not.toContain('Private words');
  });

  test('auto-replies and loose matches are no response, so the window closes with no_response', async () => {
    const { app, sendEmail, deliverMessages, pollOutcomes } = await startDovecotHarness();
    const { id, payload } = await sendEmail();
    const threaded = { From: DANA, 'In-Reply-To': payload.message_id };
    await deliverMessages([
      createMessage({ ...threaded, 'Auto-Submitted': 'auto-replied (vacation)' }),
      createMessage({ ...threaded, Precedence: 'auto_reply' }),
      createMessage({ ...threaded, 'X-Autoreply': 'yes' }),
      createMessage({
        ...threaded,
        'Content-Type': 'multipart/report; report-type=disposition-notification; boundary=x',
      }),
      createMessage({ ...threaded, From: 'sales@practice.example' }),
      createMessage({ From: DANA }, `Same subject, and it quotes ${payload.message_id}.`),
      createMessage({ From: 'eve@other.example', References: payload.message_id }),
      createMessage({ 'Content-Type': 'text/calendar' }, 'BEGIN:VCALENDAR\nbroken'),
      createDeliveryReport(payload.message_id, { [DANA]: 'delayed' }),
      createDeliveryReport('<another@practice.example>', { [DANA]: 'failed' }),
    ]);
    expect(await pollOutcomes(id)).toEqual([]);
    app.advanceClock(8 * DAY_MS);
    expect(await pollOutcomes(id)).toEqual([['no_response', expect.any(String)]]);
  });

  test("a person's reply counts although it suppresses auto-replies, and a stranger's is marked", async () => {
    const { sendEmail, deliverMessages, pollOutcomes } = await startDovecotHarness();
    const { id, payload } = await sendEmail();
    await deliverMessages([
      createMessage({
        From: DANA,
        References: `${payload.message_id}\n <later@client.example>`,
        'X-Auto-Response-Suppress': 'All',
      }),
      createMessage({ From: 'jo@client.example', 'In-Reply-To': payload.message_id }),
    ]);
    expect(await pollOutcomes(id)).toEqual([
      ['responded', `${DANA} replied.`],
      ['unknown', 'jo@client.example, who was not a recipient, replied.'],
    ]);
  });

  test.each(['message/rfc822', 'text/rfc822-headers'])(
    'a bounce that encloses %s names who failed',
    async (type) => {
      const { sendEmail, deliverMessages, pollOutcomes } = await startDovecotHarness();
      const { id, payload } = await sendEmail({ cc: 'gone@client.example' });
      await deliverMessages([
        createDeliveryReport(
          payload.message_id,
          { [DANA]: 'delayed', 'gone@client.example': 'failed' },
          type,
        ),
      ]);
      expect(await pollOutcomes(id)).toEqual([
        ['bounced', 'The message bounced for gone@client.example (5.1.1).'],
      ]);
    },
  );

  test('a calendar answer counts only from an invited recipient, for that version of that event', async () => {
    const { sendEmail, deliverMessages, pollOutcomes, servers } = await startDovecotHarness();
    const event = ['UID:review-7', 'SEQUENCE:1'];
    const content_base64 = Buffer.from(`\ufeff${createCalendar('REQUEST', ...event)}`).toString('base64');
    const { id } = await sendEmail({
      cc: 'jo@client.example',
      attachments: [{ filename: 'invite.ics', content_base64 }],
    });
    expect(servers.accepted[0].source.toString()).toMatch(/text\/calendar;[^]{0,40}method=REQUEST/);

    await deliverMessages(
      [createCalendarReply(DANA, 'ACCEPTED', ...event)],
      'INBOX',
      new Date(Date.now() - 3_600_000),
    );
    await deliverMessages([
      createCalendarReply(DANA, 'ACCEPTED', 'UID:review-7', 'SEQUENCE:0'),
      createCalendarReply(DANA, 'ACCEPTED', 'UID:review-8', 'SEQUENCE:1'),
      createCalendarReply(DANA, 'ACCEPTED', ...event, 'RECURRENCE-ID:20270118T100000Z'),
      createCalendarReply('eve@other.example', 'ACCEPTED', ...event),
    ]);
    expect(await pollOutcomes(id)).toEqual([]);
    await deliverMessages([
      createCalendarReply(DANA, 'ACCEPTED', ...event),
      createCalendarReply('jo@client.example', 'DECLINED', ...event),
    ]);
    expect(await pollOutcomes(id)).toEqual([
      ['next_step_scheduled', `${DANA} accepted the invitation.`],
      ['responded', 'jo@client.example declined the invitation.'],
    ]);
  });

  test('a folder that will not open hides neither a reply nor a parent, and is not recorded as no_response', async () => {
    const { app, sendEmail, proposeEmail, deliverMessages, lockFolder, pollOutcomes } =
      await startDovecotHarness();
    const [answered, silent] = [await sendEmail(), await sendEmail({ subject: 'Another' })];
    await deliverMessages([createMessage({ From: 'li@other.example' })], 'Clients');
    await deliverMessages([createMessage({ From: DANA, 'In-Reply-To': answered.payload.message_id })]);
    lockFolder('Clients');
    expect(await pollOutcomes(answered.id)).toMatchObject([['responded', expect.any(String)]]);
    expect(await pollOutcomes(silent.id)).toEqual([]);
    const { flags } = await proposeEmail({ subject: 'Re', in_reply_to: '<nowhere@client.example>' });
    expect(flags.find(({ code }) => code === 'unknown_parent').message).toContain('not in the mailbox');

    app.advanceClock(8 * DAY_MS);
    expect(await pollOutcomes(silent.id)).toEqual([
      ['unknown', expect.stringContaining('would not open Clients')],
    ]);
    expect(await pollOutcomes(answered.id)).toHaveLength(1);
  });

  test("no_response is not recorded when the mailbox could not be read, or is another account's", async () => {
    const { app, sendEmail, pollOutcomes, servers, settings } = await startDovecotHarness();
    const { id } = await sendEmail();
    await app.workspace.providers.mail.connect({ ...settings, imap: servers.settings.imap });
    servers.faults.refuseLogin = true;
    app.advanceClock(8 * DAY_MS);
    expect(await pollOutcomes(id)).toEqual([]);

    servers.releaseReplies();
    await app.workspace.providers.mail.connect({
      ...settings,
      address: 'ada@other.example',
      replaces: settings.address,
    });
    expect(await pollOutcomes(id)).toEqual([['unknown', expect.stringContaining('no longer connected')]]);
  });
});

test('without an IMAP server the watch ends at once, and says why', async () => {
  const { sendEmail, pollOutcomes } = await startDovecotHarness({ imap: null });
  expect(await pollOutcomes((await sendEmail()).id)).toEqual([
    ['unknown', expect.stringContaining('no IMAP server')],
  ]);
});

describe('a send whose reply was lost', () => {
  async function sendWithLostReply(change = {}) {
    const started = await startDovecotHarness(change);
    Object.assign(started.servers.faults, { drop: 'after_body', refuseRecipients: ['gone@client.example'] });
    const { id, payload } = await started.sendEmail({ cc: 'gone@client.example' });
    const reconcileAction = async () =>
      (await started.app.workspace.gate.reconciler.reconcileAction(id)).settled;
    return { ...started, id, payload, reconcileAction };
  }

  test.each([
    [
      'an auto-reply',
      'INBOX',
      (id) => createMessage({ From: DANA, 'In-Reply-To': id, 'Auto-Submitted': 'auto-replied' }),
    ],
    ['a delivery report', 'INBOX', (id) => createDeliveryReport(id, { [DANA]: 'delayed' })],
    ["the server's own copy", 'Sent', (id) => createMessage({ 'Message-ID': id })],
  ])('is completed by %s, with a receipt that says how', async (_name, folder, proof) => {
    const { app, id, payload, reconcileAction, deliverMessages, servers } = await sendWithLostReply();
    expect(await reconcileAction()).toBe(false);
    await deliverMessages([proof(payload.message_id)], folder);
    expect(await reconcileAction()).toBe(true);
    expect((await app.getChain(id)).receipt.result).toMatchObject({
      confirmed_by: 'evidence',
      evidence: expect.stringContaining('Message-ID'),
      accepted: [DANA],
      refused: [{ address: 'gone@client.example' }],
    });
    expect(servers.accepted).toHaveLength(1);
  });

  test('gets its copy in Sent once it is known to have left', async () => {
    const { app, payload, reconcileAction, deliverMessages, fetchMessages } = await sendWithLostReply({
      save_sent: true,
    });
    await deliverMessages([createMessage({ From: DANA, 'In-Reply-To': payload.message_id })]);
    expect(await reconcileAction()).toBe(true);
    await app.workspace.providers.mail.close();
    const copies = await Promise.all((await fetchMessages('Sent')).map(({ source }) => simpleParser(source)));
    expect(copies).toMatchObject([{ messageId: payload.message_id }]);
  });

  test('stays unknown on a reply from a non-recipient, or on a copy in a Sent folder that the app fills', async () => {
    const { app, id, payload, reconcileAction, deliverMessages } = await sendWithLostReply({
      save_sent: true,
    });
    await deliverMessages([createMessage({ From: 'eve@other.example', 'In-Reply-To': payload.message_id })]);
    await deliverMessages([createMessage({ 'Message-ID': payload.message_id })], 'Sent');
    expect(await reconcileAction()).toBe(false);
    expect(app.workspace.gate.getDetail(id).status).toBe('outcome_unknown');
  });
});
