import { expect, onTestFinished, test, vi } from 'vitest';
import { PROJECT_CODE_WARNING } from '../../shared/policy/rule-descriptor.ts';
import { describeRuleScope } from '../../shared/policy/rule-words.ts';
import { commandRules } from '../../shared/providers/host/rules.ts';
import { INTERPRETERS } from '../providers/host/shell/programs/interpreters.ts';
import { TOOLCHAINS } from '../providers/host/shell/programs/toolchains.ts';
import { createCommandRule, startRulesHarness } from './testing/harness.ts';

test("a rule for a toolchain, an interpreter or a script warns that it runs the project's code", () => {
  const listWarnings = (prefix) => commandRules.listWarnings(createCommandRule('allow', prefix).bounds);
  const programs = Object.keys({ ...INTERPRETERS, ...TOOLCHAINS }).flatMap((names) => names.split(/\s+/));
  for (const prefix of [...programs, 'cargo build', './run.sh', '/usr/bin/python3.14 x', 'timeout 5'])
    expect.soft(listWarnings(prefix), prefix).toContain(PROJECT_CODE_WARNING);
  for (const prefix of ['git fetch', 'gh pr view', '/bin/ls src']) expect(listWarnings(prefix)).toEqual([]);
});

test("a rule's expiry is in local time", () => {
  vi.stubEnv('TZ', 'Pacific/Auckland');
  onTestFinished(() => void vi.unstubAllEnvs());
  const scope = describeRuleScope({ project: null, expires_at: '2030-12-31T20:15:00.000Z' }, undefined, null);
  expect(scope).toMatch(/2031.*9[:.]15/);
});

test('a dry run gives the flags as the reason why a flagged command asks', async () => {
  const harness = await startRulesHarness();
  expect((await harness.checkCommand('git push --force')).reason).toMatch(/destructive.*outward/);
  expect((await harness.checkCommand('node -e x')).reason).toContain('inline_code');
  expect((await harness.checkCommand('mytool list')).reason).toContain('no rule matches');
  harness.saveRules(createCommandRule('deny', 'git push'));
  expect((await harness.checkCommand('git push')).reason).not.toContain('outward');
});
