/** A durable pause, approval, effect and signed receipt, against LangGraph's durable interrupt and resume. */
import { execSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openTestVault } from '../electron/custody/testing/vault.ts';
import { openWorkspace } from '../electron/workspace/workspace.ts';
import { ECHO_CAPABILITY, echoProvider } from './echo-provider.ts';
import { createMaxRatioLine, computeMedian, type Line } from './line.ts';

const PEER_DIRECTORY = join(import.meta.dirname, 'langgraph');
const TEXT = 'The figure for the renewal is in the attached terms. '.repeat(19);
/** The two implementations run in alternating batches, under the same disk and CPU load. */
const BATCHES = { warmUp: 3, measured: 10, rounds: 100 };

export default async function runBenchmark(): Promise<Line[]> {
  if (!existsSync(join(PEER_DIRECTORY, 'node_modules')))
    execSync('npm ci', { cwd: PEER_DIRECTORY, stdio: ['ignore', 2, 2] });
  const home = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  const vault = await openTestVault({ home });
  const workspace = openWorkspace(vault, { log: console.error, extensions: echoProvider, timers: false });
  const { token } = workspace.agents.createAgent('Bench', {
    capabilities: [ECHO_CAPABILITY],
    repositories: [],
    audit: false,
  });
  const env = { ...process.env, LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' };
  const peer = fork(join(PEER_DIRECTORY, 'peer.js'), [home, TEXT], { execArgv: [], env });

  let proposalCount = 0;
  async function measureRound(): Promise<number> {
    const { gate } = workspace;
    const start = performance.now();
    const action = await gate.proposeAction(workspace.authenticateToken(token), {
      capability: ECHO_CAPABILITY,
      input: { text: `${++proposalCount} ${TEXT}` },
    });
    gate.approveActions([action]);
    if (!(await gate.waitForAnswer(action.id, 10_000)).receipt) throw new Error('The action got no receipt');
    return performance.now() - start;
  }

  const samples: number[] = [];
  const peerSamples: number[] = [];
  const commitsBefore = vault.db.commits;
  for (let batchIndex = -BATCHES.warmUp; batchIndex < BATCHES.measured; batchIndex += 1) {
    if (batchIndex === 0) samples.length = peerSamples.length = 0;
    for (let n = 0; n < BATCHES.rounds; n += 1) samples.push(await measureRound());
    peer.send(BATCHES.rounds);
    peerSamples.push(...((await once(peer, 'message')) as [number[]])[0]);
  }
  const commits = (vault.db.commits - commitsBefore) / proposalCount;

  peer.kill();
  await workspace.close();
  rmSync(home, { recursive: true });
  const baseline = computeMedian(peerSamples);
  return [
    {
      name: 'Pause, approve, effect and receipt, against LangGraph',
      ours: computeMedian(samples),
      baseline,
      unit: 'ms',
      target: '3x faster',
      met: computeMedian(samples) * 3 <= baseline,
    },
    createMaxRatioLine(1, {
      name: 'Synced commits for that action',
      ours: commits,
      baseline: 3,
      unit: 'commits',
    }),
  ];
}
