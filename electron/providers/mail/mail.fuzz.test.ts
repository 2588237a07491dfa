import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { emailType } from '../../../shared/policy/constraints/email.ts';
import { checkProperty, joinFragments, mutateText, tryParse } from '../../../shared/testing/fuzz.ts';
import { inspectHtml } from './html/inspect.ts';
import { parseIncomingMail } from './incoming.ts';
import { parseMailboxes } from './mailboxes.ts';
import { parseReceivedMessage } from './reading/message.ts';
import { hasPossibleSecret, maskPossibleSecrets } from './reading/possible-secrets.ts';
import { containsEveryTerm, parseQueryTerms } from './reading/search-text.ts';
import { isSignInMail } from './reading/sign-in-mail.ts';
import { SIGN_IN_EXAMPLES } from './reading/testing/sign-in-examples.ts';

const mailboxList = fc.array(
  fc.record(
    {
      name: joinFragments([...Array.from('Aé,;:@<>()."\\'), 'a b'], 4),
      address: fc.constantFrom('dana@client.example', "o'b+x@client.example", 'é@xn--bcher-kva.example'),
    },
    { noNullPrototype: true },
  ),
  { minLength: 1, maxLength: 3 },
);
const formatMailboxes = (mailboxes) =>
  mailboxes.map(({ name, address }) => `${JSON.stringify(name)} <${address}>`).join(', ');

test('an address list reads back with its addresses, whatever the names hold', () =>
  checkProperty(200, mailboxList, (mailboxes) => {
    const listAddresses = (list) => list.map(({ address }) => address);
    expect(listAddresses(parseMailboxes(formatMailboxes(mailboxes), 'to'))).toEqual(listAddresses(mailboxes));
  }));

test('a mutated address list is refused, or gives addresses that are stable and safe in an SMTP command', () => {
  const samples = fc.oneof(
    mailboxList.map(formatMailboxes),
    fc.constantFrom('a@client.example, "b c"@other.example', 'Team: a@[192.0.2.1];'),
  );
  return checkProperty(
    500,
    mutateText(samples, [...Array.from('@<>();'), '@client.example']),
    async (text) => {
      for (const { address } of (await tryParse(() => parseMailboxes(text, 'to'))) ?? []) {
        expect(address).not.toMatch(/[\p{Cc}<>]/u);
        expect(parseMailboxes([{ address }], 'to')).toEqual([{ address, name: '' }]);
        expect(emailType.matchesValue(['*@client.example'], address)).toBe(
          address.split('@').at(-1) === 'client.example',
        );
      }
    },
  );
});

test('a search query gives its words and phrases, which match the text that they came from', () => {
  const word = joinFragments([...Array.from('aZé-*(\\:İßΣ'), '\u0301', 'ﬁ', '注'], 4);
  const terms = fc.array(fc.array(word, { minLength: 1, maxLength: 3 }), { maxLength: 4 });
  return checkProperty(
    300,
    fc.tuple(terms, fc.constantFrom(' ', '\r\n', '\t ', '\u00a0')),
    ([phrases, space]) => {
      const query = phrases
        .map((words) => (words.length > 1 ? `"${words.join(space)}"` : words[0]))
        .join(space);
      const parsed = parseQueryTerms(query);
      expect(parsed.toSorted()).toEqual(phrases.map((words) => words.join(' ')).toSorted());
      expect(containsEveryTerm([phrases.flat().join(space)], parsed)).toBe(true);
    },
  );
});

test('invisible characters, full-width digits and CRLF do not hide sign-in mail or its code', () => {
  const invisible = fc.constantFrom('\u200b', '\u00ad', '\u2060', '\ufeff', '\u034f');
  const inputs = fc.tuple(
    fc.constantFrom(...SIGN_IN_EXAMPLES),
    fc.integer({ min: 1, max: 9 }),
    invisible,
    fc.boolean(),
  );
  return checkProperty(200, inputs, ([example, interval, character, isFullWidth]) => {
    const disguised = example.map((text) =>
      Array.from(text, (letter, index) => (index % interval === 0 ? character : '') + letter)
        .join('')
        .replaceAll(/\d/g, (digit) => (isFullWidth ? String.fromCodePoint(0xff10 + Number(digit)) : digit))
        .replaceAll('\n', '\r\n'),
    );
    expect(isSignInMail(...disguised)).toBe(isSignInMail(...example));
    expect(hasPossibleSecret(...disguised)).toBe(hasPossibleSecret(...example));
    expect(maskPossibleSecrets(disguised[0])).toBe(maskPossibleSecrets(example[0]));
  });
});

const BOUNCE = `From: MAILER-DAEMON@mail.example
To: "Sam" <sam@practice.example>
Subject: =?utf-8?Q?Undelivered?=
Date: Mon, 4 Jan 2027 09:00:00 +0000
Message-ID: <bounce@mail.example>
In-Reply-To: <sent@practice.example>
Content-Type: multipart/report; boundary=b

--b
Content-Type: text/html; charset=utf-8

<p>User unknown: <a href="mailto:dana@client.example">Dana</a>
--b
Content-Type: message/delivery-status

Final-Recipient: rfc822; dana@client.example
Action: failed
Status: 5.1.1
--b
Content-Type: text/calendar; method=REPLY

BEGIN:VCALENDAR
METHOD:REPLY
BEGIN:VEVENT
UID:1
ATTENDEE;PARTSTAT=ACCEPTED:mailto:dana@client.example
END:VEVENT
END:VCALENDAR
--b--
`;

test('a mutated message is read or refused, and its ids stay well-formed', async () => {
  const parseMessage = (text) => parseIncomingMail(Buffer.from(text), new Date(0));
  expect((await parseMessage(BOUNCE)).report.failure.recipients).toEqual([
    { address: 'dana@client.example', status: '5.1.1' },
  ]);
  const fragments = [
    '\n\n',
    '\n--b\n',
    '\nFrom: a:;',
    '\nTo: <>',
    '\nReferences: <',
    '\nContent-Transfer-Encoding: base64',
  ];
  await checkProperty(60, mutateText(fc.constant(BOUNCE), fragments), async (text) => {
    const incoming = await tryParse(() => parseMessage(text));
    const received = await tryParse(() => parseReceivedMessage(Buffer.from(text)));
    const ids = [incoming?.message_id, incoming?.report?.message_ids, received?.id, received?.references];
    for (const id of ids.flat().filter(Boolean)) expect(id).toMatch(/^<[^\s<>]+@[^\s<>]+>$/);
  });
});

test('mutated HTML and CSS are inspected or refused with a code', () => {
  const sample = `<base href="https://a.example"><style>@media (min-width:1px){p>b,.a:not(#b)[c=d]{display:none!important}}
    :root{--x:#fff}i{color:var(--x,rgb(0 0 0/50%));font:calc(1em*.1)/0 a;background:url(b)}</style>
    <p class=a style="opacity:.1;margin:-9em"><b>One</b><i>Two</i><a href="/x">b.example</a><img src=cid:a width=1>`;
  const fragments = [
    ...Array.from('<>();!%'),
    '<!--',
    '<svg>',
    '<table>',
    'var(--x)',
    '&#0;',
    '1e999',
    'constructor',
  ];
  return checkProperty(100, mutateText(fc.constant(sample), fragments), async (html) => {
    const inspection = await tryParse(() =>
      inspectHtml(`<div><a href="https://first.example/">First</a></div>${html}`),
    );
    if (inspection) expect(JSON.stringify(inspection.links)).toContain('first.example');
  });
});
