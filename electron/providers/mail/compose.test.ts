import { randomBytes } from 'node:crypto';
import * as fc from 'fast-check';
import { simpleParser } from 'mailparser';
import { expect, test } from 'vitest';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { startMailHarness } from './testing/harness.ts';

const edgeCaseText = [
  '\n',
  '\r\n',
  '\r',
  '\n.\n',
  '\n..',
  'From ',
  ' \n',
  '\t',
  '  ',
  '=',
  '=\n',
  '=20',
  '\0',
  '\ufeff',
  '--',
  '\u2028',
];
const scripts = ['سلام دنیا', 'שלום', '東京の天気', 'नमस्ते', 'Grüße', '👨‍👩‍👧', 'e\u0301'];
const piece = fc.oneof(
  fc.constantFrom(...edgeCaseText, ...scripts),
  fc.string({ unit: 'binary' }),
  fc.string(),
  fc
    .tuple(fc.constantFrom('x', 'é', ' ', '語', 'ab '), fc.integer({ min: 60, max: 1500 }))
    .map(([unit, count]) => unit.repeat(count)),
);
const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
const createLine = (length: number, from = text) =>
  from.map((fullText) =>
    Array.from(fullText.replaceAll(/[\p{Cc}\u2028\u2029]/gu, ' '))
      .slice(0, length)
      .join(''),
  );

const email = fc.record({
  to: createLine(90).map((name) => [{ address: 'dana@client.example', name }]),
  subject: createLine(1000, fc.oneof(text, fc.constant('Pay =?utf-8?B?bm90aGluZw==?= now'))),
  body: text,
  html: fc.option(text, { nil: undefined, freq: 2 }),
  attachments: fc.array(
    fc.record({
      filename: fc
        .tuple(createLine(100), fc.constantFrom('.txt', '.eml', '.ics', '.pdf'))
        .map((parts) => parts.join('').replaceAll(/[/\\]/g, '-')),
      content_base64: fc
        .oneof(text, fc.uint8Array())
        .map((content) => Buffer.from(content).toString('base64')),
    }),
    { maxLength: 2 },
  ),
});

async function expectAsPreviewed({ payload }, source: Buffer) {
  expect(source.toString('latin1')).toMatch(/^([\t -~]{0,998}\r\n)+$/);
  const mail = await simpleParser(source, { skipHtmlToText: true, keepCidLinks: true });
  expect({
    name: mail.to.value[0].name,
    subject: mail.subject ?? '',
    body: mail.text ?? '',
    html: mail.html || undefined,
    attachments: mail.attachments.map(({ filename, content }) => [filename, digestBytes(content)]),
    message_id: mail.messageId,
  }).toEqual({
    name: payload.names[payload.to[0]] ?? '',
    subject: payload.subject,
    // The parser writes a line break for an empty text that is one part of several.
    body: payload.body || (payload.html || payload.attachments.length > 0 ? '\n' : ''),
    html: payload.html,
    attachments: payload.attachments.map(({ filename, digest }) => [filename, digest]),
    message_id: payload.message_id,
  });
}

test('mail arrives at a real server as previewed, in any script and at any line length', async () => {
  const { app, servers, proposeEmail } = await startMailHarness();
  const inputs = await fc.sample(email, { seed: 118, numRuns: 120 });
  const previews = [];
  for (const input of inputs) previews.push(await proposeEmail(input));
  // One at a time, so that they run side by side rather than as an ordered batch.
  for (const { id } of previews) app.clickApprove(id);
  await app.workspace.gate.waitUntilIdle();

  expect(servers.accepted).toHaveLength(inputs.length);
  for (const [index, preview] of previews.entries()) {
    expect(preview.payload.body).toBe(inputs[index].body.replaceAll(/\r\n?/g, '\n'));
    await expectAsPreviewed(
      preview,
      servers.accepted.find(({ source }) => source.includes(preview.payload.message_id)).source,
    );
  }
});

test('25 MB of attachments arrive unchanged, and stay out of the payload', async () => {
  const { sendEmail, servers } = await startMailHarness();
  const bytes = randomBytes(25_000_000);
  const sent = await sendEmail({
    attachments: [{ filename: 'scan.pdf', content_base64: bytes.toString('base64') }],
  });
  expect(sent.payload.attachments).toEqual([
    { filename: 'scan.pdf', content_type: 'application/pdf', size: bytes.length, digest: digestBytes(bytes) },
  ]);
  const [attachment] = (await simpleParser(servers.accepted[0].source)).attachments;
  expect(attachment.content.equals(bytes)).toBe(true);
});

test("Bcc is in the envelope and the principal's own copy, and nowhere in what is sent", async () => {
  const { app, sendEmail, servers } = await startMailHarness({ save_sent: true });
  await sendEmail({ cc: 'युवराज@client.example', bcc: 'Auditor <audit@firm.example>' });
  await app.workspace.providers.mail.close();
  expect(servers.accepted[0].to).toEqual([
    'dana@client.example',
    'युवराज@client.example',
    'audit@firm.example',
  ]);
  expect(servers.accepted[0].source.toString()).not.toMatch(/audit|^bcc/im);
  expect(servers.folders.Sent.readMessage(1).source.toString()).toContain(
    'Bcc: Auditor <audit@firm.example>',
  );
});
