import { simpleParser } from 'mailparser';
import { describe, expect, test } from 'vitest';
import { mailSamples } from '../../../practice/mail/index.ts';
import { startHarness } from '../../workspace/testing/harness.ts';
import { DRAFT, QUOTE, SEND, startMailHarness } from './testing/harness.ts';

const listFlagCodes = (action) => action.flags.map(({ code }) => code);
const listFlagMessages = (action) => action.flags.map(({ message }) => message).join('\n');
const createAttachment = (filename: string, content_base64 = 'aGk=') => ({
  attachments: [{ filename, content_base64 }],
});

describe('recipients', () => {
  test('addresses are normalised before the preview, and the envelope equals it', async () => {
    const { sendEmail, proposeEmail, servers } = await startMailHarness();
    const two = await sendEmail({ to: '["li@a.example","jo@b.example"]' });
    expect(two.payload.to).toEqual(['li@a.example', 'jo@b.example']);
    expect(two.target).toBe('li@a.example, jo@b.example');

    for (const to of [
      'Okafor, Ada <ada@c.example>',
      '"Okafor, Ada" <ada@C.example>',
      'ada@c.example (Okafor, Ada)',
      { name: 'Okafor, Ada', address: 'ada@c.example' },
    ])
      expect((await proposeEmail({ to })).payload).toMatchObject({
        to: ['ada@c.example'],
        names: { 'ada@c.example': 'Okafor, Ada' },
      });
    expect((await proposeEmail({ to: 'ada@c.example (Ada (Sales))' })).payload.to).toEqual(['ada@c.example']);
    await sendEmail({ to: 'Okafor, Ada <ada@c.example>' });
    expect(servers.accepted.map(({ to }) => to)).toEqual([two.payload.to, ['ada@c.example']]);
    expect((await simpleParser(servers.accepted[1].source)).to.value).toEqual([
      { name: 'Okafor, Ada', address: 'ada@c.example' },
    ]);
    await expect(proposeEmail({ subject: 'Hi\r\nBcc: eve@e.example' })).rejects.toMatchObject({
      code: 'invalid_input',
      message: expect.stringMatching(/^input.subject: .*line break/),
    });
  });

  test('an address that is given twice gets one copy', async () => {
    const { proposeEmail } = await startMailHarness();
    const { payload } = await proposeEmail({
      to: 'Li@A.example; jo@b.example',
      cc: ['li@a.example'],
      bcc: 'JO@b.example, x@bücher.example',
    });
    expect(payload).toMatchObject({
      to: ['Li@a.example', 'jo@b.example'],
      cc: [],
      bcc: ['x@xn--bcher-kva.example'],
    });
  });

  test('new and look-alike recipients are flagged', async () => {
    const { sendEmail, proposeEmail } = await startMailHarness();
    expect(listFlagCodes(await sendEmail({ to: 'pay@northwind.example' }))).toEqual(['new_recipient']);
    expect(listFlagCodes(await proposeEmail({ to: 'Pay@northwind.example', body: 'Another.' }))).toEqual([]);

    const cyrillic = await proposeEmail({ to: 'pay@n\u043erthwind.example' });
    expect(cyrillic.payload.to).toEqual(['pay@xn--nrthwind-nbh.example']);
    expect(listFlagCodes(cyrillic)).toEqual(['look_alike_recipient', 'mixed_script']);
    expect(listFlagMessages(cyrillic)).toContain(
      'pay@xn--nrthwind-nbh.example (written pay@n\u043erthwind.example): new recipient, resembles northwind.example',
    );
    expect(listFlagMessages(await proposeEmail({ to: 'pay@northvvind.example' }))).toContain(
      'new recipient, resembles northwind.example',
    );
    expect(listFlagMessages(await proposeEmail({ bcc: 'p\u0430y@northwind.example' }))).toContain(
      'resembles pay@northwind.example',
    );
    expect(listFlagMessages(await proposeEmail({ to: 'sam@pract1ce.example' }))).toContain(
      'resembles practice.example',
    );
    expect(listFlagCodes(await proposeEmail({ to: 'sales@northwind.example' }))).toEqual(['new_recipient']);
  });

  test('the agent does not learn whom the principal has written to', async () => {
    const { app, sendEmail, proposeEmail } = await startMailHarness();
    await sendEmail({ to: 'pay@northwind.example' });
    const probe = await proposeEmail({ to: ['pay@northvvind.example', 'li@elsewhere.example'] });
    expect(listFlagCodes(probe)).toEqual(['look_alike_recipient', 'new_recipient']);
    expect((await app.waitForAction(probe.id, 0)).warnings).toEqual([]);
  });

  test('a recipient stays known across a restart, but a draft or a refusal makes nobody known', async () => {
    const { app, sendEmail, servers } = await startMailHarness();
    servers.faults.refuseRecipients = ['gone@client.example'];
    await sendEmail({ cc: 'gone@client.example' });
    await sendEmail({ to: 'later@client.example' }, DRAFT);
    await app.restartWorkspace();
    const histories = await app.workspace.providers.mail.getRecipientHistories([
      'dana@client.example',
      'gone@client.example',
      'later@client.example',
      'dana@c1ient.example',
    ]);
    expect(histories.map(({ sent, resembles }) => [sent, resembles])).toEqual([
      [1, null],
      [0, null],
      [0, null],
      [0, 'client.example'],
    ]);
  });
});

