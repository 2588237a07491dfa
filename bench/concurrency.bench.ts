/** The throughput of the agent API with many agents at once, relative to one agent. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { connectMinimal } from '../client/client.ts';
import { ECHO_CAPABILITY } from './echo-provider.ts';
import { computeMedian, createMinRatioLine, type Line } from './line.ts';
import { measureElapsedMs } from './timing.ts';

const AGENT_COUNT = 20;
const TEXT = 'The figure for the renewal is in the attached terms. '.repeat(19);
/** The two cases run in alternating batches. One agent's total stays below its rate limit's burst. */
const BATCHES = { warmUp: 3, measured: 7, actions: 300 };

type AgentClient = ReturnType<typeof connectMinimal>;

export default async function runBenchmark(): Promise<Line[]> {
  const app = fork(join(import.meta.dirname, 'concurrency/app.ts'), [`${AGENT_COUNT}`]);
  const [{ home, tokens }] = (await once(app, 'message')) as [{ home: string; tokens: string[] }];
  const clients = tokens.map((token) => connectMinimal({ home, token }));

  let proposalCount = 0;
  /** Each agent waits for one receipt before its next proposal. */
  async function runAgent(client: AgentClient, actionCount: number): Promise<void> {
    for (let index = 0; index < actionCount; index += 1) {
      const input = { text: `${++proposalCount} ${TEXT}` };
      const { receipt } = await client.propose({ capability: ECHO_CAPABILITY, input });
      if (!receipt) throw new Error('An action got no receipt');
    }
  }

  async function measureActionsPerSecond(agents: readonly AgentClient[]): Promise<number> {
    const elapsedMs = await measureElapsedMs(async () => {
      await Promise.all(agents.map((client) => runAgent(client, BATCHES.actions / agents.length)));
      // History indexes actions later, and a batch must not leave that work to the next one.
      app.send('index');
      await once(app, 'message');
    });
    return (BATCHES.actions / elapsedMs) * 1000;
  }

  const samples = { many: [] as number[], one: [] as number[] };
  for (let batchIndex = 0; batchIndex < BATCHES.warmUp + BATCHES.measured; batchIndex += 1) {
    samples.many.push(await measureActionsPerSecond(clients));
    samples.one.push(await measureActionsPerSecond(clients.slice(0, 1)));
  }
  app.disconnect();
  await once(app, 'exit');
  return [
    createMinRatioLine(2, {
      name: `Actions a second from ${AGENT_COUNT} agents at once, against one agent`,
      ours: computeMedian(samples.many.slice(BATCHES.warmUp)),
      baseline: computeMedian(samples.one.slice(BATCHES.warmUp)),
      unit: 'actions/s',
    }),
  ];
}
