import { describe, expect, test } from 'vitest';
import { DEFAULT_POLICY } from '../../shared/actions/policy-setting.ts';
import { HOUR_MS, MINUTE_MS } from '../../shared/time.ts';
import { verifyChain } from '../../shared/verify/chain.ts';
import { REFUSED, SEND, SENT, startWithOutbox } from './testing/outbox.ts';

const matchRefusal = (code: string) => expect.objectContaining({ code });

describe('an action', () => {
  test('waits for a click, runs once in three commits, and leaves a chain that verifies', async () => {
    const { app, outbox, proposeSend } = await startWithOutbox();
    const { db, custody } = app.workspace.vault;
    const commits = db.commits;
    const id = await proposeSend('Quote 118');
    expect((await app.waitForAction(id, 0)).interruption.execution_id).toBe(id);
    expect(outbox.sent).toEqual([]);

    const { execution, receipt, interruption } = await app.approveAndWait(id);
    expect(db.commits - commits).toBe(3);
    expect(outbox.sent).toEqual(['Quote 118']);
    expect(interruption).toBeUndefined();
    expect(execution).toMatchObject({ status: 'completed', receipt_id: receipt.receipt_id });
    expect(verifyChain(await app.getChain(id), await app.requestOk('GET', '/v1/keys')).problems).toEqual([]);
    expect(custody.readSubjectEvents(id).map((event) => event.type)).toEqual([
      'action.proposed',
      'action.decided',
      'action.admitted',
      'action.completed',
    ]);
    expect(() => app.clickApprove(id)).toThrow(matchRefusal('not_pending'));
  });

  test('is not approved under another digest than its own', async () => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    const [id, other] = [await proposeSend('one'), await proposeSend('two')];
    const approveOther = () =>
      app.workspace.gate.approveActions([{ id, input_hash: getDetail(other).input_hash }]);
    expect(approveOther).toThrow(matchRefusal('digest_mismatch'));
    expect(approveOther).toThrow(getDetail(id).title);
    expect(approveOther).not.toThrow(/sha256|input_hash/);
    expect(getDetail(id).status).toBe('awaiting_approval');
    expect(outbox.sent).toEqual([]);
  });

  test('that policy allows runs at once, and its decision names the policy', async () => {
    const { app } = await startWithOutbox();
    const plan = await app.proposeAction('agent.plan.prepare', { title: 'Renewals', steps: ['List them'] });
    await app.proposeAction('mission.task.update.local', {
      task_id: 't1',
      status: 'todo',
      title: 'List them',
    });
    await app.proposeAction('mission.task.update.local', { task_id: 't1', status: 'done' });
    const chain = await app.getChain(plan.execution.execution_id);
    expect(chain.decision).toMatchObject({
      principal: 'policy:agent.plan.prepare',
      approval: 'standing_policy',
    });
    expect(verifyChain(chain, await app.requestOk('GET', '/v1/keys')).problems).toEqual([]);
    expect(app.workspace.providers.local.listLatest({ plans: 10, tasks: 10 })).toMatchObject({
      plans: [{ title: 'Renewals', steps: ['List them'] }],
      tasks: [{ title: 'List them', status: 'done' }],
    });
  });

  test('that failed safely has no receipt and may be proposed again', async () => {
    const { app, outbox, proposeSend } = await startWithOutbox();
    outbox.replies.push(REFUSED);
    const id = await proposeSend('one');
    expect(await app.approveAndWait(id)).toMatchObject({
      execution: { status: 'failed_safe' },
      receipt: undefined,
    });
    await expect(app.getChain(id)).rejects.toEqual(matchRefusal('no_receipt'));
    expect((await app.approveAndWait(await proposeSend('one'))).execution.status).toBe('completed');
  });

  test('can be withdrawn until it is admitted, and not after', async () => {
    const { app, outbox, proposeSend } = await startWithOutbox();
    const [early, late] = [await proposeSend('one'), await proposeSend('two')];
    expect((await app.requestOk('DELETE', `/v1/actions/${early}`)).ending.code).toBe('withdrawn');
    expect(() => app.clickApprove(early)).toThrow(matchRefusal('not_pending'));
    const release = outbox.holdNextCall();
    app.clickApprove(late);
    await expect(app.requestOk('DELETE', `/v1/actions/${late}`)).rejects.toEqual(matchRefusal('too_late'));
    release(SENT);
    expect((await app.waitForAction(late)).execution.status).toBe('completed');
    expect(outbox.sent).toEqual(['two']);
  });

  test('keeps its chain in order when the clock is set back', async () => {
    const { app, proposeSend } = await startWithOutbox();
    app.advanceClock(2 * HOUR_MS);
    const id = await proposeSend('one');
    app.advanceClock(-HOUR_MS);
    await app.approveAndWait(id);
    expect(verifyChain(await app.getChain(id), await app.requestOk('GET', '/v1/keys')).problems).toEqual([]);
  });
});