test('a sender that is no alias is refused, and the receipt records the account', async () => {
  const { sendEmail, proposeEmail, servers } = await startMailHarness({
    address: 'sam@home.example',
    aliases: ['shop@home.example'],
  });
  await expect(proposeEmail({ from: 'accounts@firm.example' })).rejects.toMatchObject({
    code: 'wrong_sender',
    message: expect.stringMatching(/sam@home.example.*accounts@firm.example/),
  });
  const { result } = await sendEmail({ from: 'The Shop <SHOP@home.example>' });
  expect(result).toMatchObject({ account: 'sam@home.example', from: 'shop@home.example' });
  expect(servers.accepted[0].from).toBe('shop@home.example');
  expect(servers.accepted[0].source.toString()).toContain('From: The Shop <shop@home.example>');
});

test('bad input is refused before approval, with the field named', async () => {
  const { app, proposeEmail } = await startMailHarness();
  const cases = [
    [{ to: [] }, 'input.to: Give at least one'],
    [{ to: 'dana' }, 'input.to: "dana" is not an email address'],
    [{ to: 'a@b.example c@d.example' }, 'is not an email address'],
    [{ to: 'Bob <bob>, Carol <c@d.example>' }, '"Bob <bob>" is not an email address'],
    [{ to: 'Bob <bob, Carol <c@d.example>' }, '"Bob <bob" is not'],
    [{ to: 'John <john smith@b.example>' }, 'is not an email address'],
    [{ to: 'John <j@b.example> k@b.example' }, 'is not an email address'],
    [{ to: 'john smith@b.example' }, '"john smith@b.example" is not an email address'],
    [{ to: 'da\u200bna@client.example' }, 'is not an email address'],
    [{ to: [{ address: 'a@b.example, c@d.example' }] }, 'is not an email address'],
    [{ to: [{ address: 'a@b%2eexample' }] }, 'is not an email address'],
    [{ cc: 'dana@[127.0.0.256]' }, 'input.cc'],
    [{ cc: 'a@b.example\nBcc: c@d.example' }, 'input.cc: It holds a line break'],
    [{ to: "['a@b.example']" }, 'Send a real array'],
    [{ to: [{ address: 'a@b.example', name: '=?utf-8?B?Qm9zcw==?=' }] }, 'encoded word'],
    [{ to: Array.from({ length: 500 }, (_, n) => `u${n}@a.example`), cc: 'x@a.example' }, '501 recipients'],
    [{ body: { path: 'secret.txt' } }, 'input.body'],
    [{ in_reply_to: '18c2f4a9e1' }, 'input.in_reply_to'],
    [createAttachment('../notes.txt'), 'attachments.0.filename'],
    [
      createAttachment('a.txt', 'data:text/plain;base64,aGk='),
      'attachments.0.content_base64: It is not standard base64',
    ],
    [createAttachment('a.txt', 'aGk=aGk='), 'not standard base64'],
    [createAttachment('a.bin', Buffer.alloc(32 * 2 ** 20 + 1).toString('base64')), '32 MiB', 'too_large'],
  ];
  for (const [input, excerpt, code = 'invalid_input'] of cases)
    await expect(proposeEmail(input), excerpt).rejects.toMatchObject({
      code,
      message: expect.stringContaining(excerpt),
    });
  expect(app.workspace.actions.listUnsettled()).toEqual([]);
  expect((await proposeEmail(createAttachment('a.txt', 'aGVs\r\nbG8'))).payload.attachments[0].size).toBe(5);
});

test('what could mislead is flagged, and ordinary text in any script is not', async () => {
  const { proposeEmail } = await startMailHarness();
  const getProposalFlags = async (input) =>
    listFlagCodes(await proposeEmail({ to: 'sam@practice.example', ...input }));
  expect(await getProposalFlags({ to: '"boss@firm.example" <sales@practice.example>' })).toEqual([
    'misleading_name',
  ]);
  expect(await getProposalFlags({ subject: 'rel\u200bease' })).toEqual(['hidden_characters']);
  expect(await getProposalFlags({ body: `Thanks!${'\n'.repeat(401)}We accept the revised price` })).toEqual([
    'blank_run',
  ]);
  expect(await getProposalFlags(createAttachment('invoice.pdf.exe'))).toEqual(['program_attached']);
  expect(await getProposalFlags({ body: 'می\u200cخواهم 👨\u200d👩\u200d👧\r\n\r\nSam' })).toEqual([]);
});

test('the practice samples are accepted, and an edit that changes nothing keeps the whole message', async () => {
  const { app, proposeEmail } = await startMailHarness();
  for (const { capability, input } of mailSamples) {
    const before = await proposeEmail(input, capability);
    expect(listFlagCodes(before)).toEqual(['new_recipient']);
    const { id } = await app.workspace.gate.editAction(
      before.id,
      JSON.parse(JSON.stringify(app.workspace.gate.getInput(before.id))),
    );
    expect(app.workspace.gate.getDetail(id).payload).toEqual({
      ...before.payload,
      parent: before.payload.parent && expect.any(String),
      message_id: expect.any(String),
    });
  }
});

test('without a connection the agent is told who can make one', async () => {
  const app = await startHarness();
  await expect(app.proposeAction(SEND, QUOTE)).rejects.toMatchObject({ code: 'not_connected', status: 409 });
  const { proposeEmail } = await startMailHarness({ imap: null });
  await expect(proposeEmail({}, DRAFT)).rejects.toMatchObject({ code: 'imap_not_connected' });
  expect(listFlagMessages(await proposeEmail({ in_reply_to: 'm2@client.example' }))).toContain(
    'could not be looked up',
  );
});
