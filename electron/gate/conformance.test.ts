import { expect, test } from 'vitest';
import { getReferenceChainErrors, getReferenceErrors } from '../../shared/testing/reference-schemas.ts';
import { referenceMissing } from '../../shared/testing/reference.ts';
import { DAY_MS } from '../../shared/time.ts';
import { LOST, REFUSED, SENT, startWithOutbox } from './testing/outbox.ts';

test.skipIf(referenceMissing)(
  'all ten objects, as the gate emits them, fit the reference schemas',
  async () => {
    const { app, outbox, proposeSend, getDetail } = await startWithOutbox();
    const errors = [];
    const statuses = new Set();
    async function checkActions(...ids) {
      for (const id of ids) {
        const { execution, interruption } = await app.waitForAction(id, 0);
        statuses.add(execution.status);
        errors.push(...getReferenceErrors('mission-desktop-execution/v1', execution));
        if (interruption)
          errors.push(...getReferenceErrors('mission-authority-interruption/v1', interruption));
      }
    }

    const ids = [];
    for (const text of ['sent', 'refused', 'lost', 'rejected']) ids.push(await proposeSend(text));
    const [sent, refused, lost, rejected] = ids;
    await checkActions(...ids);
    const release = outbox.holdNextCall();
    outbox.replies.push(REFUSED, LOST);
    app.clickApprove(sent, refused);
    await checkActions(sent, refused);
    release(SENT);
    await app.workspace.gate.waitUntilIdle();
    await app.approveAndWait(lost);
    app.workspace.gate.rejectActions([rejected], 'No');
    await checkActions(...ids);
    await app.advanceClockAndRunTasks(8 * DAY_MS);

    const chain = await app.getChain(sent);
    const [outcome] = JSON.parse(JSON.stringify(getDetail(sent).outcomes));
    errors.push(
      ...getReferenceChainErrors(chain),
      ...getReferenceErrors('mission-receipt-signature/v1', chain.receipt.signature),
      ...getReferenceErrors('mission-decision/v2', getDetail(rejected).authority.decision),
      ...getReferenceErrors('mission-outcome/v1', outcome),
      ...getReferenceErrors('mission-public-key-manifest/v1', await app.requestOk('GET', '/v1/keys')),
    );
    expect(errors).toEqual([]);
    expect(statuses).toEqual(
      new Set([
        'awaiting_approval',
        'working',
        'queued',
        'completed',
        'failed_safe',
        'outcome_unknown',
        'revoked',
      ]),
    );
  },
);
