import { startHarness } from '../../workspace/testing/harness.ts';
import { createOutbox, SEND } from './outbox-provider.ts';

export * from './outbox-provider.ts';

export async function startWithOutbox() {
  const { outbox, providers } = createOutbox();
  const app = await startHarness({ providers });
  /** Proposes a send, and gives its execution id. */
  const proposeSend = async (text: string, extra = {}) =>
    (await app.proposeAction(SEND, { text }, extra)).execution.execution_id as string;
  const getDetail = (id: string) => app.workspace.gate.getDetail(id);
  return { app, outbox, proposeSend, getDetail };
}
