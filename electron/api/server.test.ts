import { once } from 'node:events';
import { statSync } from 'node:fs';
import { get } from 'node:http';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../shared/limits.ts';
import { MINUTE_MS } from '../../shared/time.ts';
import { SEND, SENT, startWithOutbox } from '../gate/testing/outbox.ts';
import { createApiClient, EVERY_GRANT } from '../workspace/testing/harness.ts';
import { startApi } from './server.ts';

const createRawBody = (input: string) => `{"capability":"${SEND}","input":${input}}`;

describe('the agent API', () => {
  test.skipIf(process.platform === 'win32')(
    'listens on an owner-only socket, and never takes over a live one',
    async () => {
      const { app } = await startWithOutbox();
      expect(statSync(app.socket).mode & 0o777).toBe(0o600);
      await expect(
        startApi({ home: app.home, getWorkspace: () => app.workspace, log() {} }),
      ).rejects.toMatchObject({ code: 'already_running' });
      expect((await app.requestOk('GET', '/v1/agent')).agent.name).toBe('Test agent');
    },
  );

  test('refuses an unknown token, route and class, and a class that is not granted', async () => {
    const { app } = await startWithOutbox();
    const narrow = app.pairAgent('Narrow', { capabilities: ['agent.*'] });
    await expect(createApiClient(app.socket, 'cs_wrong').requestOk('GET', '/v1/keys')).rejects.toMatchObject({
      status: 401,
    });
    await expect(app.requestOk('POST', '/v1/actions/x/approve')).rejects.toMatchObject({
      code: 'no_such_route',
    });
    await expect(app.proposeAction('bank.transfer', {})).rejects.toMatchObject({
      code: 'unknown_capability',
    });
    await expect(narrow.proposeAction(SEND, { text: 'a' })).rejects.toMatchObject({
      code: 'not_granted',
      status: 403,
    });
    expect((await narrow.requestOk('GET', '/v1/capabilities')).capabilities).toMatchObject([
      { id: 'agent.plan.prepare', input_schema: { type: 'object' } },
    ]);
    expect(
      (await app.workspace.history.getPage({ status: 'refused' })).actions.map(
        (action) => action.ending.code,
      ),
    ).toEqual(['not_granted', 'unknown_capability']);
  });

  test('leaves the input out of a minimal answer, until the action is replaced', async () => {
    const { app } = await startWithOutbox();
    const minimal = { prefer: 'return=minimal' };
    const { execution } = (
      await app.sendRequest('POST', '/v1/actions', createRawBody('{"text":"one"}'), minimal)
    ).body;
    const getExecution = async (headers) =>
      (await app.sendRequest('GET', `/v1/actions/${execution.execution_id}`, undefined, headers)).body
        .execution;
    expect(execution).not.toHaveProperty('input');
    expect(await getExecution(minimal)).toEqual(execution);
    expect(await getExecution({})).toEqual({ ...execution, input: expect.objectContaining({ text: 'one' }) });
    await app.workspace.gate.editAction(execution.execution_id, { text: 'two' });
    expect((await getExecution(minimal)).input).toMatchObject({ text: 'two' });
  });

  test("shows an agent nothing of another's actions", async () => {
    const { app, proposeSend } = await startWithOutbox();
    const id = await proposeSend('one', { idempotency_key: 'k' });
    const other = app.pairAgent('Other');
    for (const [method, path] of [
      ['GET', id],
      ['DELETE', id],
      ['GET', `${id}/chain`],
    ]) {
      await expect(other.requestOk(method, `/v1/actions/${path}`)).rejects.toMatchObject({ status: 404 });
    }
    const duplicate = await other.proposeAction(SEND, { text: 'one' }, { idempotency_key: 'k' });
    expect(duplicate.warnings).toEqual([]);
    expect((await other.requestOk('GET', '/v1/actions')).actions).toMatchObject([
      { id: duplicate.execution.execution_id },
    ]);
  });

  test("carries the caller's trace into the receipt", async () => {
    const { app } = await startWithOutbox();
    const traceparent = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
    const { body } = await app.sendRequest('POST', '/v1/actions', createRawBody('{"text":"a"}'), {
      traceparent,
    });
    expect(body.interruption.trace_id).toBe('0af7651916cd43dd8448eb211c80319c');
    expect((await app.approveAndWait(body.execution.execution_id)).receipt.trace_context).toMatchObject(
      body.execution.trace_context,
    );
  });

  test('lets a reissued call join the original, until a while after it has ended', async () => {
    const { app } = await startWithOutbox();
    const proposeWithJoin = async () =>
      (
        await app.sendRequest('POST', '/v1/actions', createRawBody('{"text":"a"}'), {
          'countersign-join': 'open',
        })
      ).body.execution.execution_id;
    const [id, reissued] = await Promise.all([proposeWithJoin(), proposeWithJoin()]);
    expect(reissued).toBe(id);
    await app.approveAndWait(id);
    await app.restartWorkspace();
    expect(await proposeWithJoin()).toBe(id);
    app.advanceClock(6 * MINUTE_MS);
    expect(await proposeWithJoin()).not.toBe(id);
  });

  test.each([
    ['an integer that would round', createRawBody('{"record":7300000000000000123}'), /record.*as a string/is],
    ['a lone surrogate', createRawBody('{"note":"ok \\ud83d"}'), /note/],
    ['a repeated key', createRawBody('{"branch":"dev","branch":"main"}'), /branch/],
    ['too much nesting', createRawBody(`{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`), /64/],
    ['bytes that are not UTF-8', Buffer.from(createRawBody('{"text":"caf\xe9"}'), 'latin1'), /UTF-8/],
    ['an unknown field', createRawBody('{"text":"a","txet":"b"}'), /txet/],
    ['a missing field', createRawBody('{}'), /input\.text/],
    ['no body', undefined, /body/],
  ])('refuses %s, naming the cause', async (_name, body, cause) => {
    const { app } = await startWithOutbox();
    const reply = await app.sendRequest('POST', '/v1/actions', body);
    expect(reply.status).toBe(400);
    expect(reply.body.error.message).toMatch(cause);
    expect(app.workspace.actions.listUnsettled()).toEqual([]);
  });

  test('refuses a request that declares too great a size before reading it', async () => {
    const { app } = await startWithOutbox();
    const reply = await app.sendRequest('POST', '/v1/actions', '{', {
      'content-length': LIMITS.requestBytes + 1,
    });
    expect(reply).toMatchObject({ status: 413, body: { error: { code: 'too_large' } } });
  });

  test('counts unread replies against the memory cap, until their callers leave', async () => {
    const { app, outbox, proposeSend } = await startWithOutbox();
    outbox.replies.push({ ...SENT, output: { text: 'x'.repeat(LIMITS.bufferedBytesPerAgent / 2.5) } });
    const id = await proposeSend('large');
    await app.approveAndWait(id);
    const headers = { authorization: `Bearer ${app.token}` };
    const requestWithoutReading = async () =>
      (await once(get({ socketPath: app.socket, path: `/v1/actions/${id}`, headers }), 'response'))[0];
    const replies = [
      await requestWithoutReading(),
      await requestWithoutReading(),
      await requestWithoutReading(),
    ];
    expect(replies.map((reply) => reply.statusCode)).toEqual([200, 200, 429]);
    for (const reply of replies) reply.destroy();
    await expect
      .poll(async () => (await app.sendRequest('GET', `/v1/actions/${id}`)).status, { timeout: 20_000 })
      .toBe(200);
  });

  test("refuses an agent's request past its pending limit, and takes another's", async () => {
    const { app, proposeSend } = await startWithOutbox();
    const caller = app.workspace.authenticateToken(app.token);
    app.workspace.vault.db.exec('PRAGMA synchronous = OFF');
    for (let n = 0; n < LIMITS.openActionsPerAgent; n += 1)
      await app.workspace.gate.proposeAction(caller, { capability: SEND, input: { text: `${n}` } });
    await expect(proposeSend('one more')).rejects.toMatchObject({ code: 'too_many_pending', status: 429 });
    expect((await app.pairAgent('Other').proposeAction(SEND, { text: 'mine' })).execution.status).toBe(
      'awaiting_approval',
    );
  }, 60_000);
});

