/** How often recorded coding sessions ask, if each prompt is answered with "Approve and allow similar". */
import { realpathSync } from 'node:fs';
import { createTemporaryHome, openTestVault } from '../electron/custody/testing/vault.ts';
import {
  createTranscriptCalls,
  replayCalls,
  type Call,
} from '../electron/providers/host/shell/testing/replay.ts';
import { replayInSandbox } from '../electron/runs/testing/replay.ts';
import { openWorkspace, type Workspace } from '../electron/workspace/workspace.ts';
import { referenceMissing } from '../shared/testing/reference.ts';
import { createMaxRatioLine, type Line } from './line.ts';

type Replay = (workspace: Workspace, token: string, calls: readonly Call[]) => Promise<unknown[]>;

async function countPromptsIn100Calls(replay: Replay): Promise<number> {
  const calls = createTranscriptCalls(realpathSync(createTemporaryHome()));
  const vault = await openTestVault({ home: createTemporaryHome() });
  const workspace = openWorkspace(vault, { log: console.error, timers: false });
  const { token } = workspace.agents.createAgent('Claude Code', {
    capabilities: ['*'],
    repositories: [],
    audit: false,
  });
  const prompts = await replay(workspace, token, calls);
  await workspace.close();
  return (100 * prompts.length) / calls.length;
}

export default async function measurePrompts(): Promise<Line[]> {
  if (referenceMissing) return [];
  const scale = { baseline: 100, unit: 'prompts' };
  return [
    createMaxRatioLine(0.15, {
      name: 'Prompts in 100 calls of recorded coding sessions, against asking for each',
      ours: await countPromptsIn100Calls(replayCalls),
      ...scale,
    }),
    createMaxRatioLine(0.05, {
      name: 'Prompts in 100 calls of those sessions in the sandbox, with hosts and pushes, against asking for each',
      ours: await countPromptsIn100Calls(replayInSandbox),
      ...scale,
    }),
  ];
}