describe('retries, restarts and edits', () => {
  test('a retry joins the first request, and a changed body is a conflict', async () => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    const key = { idempotency_key: 'q118' };
    const ids = await Promise.all([
      proposeSend('Quote 118', key),
      proposeSend('Quote 118', key),
      proposeSend('Quote 118', key),
    ]);
    expect(new Set(ids).size).toBe(1);
    expect(app.workspace.actions.listUnsettled()).toHaveLength(1);

    const { receipt } = await app.approveAndWait(ids[0]);
    expect((await app.proposeAction(SEND, { text: 'Quote 118' }, key)).receipt).toEqual(receipt);
    await expect(proposeSend('Quote 119', key)).rejects.toMatchObject({
      code: 'idempotency_conflict',
      status: 409,
    });
    expect(outbox.sent).toEqual(['Quote 118']);
    expect(getDetail(await proposeSend('Quote 118')).flags).toEqual([
      {
        code: 'already_done',
        level: 'danger',
        action_id: ids[0],
        message: expect.stringMatching(/already sent at \d\d:\d\d/),
      },
    ]);
  });

  test('a pending duplicate is flagged once the other action has completed', async () => {
    const { app, proposeSend, getDetail } = await startWithOutbox();
    const [first, second] = [await proposeSend('same'), await proposeSend('same')];
    expect(getDetail(first).flags).toEqual([]);
    expect(getDetail(second).flags).toMatchObject([{ code: 'duplicate_pending' }]);
    await app.approveAndWait(first);
    expect(getDetail(second).flags).toMatchObject([{ code: 'already_done' }]);
  });

  test('a restart keeps the queue, and expires what is overdue', async () => {
    const { app, proposeSend, getDetail } = await startWithOutbox();
    const old = await proposeSend('one');
    app.advanceClock(2 * HOUR_MS);
    const kept = [getDetail(await proposeSend('two')), getDetail(await proposeSend('three'))];
    await app.restartWorkspace({ between: () => app.advanceClock(23 * HOUR_MS) });
    await app.advanceClockAndRunTasks(0);
    expect(app.workspace.actions.listUnsettled().map((action) => [action.id, action.input_hash])).toEqual(
      kept.map((action) => [action.id, action.input_hash]),
    );
    expect(await app.waitForAction(old)).toMatchObject({
      execution: { status: 'revoked' },
      ending: { code: 'expired' },
    });
    expect((await app.approveAndWait(kept[0].id)).execution.status).toBe('completed');
  });

  test.each(['approve', 'reject'])(
    'to %s after sleeping past the expiry records no decision',
    async (click) => {
      const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
      const reviewed = getDetail(await proposeSend('one'));
      app.advanceClock(25 * HOUR_MS);
      const { gate } = app.workspace;
      expect(() =>
        click === 'approve' ? gate.approveActions([reviewed]) : gate.rejectActions([reviewed.id], ''),
      ).toThrow(matchRefusal('expired'));
      expect(outbox.sent).toEqual([]);
      expect(getDetail(reviewed.id)).toMatchObject({ decided_by: null, authority: { decision: null } });
      expect((await app.waitForAction(reviewed.id)).ending.code).toBe('expired');
      expect((await app.workspace.history.getPage({})).actions).toMatchObject([
        { ending: { code: 'expired' } },
      ]);
    },
  );

  test('a rejection reaches the agent, and is shown when the same is asked again', async () => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    const removal = await proposeSend('remove lead');
    const waiting = app.waitForAction(removal);
    app.workspace.gate.rejectActions([removal], 'Keep that lead');
    expect((await waiting).execution.error).toContain('Keep that lead');
    expect(getDetail(removal).authority.decision.outcome).toBe('rejected');
    await app.approveAndWait(await proposeSend('count leads'));
    const again = getDetail(await proposeSend('remove lead'));
    expect(again.status).toBe('awaiting_approval');
    expect(again.flags).toMatchObject([
      { code: 'rejected_before', message: expect.stringContaining('Keep that lead') },
    ]);
    expect(outbox.sent).toEqual(['count leads']);
  });

  test('an edit is what runs, the agent is told, and the original cannot use its grant', async () => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    const original = await proposeSend('15% discount', { idempotency_key: 'offer' });
    const waiting = app.waitForAction(original);
    app.advanceClock(MINUTE_MS);
    const edited = await app.workspace.gate.editAction(original, { text: '5% discount' });
    expect(edited.asked_at).toBe(getDetail(original).created_at);
    expect(() => app.clickApprove(original)).toThrow(matchRefusal('not_pending'));
    await app.approveAndWait(edited.id);

    expect(await waiting).toMatchObject({
      replaces: original,
      message: expect.stringContaining('edited'),
      execution: { status: 'completed', idempotency_key: 'offer', input: { text: '5% discount' } },
    });
    expect((await app.getChain(original)).payload.text).toBe('5% discount');
    expect((await app.getChain(original)).receipt.result.supersedes).toBe(original);
    expect(await proposeSend('15% discount', { idempotency_key: 'offer' })).toBe(edited.id);
    expect(getDetail(await proposeSend('15% discount'))).toMatchObject({
      status: 'awaiting_approval',
      flags: [{ code: 'superseded_before' }],
    });
    expect(outbox.sent).toEqual(['5% discount']);
  });

  test('an edit that is refused leaves the request as it was', async () => {
    const { app, proposeSend, getDetail } = await startWithOutbox();
    const id = await proposeSend('one');
    await expect(app.workspace.gate.editAction(id, { text: 5 })).rejects.toEqual(
      matchRefusal('invalid_input'),
    );
    expect(getDetail(id).status).toBe('awaiting_approval');
  });

  test('rejection works offline, and another account needs a new review', async () => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    const [first, second] = [await proposeSend('one'), await proposeSend('two')];
    outbox.account = null;
    app.workspace.gate.rejectActions([first], '');
    expect(getDetail(second).hold).toMatchObject({ code: 'not_connected', review: false });

    outbox.account = 'sam@work.example';
    expect(() => app.clickApprove(second)).toThrow(matchRefusal('credential_changed'));
    app.workspace.gate.prepareStaleActions();
    await app.workspace.gate.waitUntilIdle();
    expect(getDetail(getDetail(second).superseded_by)).toMatchObject({
      status: 'awaiting_approval',
      hold: null,
      flags: [
        { code: 'account_changed', message: expect.stringMatching(/sam@home.example to sam@work.example/) },
      ],
    });
    expect(outbox.sent).toEqual([]);
  });
});

