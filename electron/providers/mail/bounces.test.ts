import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listReferenceFiles, referenceMissing, getReferencePath } from '../../../shared/testing/reference.ts';
import { attributeMessage } from './attribution.ts';
import { parseIncomingMail } from './incoming.ts';
import { createMessage } from './testing/messages.ts';

const SENT_ID = '<sent@practice.example>';
const [DANA, JO] = ['dana@client.example', 'jo@client.example'];
const DAEMON = { From: 'MAILER-DAEMON@relay.example', Subject: 'Notice' };
const QUOTED_HEADERS = `\n\nReceived: by relay.example\nMessage-ID: ${SENT_ID}\nTo: ${DANA}, ${JO}\n\n`;

async function attributeSource(source, to = [DANA, JO], message_ids = [SENT_ID]) {
  const incoming = await parseIncomingMail(Buffer.from(source), new Date());
  const payload = { to, cc: [], bcc: [], attachments: [] };
  return attributeMessage(incoming, { payload, message_ids, at: new Date().toISOString() }, []);
}

test.each([
  ['X-Failed-Recipients', { ...DAEMON, 'X-Failed-Recipients': JO }, `Nicht möglich.${QUOTED_HEADERS}`, [JO]],
  [
    'prose',
    DAEMON,
    `I was unable to deliver your message to <${JO}>.${QUOTED_HEADERS}Our parcel is delayed.`,
    [JO],
  ],
  [
    'prose that repeats the To line',
    DAEMON,
    `To: ${DANA}, ${JO}\ndid not reach the following:\n${JO}${QUOTED_HEADERS}`,
    [JO],
  ],
  [
    'HTML',
    { ...DAEMON, 'Content-Type': 'text/html' },
    `<p>${JO}: user unknown<p>Message-ID: &lt;sent@practice.example&gt;`,
    [JO],
  ],
  ['In-Reply-To alone', { ...DAEMON, 'In-Reply-To': SENT_ID }, `Delivery to ${JO} failed.`, [JO]],
  [
    'folded fields',
    DAEMON,
    `Original-Recipient: rfc822;\nFinal-Recipient: rfc822;\n ${JO}\nAction: failed${QUOTED_HEADERS}`,
    [JO],
  ],
  ['no address', DAEMON, `Your mail could not be delivered.${QUOTED_HEADERS}`, []],
])(
  'a failure report with %s is a bounce for the address that failed',
  async (_name, headers, body, expected) => {
    const { signal, evidence } = await attributeSource(createMessage(headers, body));
    expect([signal, evidence.failed.map(({ address }) => address)]).toEqual(['bounced', expected]);
  },
);

test.each([
  [
    'a delay in prose',
    DAEMON,
    `It could not be delivered yet. It will be retried for 2 days.${QUOTED_HEADERS}`,
  ],
  ['a notice of success', DAEMON, `Your message was successfully delivered.${QUOTED_HEADERS}User unknown`],
  [
    'a bounce of a later message in the thread',
    DAEMON,
    `User unknown\n\nMessage-ID: <later@a.example>\nReferences: ${SENT_ID}`,
  ],
  [
    'a bounce of a message that forwards ours',
    DAEMON,
    `User unknown\n\nMessage-ID: <later@a.example>${QUOTED_HEADERS}`,
  ],
  [
    "a person's forward of a bounce",
    { From: DANA, Subject: 'Fwd: Undeliverable' },
    `Action: failed${QUOTED_HEADERS}`,
  ],
  [
    'an auto-reply that quotes ours',
    { From: DANA, 'Return-Path': '<>', Subject: 'Out of office' },
    `It was not delivered to me.${QUOTED_HEADERS}`,
  ],
  [
    'a ticket notice',
    { From: 'no-reply@client.example', 'In-Reply-To': SENT_ID },
    'We got your note: the parcel was not delivered.',
  ],
  [
    'an auto-reply with a null sender',
    { From: DANA, 'Return-Path': '<>', 'In-Reply-To': SENT_ID },
    'I am away. For problems with a delivery call\n555 0100.',
  ],
])('%s is no bounce', async (_name, headers, body) => {
  expect(await attributeSource(createMessage(headers, body))).toBeNull();
});

test.each([
  [{ 'X-Apple-Action': 'VACATION' }, undefined],
  [{ 'X-MS-Exchange-Inbox-Rules-Loop': DANA }, undefined],
  [{ Subject: 'Automatic reply: Quote 118' }, undefined],
  [{ Subject: '=?utf-8?Q?R=C3=A9ponse_automatique?= : Quote 118' }, undefined],
  [{ 'X-Apple-Action': 'MOVE_TO_FOLDER/INBOX' }, 'responded'],
  [{ Subject: 'Re: Out of office' }, 'responded'],
])("a recipient's reply with %j has the signal %s", async (headers, expected) => {
  expect(
    (await attributeSource(createMessage({ From: DANA, 'In-Reply-To': SENT_ID, ...headers })))?.signal,
  ).toBe(expected);
});

/** Each file is read as if its sender had been a recipient, and every Message-ID in its body were ours. */
async function attributeCorpus() {
  const results = [];
  for (const file of listReferenceFiles('bounces').filter((name) => name.endsWith('.eml'))) {
    const text = readFileSync(getReferencePath(file), 'latin1');
    const [, head, body] = /^(.*?\n)(\r?\n.*)/s.exec(text);
    const quotedIds = Array.from(body.matchAll(/^\W*message-id:\s*(<[^<>\s]+@[^<>\s]+>)/gim), ([, id]) => id);
    const source = Buffer.from(`${head}References: ${SENT_ID}\n${body}`, 'latin1');
    const { from } = await parseIncomingMail(source, new Date());
    const found = await attributeSource(source, [from || DANA], [SENT_ID, ...quotedIds]);
    const isDelay =
      /^subject:.*(delay|warning)|^action: delayed/im.test(text) && !/^action: failed/im.test(text);
    const isFailure = !isDelay && !/\/(arf|rfc3834)-/.test(file);
    results.push({ file, isFailure, quotesId: quotedIds.length > 0, ...found });
  }
  return results;
}

test.skipIf(referenceMissing)(
  'real automatic mail is never a response, only failures bounce, and 85% of those that quote our id do',
  async () => {
    const results = await attributeCorpus();
    const listFiles = (predicate) => results.filter(predicate).map(({ file }) => file);
    expect(listFiles(({ signal }) => signal && signal !== 'bounced')).toEqual([]);
    expect(listFiles(({ signal, isFailure }) => signal && !isFailure)).toEqual([]);
    expect(listFiles(({ evidence }) => evidence?.failed.some(({ address }) => !/.@./.test(address)))).toEqual(
      [],
    );
    const failureCount = listFiles(({ isFailure, quotesId }) => isFailure && quotesId).length;
    const missed = listFiles(({ isFailure, quotesId, signal }) => isFailure && quotesId && !signal);
    expect(failureCount).toBeGreaterThan(200);
    expect(missed.length / failureCount, missed.join()).toBeLessThanOrEqual(0.15);
  },
);
