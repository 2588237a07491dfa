import { simpleParser } from 'mailparser';
import { expect, test } from 'vitest';
import { startMailHarness } from '../testing/harness.ts';
import { createCalendar } from '../testing/messages.ts';
import { getHtmlFlags } from './flags.ts';
import { inspectHtml } from './inspect.ts';

async function listFlags(html, body = '') {
  const flags = await getHtmlFlags({ body, html, attachments: [] }, await inspectHtml(html), undefined);
  return flags.map(({ level, code }) => `${level} ${code}`);
}
const applyStyle = (style) => `<p>Shown</p><div style="${style}"><b>Text</b></div>`;
const createLink = (text, href) => `<a href="${href}">${text}</a>`;
const attachText = (filename, text) => ({ filename, content_base64: btoa(text) });

test.each([
  ...[
    'display:none',
    'DISPLAY : /**/ None !important; display: block',
    'disp\\6c ay:none',
    'visibility:hidden',
    'opacity:.01',
    'font-size:0',
    'font-size:10%',
    'font:0/0 a',
    'color:#fefefe',
    'color:transparent',
    'color:rgb(255 255 255)',
    'color:navy;background:#000081',
    '--c:white;color:var(--c)',
    'background:currentColor',
    'color:#fff;background:linear-gradient(#fff,#fefefe)',
    'max-height:0;overflow:hidden',
    'position:absolute;left:-9999px',
    'text-indent:-100em',
    'transform:scale(0)',
    'clip-path:inset(100%)',
  ].map(applyStyle),
  '<p hidden>Text',
  '<font color=FFFFFF>Text</font>',
  '<table><tr><td bgcolor=black>Text</table>',
  '<style>@media screen { div > .a { display: none } } .a { display: block }</style><div><p class=a>Text',
  '<template>Text</template>',
  '<details><summary>More</summary>Text</details>',
  '<!--[if mso]><p>For Outlook only</p><![endif]-->',
])('the hidden text in %s is flagged', async (html) => {
  expect(await listFlags(html)).toEqual(['danger hidden_text']);
});

test.each([
  [createLink('client.example', 'https://other.example'), 'misleading_link'],
  [
    createLink('Log in at <b>client</b>.exam\u200bple.', 'https://client.example.other.example'),
    'misleading_link',
  ],
  [createLink('Pay', 'https://client.example@other.example'), 'misleading_link'],
  [createLink('dana@client.example', 'mailto:eve@other.example'), 'misleading_link'],
  [createLink('<img alt="paypal.com">', '//other.example'), 'misleading_link'],
  [createLink('one.github.io', 'https://two.github.io'), 'misleading_link'],
  [`<base href="https://other.example/">${createLink('Pay', 'pay')}`, 'html_base'],
  ['<form action="https://other.example"><input name=card></form>', 'html_form'],
  ['<script>run()</script>', 'active_content'],
  [createLink('Pay', ' java\tscript:run()'), 'active_content'],
])('%s raises %s', async (html, code) => {
  expect(await listFlags(html)).toEqual([`danger ${code}`]);
});

test.each([
  '<!doctype html><html><head><title>Quote</title><base target=_blank><meta charset=utf-8></head><!-- header --><p>Text',
  ...[
    'color:#fff;background:linear-gradient(90deg,#123,#456)',
    'color:white;background-image:url(https://a.example/b.png)',
    'color:#999;font:600 12px/1.4 Arial',
    'overflow:hidden;border-radius:8px;max-width:600px;margin:-8px auto',
    'font-size:clamp(1rem,2vw,2rem)',
  ].map(applyStyle),
  '<table><tr><td bgcolor="#123456" style="font-size:0"><div style="font-size:14px;color:#fff">Text</div>&nbsp;</table>',
  '<div style="display:none">&zwnj;&nbsp;</div>',
  '<style>a:hover, p::before { color: #fff } @media (max-width: 480px) { p { display: none } } @media (prefers-color-scheme: dark) { p { color: #fff } }</style><p><a href=#top>Text</a>',
  '<!--[if mso]><xml><o:PixelsPerInch>96</o:PixelsPerInch></xml><table><tr><td><center>Pay now</center><![endif]--><p>Pay now<o:p></o:p>',
  createLink('client.example', 'https://www.shop.client.example/a'),
  createLink('dana@client.example', 'mailto:dana@client.example?subject=Hi'),
  ...['README.md', 'Node.js', 'quote.pdf', 'v2.4.1', 'Our ASP.NET guide', '3.50'].map((text) =>
    createLink(text, 'https://other.example'),
  ),
])('the harmless markup %s raises no flag', async (html) => {
  expect(await listFlags(html)).toEqual([]);
});