describe('a set', () => {
  test('runs in the order approved, and a failure does not stop unrelated actions', async () => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    const [a, b, c, d] = [
      await proposeSend('a'),
      await proposeSend('b'),
      await proposeSend('c'),
      await proposeSend('d'),
    ];
    outbox.replies.push(SENT, REFUSED);
    await app.approveAndWait(c, a, d, b);
    expect(outbox.sent).toEqual(['c', 'a', 'd', 'b']);
    expect([c, a, d, b].map((id) => getDetail(id).ending?.code)).toEqual([
      undefined,
      'refused',
      undefined,
      undefined,
    ]);
    expect(new Set([a, b, c, d].map((id) => getDetail(id).authority.decision.decision_id)).size).toBe(4);
  });

  test('is approved whole or not at all, and never with a dangerous action in it', async () => {
    const { app, proposeSend, getDetail } = await startWithOutbox();
    const [a, duplicate, gone] = [await proposeSend('a'), await proposeSend('a'), await proposeSend('b')];
    await app.requestOk('DELETE', `/v1/actions/${gone}`);
    expect(() => app.clickApprove(a, gone)).toThrow(matchRefusal('not_pending'));
    expect(() => app.clickApprove(a, duplicate)).toThrow(matchRefusal('needs_own_review'));
    expect(getDetail(a)).toMatchObject({ status: 'awaiting_approval', authority: { decision: null } });
  });

  test('of writes in one lane runs one at a time', async () => {
    const { app, outbox, getDetail } = await startWithOutbox();
    const ids = [];
    for (const text of ['a', 'b'])
      ids.push((await app.proposeAction(SEND, { text, lane: 'repo' })).execution.execution_id);
    const release = outbox.holdNextCall();
    for (const id of ids) app.clickApprove(id);
    expect(ids.map((id) => getDetail(id).status)).toEqual(['working', 'queued']);
    release(REFUSED);
    expect((await app.waitForAction(ids[1])).execution.status).toBe('completed');
  });
});

