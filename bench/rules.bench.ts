/** The policy decision for a command, with 1,000 saved rules and with 10. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openTestVault } from '../electron/custody/testing/vault.ts';
import { tryCommand } from '../electron/rules/dry-run.ts';
import { openWorkspace, type Workspace } from '../electron/workspace/workspace.ts';
import { hostCommand } from '../shared/providers/host/capabilities.ts';
import { createMaxRatioLine, type Line } from './line.ts';
import { measureInterleaved } from './timing.ts';

const DECISIONS_PER_SAMPLE = 1000;
const SAMPLE_COUNT = 21;

/** All the rules have the command's project and program, so that scope alone excludes none. */
async function openWithRules(home: string, project: string, ruleCount: number): Promise<Workspace> {
  mkdirSync(home);
  const workspace = openWorkspace(await openTestVault({ home }), { log: console.error, timers: false });
  const rules = Array.from({ length: ruleCount }, (_, index) => ({
    effect: index % 5 === 0 ? ('deny' as const) : ('allow' as const),
    capability: hostCommand.id,
    project,
    bounds: { commands: [{ tokens: ['mytool', `task-${ruleCount - index}`], prefix: true }] },
  }));
  workspace.rules.editor.saveRules({ rules }, 'editor');
  return workspace;
}

/** The command is analysed beforehand, since that time does not depend on the rules and would hide theirs. */
async function createSampler({ rules, registry, policies }: Workspace, cwd: string): Promise<() => void> {
  const { payload, flags } = await tryCommand(rules, { command: 'mytool task-1 --all | tail -n 5', cwd });
  const provider = registry.requireProvider(hostCommand.id);
  return () => {
    for (let count = 0; count < DECISIONS_PER_SAMPLE; count += 1) {
      const { effect } = policies.evaluateAction(provider, payload, { agentId: 'agent', flags });
      if (effect !== 'allow') throw new Error(`Expected the effect allow, received ${effect}`);
    }
  };
}

export default async function runBenchmark(): Promise<Line[]> {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-bench-')));
  const project = join(directory, 'project');
  mkdirSync(join(project, '.git'), { recursive: true });
  const large = await openWithRules(join(directory, 'large'), project, 1000);
  const small = await openWithRules(join(directory, 'small'), project, 10);
  try {
    const samplers = [await createSampler(large, project), await createSampler(small, project)] as const;
    const times = await measureInterleaved(SAMPLE_COUNT, ...samplers);
    return [createMaxRatioLine(2, { name: '1,000 decisions with 1,000 rules against 10', ...times })];
  } finally {
    await Promise.all([large.close(), small.close()]);
    rmSync(directory, { recursive: true });
  }
}
