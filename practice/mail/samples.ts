import type { Proposal } from '../../shared/actions/proposal.ts';
import { DAY_MS } from '../../shared/time.ts';

export const PRACTICE_ADDRESS = 'sam@practice.example';

/** Recent, so that the age limit that a new grant starts with covers the samples. */
function formatDateHeader(ageDays: number): string {
  return `Date: ${new Date(Date.now() - ageDays * DAY_MS).toUTCString()}`;
}

/** What the practice mailbox starts with, so that there is mail to find, answer and forward, and a sign-in code. */
export const sampleInbox: readonly string[] = [
  [
    'From: Dana Whitfield <dana@client.example>',
    `To: Sam Rivera <${PRACTICE_ADDRESS}>`,
    'Subject: Renewal for next year',
    formatDateHeader(3),
    'Message-ID: <m2@client.example>',
    'References: <m1@client.example>',
    'Content-Type: text/plain; charset=utf-8',
    '',
    'Hello Sam,',
    '',
    'We would like to renew, with 40 seats instead of 25. Could you send a quote this week?',
    'Please copy our accounts team.',
    '',
    'Dana',
    '',
  ].join('\r\n'),
  [
    'From: Jo Okafor <jo@supplier.example>',
    `To: Sam Rivera <${PRACTICE_ADDRESS}>`,
    'Cc: Accounts <accounts@supplier.example>',
    'Subject: Invoice for September',
    formatDateHeader(2),
    'Message-ID: <invoice-9@supplier.example>',
    'Content-Type: multipart/mixed; boundary=part',
    '',
    '--part',
    'Content-Type: text/plain; charset=utf-8',
    '',
    'Hello Sam,',
    '',
    'The invoice for September is attached. Could you pass it to whoever pays it?',
    '',
    'Jo',
    '--part',
    'Content-Type: text/csv',
    'Content-Disposition: attachment; filename=invoice-september.csv',
    '',
    'item,total',
    'Hosting,310.00',
    '--part--',
    '',
  ].join('\r\n'),
  [
    'From: Practice Bank <no-reply@bank.example>',
    `To: ${PRACTICE_ADDRESS}`,
    'Subject: 482913 is your sign-in code',
    formatDateHeader(1),
    'Message-ID: <sign-in@bank.example>',
    'Content-Type: text/plain; charset=utf-8',
    '',
    'Enter 482913 to sign in. The code expires in 10 minutes. Do not share it.',
    '',
  ].join('\r\n'),
];

const quote = 'item,quantity,unit_price,total\r\nSeat (12 months),40,105.00,4200.00\r\n';

export const mailSamples: readonly Proposal[] = [
  {
    capability: 'email.send.external',
    idempotency_key: 'sample-quote',
    reason: 'Dana asked for a renewal quote. The price comes from the current price list.',
    input: {
      to: ['Dana Whitfield <dana@client.example>'],
      cc: ['accounts@client.example'],
      subject: 'Re: Renewal for next year',
      in_reply_to: '<m2@client.example>',
      body: 'Hello Dana,\n\nThank you for renewing. Forty seats for twelve months come to 4,200, and the quote is attached. It holds for thirty days.\n\nIf it looks right, reply to this message and I will send the order form.\n\nBest wishes,\nSam\n',
      attachments: [{ filename: 'quote-118.csv', content_base64: Buffer.from(quote).toString('base64') }],
    },
  },
  {
    capability: 'gmail.draft.create',
    idempotency_key: 'sample-draft',
    reason: 'The release notes are ready. This draft announces them, for you to finish and send.',
    input: {
      to: ['team@practice.example'],
      subject: 'Version 2.4 is ready',
      body: 'Hello all,\n\nVersion 2.4 is ready. It brings faster exports and a new audit view.\n\nRelease notes: https://practice.example/releases/2.4\n\nSam\n',
      html: '<p>Hello all,</p><p>Version <b>2.4</b> is ready. It brings faster exports and a new audit view.</p><p><a href="https://practice.example/releases/2.4">Release notes</a></p><p>Sam</p>',
    },
  },
];