describe('pairing', () => {
  async function getExecution() {
    const { app } = await startWithOutbox();
    const { pairing, secret } = await createApiClient(app.socket, '').requestOk('POST', '/v1/pairings', {
      name: 'Mailer',
    });
    const pollPairing = (token = secret) =>
      createApiClient(app.socket, token).requestOk('GET', `/v1/pairings/${pairing.id}?wait=20`);
    return { app, pairing, poll: pollPairing };
  }

  test('gives a token only to the asker, with the grants that the principal chose', async () => {
    const { app, pairing, poll: pollPairing } = await getExecution();
    const waiting = pollPairing();
    await expect(pollPairing('cs_guess')).rejects.toMatchObject({ status: 404 });
    app.workspace.pairings.confirmPairing(pairing.id, 'Mailer', { ...EVERY_GRANT, capabilities: [SEND] });
    const { token } = await waiting;
    await app.restartWorkspace();
    expect((await createApiClient(app.socket, token).requestOk('GET', '/v1/agent')).agent).toMatchObject({
      name: 'Mailer',
      grants: { capabilities: [SEND] },
    });
  });

  test('refuses a repository grant that would cover other owners', async () => {
    const { app } = await startWithOutbox();
    const asked = app.requestOk('POST', '/v1/pairings', {
      name: 'Coder',
      grants: { repositories: ['acme*'] },
    });
    await expect(asked).rejects.toThrow('repositories.0: Give owner/name');
  });

  test('gives none when it is declined or has expired', async () => {
    const declined = await getExecution();
    declined.app.workspace.pairings.declinePairing(declined.pairing.id);
    expect(await declined.poll()).toEqual({ status: 'declined' });
    const { app, pairing } = await getExecution();
    app.advanceClock(11 * MINUTE_MS);
    expect(() => app.workspace.pairings.confirmPairing(pairing.id, 'Late', EVERY_GRANT)).toThrow(
      expect.objectContaining({ code: 'not_pending' }),
    );
  });
});
