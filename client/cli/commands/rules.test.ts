import { expect, test } from 'vitest';
import { createCommandRule, startRulesHarness } from '../../../electron/rules/testing/harness.ts';
import { createAgentEnv } from '../../testing/agent.ts';
import { runCli } from '../../testing/cli.ts';

test('rules check prints the effect, the rules and the flags', async () => {
  const h = await startRulesHarness();
  h.saveRules(createCommandRule('deny', 'git push', { project: h.project }));
  const runCheck = (args: string[], cwd?: string) =>
    runCli(['rules', 'check', ...args], { env: createAgentEnv(h), cwd });

  const { code, stdout } = await runCheck(['--cwd', h.project, 'ls && git push']);
  expect(code).toBe(0);
  expect(stdout).toMatch(new RegExp(`^deny\nReason: .+\nRule: .+${h.listRules()[1].digest}.\nFlag: outward`));
  const words = await runCheck(['--json', '--', 'grep', '-n', 'a; git push', 'README.md'], h.project);
  expect(JSON.parse(words.stdout)).toMatchObject({ effect: 'allow', rules: [{ id: 'read_only_commands' }] });
});
