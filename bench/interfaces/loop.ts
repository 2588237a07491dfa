/** A load generator: pairs as an agent, then keeps `CONCURRENCY` proposals in flight until it is killed. */
import { connect } from '../../client/client.ts';
import { pair } from '../../client/pair.ts';

const CONCURRENCY = 200;
const MAX_DURATION_MS = 60_000;

const [socket] = process.argv.slice(2);
const { token } = await pair({ name: 'Loop', socket, onCode: () => process.send?.('asked') });
const agent = connect({ socket, token });
const deadlineMs = Date.now() + MAX_DURATION_MS;

async function proposeUntilDeadline(): Promise<void> {
  const proposal = { capability: 'agent.plan.prepare', input: { title: 'Again', steps: ['And again'] } };
  while (Date.now() < deadlineMs) await agent.propose(proposal).catch(() => undefined);
}

const loops = Array.from({ length: CONCURRENCY }, proposeUntilDeadline);
process.send?.('looping');
await Promise.all(loops);
process.disconnect?.();
