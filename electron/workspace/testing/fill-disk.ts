/** Run in a small file system of its own: fills it while a call is under way, and prints what was seen. */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openTestVault } from '../../custody/testing/vault.ts';
import { createOutbox, SEND, SENT } from '../../gate/testing/outbox-provider.ts';
import { toInternalErrorRefusal } from '../../store/internal-errors.ts';
import { openWorkspace } from '../workspace.ts';

const [home] = process.argv.slice(2);
const { outbox, providers } = createOutbox();
const openTestWorkspace = async () =>
  openWorkspace(await openTestVault({ home }), {
    log() {},
    extensions: { listProviders: () => providers },
    timers: false,
  });
let workspace = await openTestWorkspace();
const { token } = workspace.agents.createAgent('Agent', {
  capabilities: ['*'],
  repositories: [],
  audit: false,
});
const proposeSend = (text) =>
  workspace.gate.proposeAction(workspace.authenticateToken(token), { capability: SEND, input: { text } });
const getResultCode = (attempt) =>
  Promise.resolve()
    .then(attempt)
    .then(
      () => 'accepted',
      (error) => toInternalErrorRefusal(error).code,
    );
const getStatuses = () => [inFlight, pending].map(({ id }) => workspace.actions.get(id).status);

const [inFlight, pending] = [await proposeSend('under way'), await proposeSend('pending')];
const release = outbox.holdNextCall();
workspace.gate.approveActions([inFlight]);

const filler = join(home, 'filler');
const filled = await Promise.resolve()
  .then(() => writeFileSync(filler, Buffer.alloc(2 ** 24)))
  .catch((error) => error.code);
release(SENT);
await workspace.gate.waitUntilIdle();
await workspace.runDueTasks();
const whileFull = {
  propose: await getResultCode(() => proposeSend('refused')),
  approve: await getResultCode(() => workspace.gate.approveActions([pending])),
  statuses: getStatuses(),
};

rmSync(filler);
await workspace.runDueTasks();
await workspace.close();
workspace = await openTestWorkspace();
const afterwards = {
  statuses: getStatuses(),
  hold: workspace.vault.custody.getHoldReason(),
  faults: (await workspace.vault.custody.auditLog()).faults,
};
console.log(JSON.stringify({ filled, whileFull, afterwards, sent: outbox.sent }));
await workspace.close();
