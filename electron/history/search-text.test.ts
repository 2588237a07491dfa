import { expect, test } from 'vitest';
import { startWithOutbox } from '../gate/testing/outbox.ts';
import { getSearchText } from '../providers/mail/describe.ts';

test('a domain is found as it is typed, and a word that is only in the HTML body is found', async () => {
  const { app, proposeSend } = await startWithOutbox();
  const email = {
    from: 'sam@practice.example',
    to: ['dana@xn--mller-kva.example'],
    cc: [],
    bcc: [],
    names: {},
    attachments: [],
    body: 'See the other part.',
    html: '<style>.stylesheet{}</style><p>Caf&eacute; tur<b>bine</b></p><p>gearbox</p>',
  };
  const id = await proposeSend(getSearchText(email));
  for (const text of ['müller', 'dana@müller.example', 'xn--mller-kva', 'café', 'turbine', 'gearbox'])
    expect(await app.workspace.history.findIds({ text }), text).toEqual([id]);
  expect(await app.workspace.history.findIds({ text: 'stylesheet' })).toEqual([]);
});

test('a refused proposal is found and shown, masked and bounded, until it is erased', async () => {
  const { app } = await startWithOutbox();
  const { history, gate, erasure } = app.workspace;
  const input = {
    attachment: 'A'.repeat(500_000),
    command: 'mysql -pHunter2Hunter2 db',
    to: 'zed@client.example',
  };
  await app.sendRequest('POST', '/v1/actions', { capability: 'no.such.class', input });
  const [id] = await history.findIds({ text: 'zed@client' });
  const displayed = JSON.stringify(gate.getDetail(id).refused_input);
  expect(displayed).toContain('zed@client.example');
  expect(displayed).not.toContain('Hunter2');
  expect(displayed.length).toBeLessThan(20_000);

  await erasure.eraseActions([id]);
  expect(gate.getDetail(id).refused_input).toBeUndefined();
  expect(await history.findIds({ text: 'zed@client' })).toEqual([]);
});
