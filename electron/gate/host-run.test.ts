import { expect, test } from 'vitest';
import { HOUR_MS, MINUTE_MS } from '../../shared/time.ts';
import { HOST_RUN, startWithOutbox } from './testing/outbox.ts';

async function startHostRun() {
  const { app, proposeSend } = await startWithOutbox();
  const id = (await app.proposeAction(HOST_RUN, { text: 'deploy' })).execution.execution_id;
  const claimAction = (actionId = id) => app.requestOk('POST', `/v1/actions/${actionId}/claim`);
  const reportResult = (body) => app.requestOk('POST', `/v1/actions/${id}/report`, body);
  return { app, send: proposeSend, id, claimAction, reportResult };
}

test('the grant can be claimed once, after approval, and the receipt says who reported', async () => {
  const { app, id, claimAction, reportResult } = await startHostRun();
  await expect(claimAction()).rejects.toMatchObject({ code: 'not_approved' });
  await expect(reportResult({ status: 'completed' })).rejects.toMatchObject({ code: 'not_claimed' });
  const waiting = app.waitForAction(id);
  app.clickApprove(id);
  expect((await waiting).execution.status).toBe('approved');

  const claims = await Promise.allSettled([claimAction(), claimAction(), claimAction()]);
  expect(claims.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  const done = await reportResult({ status: 'completed', output: { url: 'https://app.example' } });
  expect(done.receipt.result.confirmed_by).toBe('agent');
  expect(done.execution.result_preview.url).toBe('https://app.example');
  expect((await reportResult({ status: 'completed' })).receipt).toEqual(done.receipt);
  await expect(reportResult({ status: 'failed_safe', message: 'no' })).rejects.toMatchObject({
    code: 'already_ended',
  });
});

test('an approval that is not claimed in five minutes lapses', async () => {
  const { app, id, claimAction } = await startHostRun();
  app.clickApprove(id);
  app.advanceClock(6 * MINUTE_MS);
  await expect(claimAction()).rejects.toMatchObject({ code: 'not_approved' });
  expect((await app.waitForAction(id)).ending.code).toBe('lapsed');
});

test('an approval does not outlive the key that signed it', async () => {
  const { app, id, claimAction } = await startHostRun();
  app.clickApprove(id);
  const { vault } = app.workspace;
  const [{ key_id }] = vault.signer.getManifest().keys;
  await vault.rotateKey();
  await vault.revokeKey(key_id);
  await expect(claimAction()).rejects.toMatchObject({ code: 'decision_invalid' });
});

test('a claim with no report becomes unknown, and a late report settles it', async () => {
  const { app, id, claimAction, reportResult } = await startHostRun();
  app.clickApprove(id);
  await claimAction();
  await app.advanceClockAndRunTasks(2 * HOUR_MS);
  expect((await app.waitForAction(id)).execution.status).toBe('outcome_unknown');
  expect((await reportResult({ status: 'completed' })).execution.status).toBe('completed');
});

test('an agent cannot claim or report a class that the gate runs', async () => {
  const { app, send, claimAction } = await startHostRun();
  const id = await send('one');
  await expect(claimAction(id)).rejects.toMatchObject({ code: 'not_host_run' });
  await expect(
    app.requestOk('POST', `/v1/actions/${id}/report`, { status: 'completed' }),
  ).rejects.toMatchObject({
    code: 'not_host_run',
  });
});

test('what a policy approved cannot be claimed once its class has been set to ask', async () => {
  const { app } = await startWithOutbox();
  const refund = { id: 'billing.refund', label: 'Refund' };
  app.workspace.providers.host.declareCapability({ ...refund, approval: 'allow' });
  const { execution } = await app.proposeAction(refund.id, { cents: 500 });
  expect(execution.status).toBe('approved');
  app.workspace.providers.host.updateCapability({ ...refund, approval: 'ask' });
  await expect(app.requestOk('POST', `/v1/actions/${execution.execution_id}/claim`)).rejects.toMatchObject({
    code: 'policy_changed',
  });
});