describe('the switches', () => {
  test('a pause lets what was admitted finish, holds the rest, and the approval lapses', async () => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    const [a, b, c] = [await proposeSend('a'), await proposeSend('b'), await proposeSend('c')];
    const release = outbox.holdNextCall();
    app.clickApprove(a, b);
    app.workspace.gate.setPaused(true);
    release(SENT);
    await app.workspace.gate.waitUntilIdle();
    expect([a, b].map((id) => getDetail(id).status)).toEqual(['completed', 'queued']);
    expect(() => app.clickApprove(c)).toThrow(matchRefusal('paused'));
    await app.restartWorkspace();
    await expect(proposeSend('d')).rejects.toEqual(matchRefusal('paused'));

    app.advanceClock(6 * MINUTE_MS);
    app.workspace.gate.setPaused(false);
    expect(getDetail(b).ending.code).toBe('lapsed');
    expect(outbox.sent).toEqual(['a']);
  });

  test('a paused agent stops alone', async () => {
    const { app, proposeSend } = await startWithOutbox();
    const id = await proposeSend('a');
    app.workspace.agents.setStatus(app.agent.id, 'paused');
    await expect(proposeSend('b')).rejects.toEqual(matchRefusal('agent_paused'));
    expect(() => app.clickApprove(id)).toThrow(matchRefusal('agent_paused'));
    expect((await app.pairAgent('Other').proposeAction(SEND, { text: 'c' })).execution.status).toBe(
      'awaiting_approval',
    );
    app.workspace.agents.setStatus(app.agent.id, 'active');
    expect((await app.approveAndWait(id)).execution.status).toBe('completed');
  });

  test('revoking an agent ends its token and its requests permanently', async () => {
    const { app, proposeSend, getDetail } = await startWithOutbox();
    const id = await proposeSend('a');
    app.workspace.agents.setStatus(app.agent.id, 'revoked');
    expect(getDetail(id).ending.code).toBe('agent_revoked');
    await expect(proposeSend('b')).rejects.toMatchObject({ status: 401 });
    expect(() => app.workspace.agents.setStatus(app.agent.id, 'active')).toThrow(
      matchRefusal('agent_revoked'),
    );
  });

  test('a grant that is taken away stops what was already pending', async () => {
    const { app, proposeSend } = await startWithOutbox();
    const id = await proposeSend('a');
    app.workspace.agents.setGrants(app.agent.id, { capabilities: [], repositories: [], audit: false });
    expect(() => app.clickApprove(id)).toThrow(matchRefusal('not_granted'));
  });

  test('step-up is demanded where it is set, and recorded in the decision', async () => {
    const { app, proposeSend, getDetail } = await startWithOutbox();
    const { gate, policies, stepUp } = app.workspace;
    const before = await proposeSend('a');
    await stepUp.setPassphrase('correct horse', undefined, null);
    policies.set(SEND, { ...DEFAULT_POLICY, step_up: true });
    await gate.waitUntilIdle();
    const reviewed = getDetail(getDetail(before).superseded_by);
    expect(() => gate.approveActions([reviewed])).toThrow(matchRefusal('step_up_required'));
    await expect(stepUp.verifyPassphrase('wrong horse')).rejects.toEqual(matchRefusal('wrong_passphrase'));

    gate.approveActions([reviewed], {
      method: 'passphrase',
      credential_id: await stepUp.verifyPassphrase('correct horse'),
    });
    await gate.waitUntilIdle();
    const chain = await app.getChain(reviewed.id);
    expect(chain.decision).toMatchObject({
      approval: 'step_up_and_exact_preview',
      authentication: { method: 'passphrase' },
    });
    expect(verifyChain(chain, await app.requestOk('GET', '/v1/keys')).problems).toEqual([]);
  });
});

test('a request whose later duplicate has since been sent needs an approval of its own', async () => {
  const { app, outbox, proposeSend } = await startWithOutbox();
  const [first, duplicate, other] = [
    await proposeSend('Quote'),
    await proposeSend('Quote'),
    await proposeSend('Other'),
  ];
  await app.approveAndWait(duplicate);
  expect(() => app.clickApprove(first, other)).toThrow(matchRefusal('needs_own_review'));
  expect(outbox.sent).toEqual(['Quote']);
});

test('nothing is signed with a date before its key was made', async () => {
  const { app, proposeSend, getDetail } = await startWithOutbox();
  const [approved, rejected] = [await proposeSend('one'), await proposeSend('two')];
  app.advanceClock(HOUR_MS);
  await app.workspace.vault.rotateKey();
  app.advanceClock(-HOUR_MS);
  expect(() => app.clickApprove(approved)).toThrow(matchRefusal('clock_behind'));
  app.workspace.gate.rejectActions([rejected], '');
  const manifest = await app.requestOk('GET', '/v1/keys');
  expect(getDetail(rejected).authority.decision.decided_at).toBe(manifest.keys[1].created_at);

  app.advanceClock(HOUR_MS);
  await app.approveAndWait(approved);
  expect(verifyChain(await app.getChain(approved), manifest).problems).toEqual([]);
});