test.each([
  [
    "It's *ready*:\n1. Export\n2. Audit\n\nNotes: https://a.example/n.",
    '<p>It’s <b>rea</b>dy</p><ol><li>Export<li>Audit</ol><a href="https://a.example/n">Notes</a>',
    [],
  ],
  ['[Chart] See https://a.example/', '<img alt=Chart>See <a href="https://a.example">a.example</a>', []],
  ['A discount.', '<h1>Your quote</h1>A discount.', ['info bodies_differ']],
  ['We do not accept.', 'We do accept.', ['warning bodies_differ']],
  ['Pay: https://a.example', '<a href="https://b.example">Pay</a>', ['warning bodies_differ']],
  ['A 5% discount.', 'A <b>15%</b> discount.', ['danger bodies_differ']],
])('the plain body %j beside %s has the flags %j', async (body, html, expected) => {
  expect(await listFlags(html, body)).toEqual(expected);
});

test('HTML that is nested too deeply, or whose selectors take too long, is flagged as not inspected', async () => {
  for (const html of [
    '<div>'.repeat(300),
    `<style>b~p~p~p~p~p { color: red }</style>${'<p>Text'.repeat(500)}`,
  ])
    expect(await listFlags(html)).toEqual(['danger html_not_inspected']);
});

test('the agent is told of a misleading link, and the mail cannot be approved in a set', async () => {
  const { app, proposeEmail } = await startMailHarness();
  const deceptive = await proposeEmail({
    body: 'client.example',
    html: createLink('client.example', 'https://other.example'),
  });
  const other = await proposeEmail();
  expect(JSON.stringify(await app.waitForAction(deceptive.id, 0))).toContain('misleading_link');
  await expect(async () => app.approveAndWait(deceptive.id, other.id)).rejects.toMatchObject({
    code: 'needs_own_review',
  });
});

test('an edit of only the plain body is flagged', async () => {
  const { app, proposeEmail } = await startMailHarness();
  const bodies = { body: 'Until Monday.', html: '<p>Until Monday.</p>' };
  const { id, payload, flags } = await proposeEmail(bodies);
  expect(flags.map(({ code }) => code)).toEqual(['new_recipient']);
  const edited = await app.workspace.gate.editAction(id, {
    to: payload.to,
    subject: 'Quote',
    ...bodies,
    body: 'Until Friday.',
  });
  expect(edited.flags).toContainEqual(expect.objectContaining({ code: 'bodies_differ', level: 'danger' }));
});

test('a picture that the HTML names goes inline, and an invitation also goes as an alternative', async () => {
  const { sendEmail, proposeEmail, servers } = await startMailHarness();
  const invitation = createCalendar('REQUEST', 'UID:review-7');
  const attachments = [
    attachText('chart.png', 'pixels'),
    attachText('other.png', 'more'),
    attachText('invite.ics', invitation),
  ];
  const { flags } = await sendEmail({
    body: 'Chart',
    html: 'Chart <img src="cid:chart.png"><img src="cid:absent.png">',
    attachments,
  });
  expect(flags.map(({ code }) => code)).toContain('missing_inline_image');
  const { source } = servers.accepted[0];
  expect(Array.from(source.toString().matchAll(/^Content-Type: ([\w/]+)/gm), ([, type]) => type)).toEqual([
    'multipart/mixed',
    'multipart/alternative',
    'text/plain',
    'multipart/related',
    'text/html',
    'image/png',
    'text/calendar',
    'image/png',
    'text/calendar',
  ]);
  expect((await simpleParser(source)).attachments).toMatchObject([
    { filename: 'chart.png', cid: 'chart.png', contentDisposition: 'inline' },
    { content: Buffer.from(invitation) },
    { filename: 'other.png', contentDisposition: 'attachment' },
    { filename: 'invite.ics', content: Buffer.from(invitation) },
  ]);

  const broken = await proposeEmail({ attachments: [attachText('invite.ics', createCalendar('REQUEST'))] });
  expect(broken.flags.map(({ code }) => code)).toContain('unreadable_invitation');
  const spaced = {
    html: '<img src="cid:my%20chart.png">',
    attachments: [attachText('my chart.png', 'pixels')],
  };
  await expect(proposeEmail(spaced)).rejects.toMatchObject({ code: 'invalid_input' });
});
