import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  checkProperty,
  joinFragments,
  mutateJson,
  mutateText,
  tryParse,
} from '../../../shared/testing/fuzz.ts';
import { parseRule } from '../parse-rule.ts';
import { createCommandRule, createTempDirectory, EDIT, startRulesHarness } from '../testing/harness.ts';
import { importProgramRules, importRulesFile } from './index.ts';

const tokenList = fc
  .array(joinFragments(Array.from('ab-. "\'\\#,()[]=;é'), 4), { maxLength: 3 })
  .map((tokens) => ['tool', ...tokens]);
const starlarkRule = fc.tuple(tokenList, fc.constantFrom(', ', ', # ]\r\n  ')).map(([tokens, separator]) => {
  const pattern = tokens.map((token) => JSON.stringify(token)).join(separator);
  return { tokens, text: `prefix_rule(pattern = [${pattern}], decision = "forbidden")\n` };
});
const bashPermission = tokenList.map((tokens) => ({
  tokens,
  text: `Bash(${tokens.map((token) => `'${token.replaceAll("'", `'"'"'`)}'`).join(' ')}:*)`,
}));
const formatSettings = (permission) => JSON.stringify({ permissions: { deny: [permission] } });
const RULES_FILE = {
  schema: 'countersign-rules/v1',
  rules: [
    createCommandRule('allow', 'make test', {
      project: '/srv/shop',
      expires_at: '2099-01-01T00:00:00Z',
      note: 'a',
    }),
    { effect: 'ask', capability: EDIT, bounds: { paths: ['src/**'] }, agent: 'Test agent' },
    { effect: 'allow', capability: 'browser.research.read', bounds: { hosts: ['*.example.org'] } },
    { effect: 'deny', capability: 'email.send.external', bounds: { recipients: ['*@example.org'] } },
  ],
};

test('an imported command keeps its tokens, and a mutated file gives a coded refusal or rules that are stable', async () => {
  const { rules } = (await startRulesHarness()).workspace;
  const home = createTempDirectory();
  const paths = { codex: '.codex/rules/a.rules', 'claude-code': '.claude/settings.json', file: 'rules.json' };
  async function importText(source, text) {
    const path = join(home, paths[source]);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    const imported = await (source === 'file'
      ? importRulesFile(rules, path)
      : importProgramRules(rules, source, { home, env: {} }));
    return imported.rules.map(({ definition }) => definition);
  }
  expect(await importText('file', JSON.stringify(RULES_FILE))).toHaveLength(RULES_FILE.rules.length);

  const valid = fc.oneof(
    starlarkRule.map(({ text, tokens }) => ['codex', text, tokens]),
    bashPermission.map(({ text, tokens }) => ['claude-code', formatSettings(text), tokens]),
  );
  await checkProperty(80, valid, async ([source, text, tokens]) =>
    expect(await importText(source, text)).toMatchObject([
      { effect: 'deny', bounds: { commands: [{ tokens, prefix: true }] } },
    ]),
  );

  const permission = fc.oneof(
    bashPermission.map(({ text }) => text),
    fc.constantFrom('Edit(./src/**)', 'Write(*.lock)', 'WebFetch(domain:example.org)', 'mcp__db__*'),
  );
  const mutated = fc.oneof(
    fc.tuple(
      fc.constant('codex'),
      mutateText(
        starlarkRule.map(({ text }) => text),
        ['r"', '"""', '["a"],', '(', ')'],
      ),
    ),
    fc.tuple(
      fc.constant('claude-code'),
      mutateText(permission, ['..', '**', '$', '!', '|']).map(formatSettings),
    ),
    fc.tuple(
      fc.constant('file'),
      mutateJson(RULES_FILE).map((file) => JSON.stringify(file)),
    ),
    fc.tuple(fc.constant('file'), mutateText(fc.constant(JSON.stringify(RULES_FILE)), ['//', '\\ud83d'])),
  );
  await checkProperty(240, mutated, async ([source, text]) => {
    for (const definition of (await tryParse(() => importText(source, text))) ?? []) {
      const { effect, capability, bounds, agent_id, project, expires_at, note } = definition;
      expect(parseRule(rules, { effect, capability, bounds, agent_id, project, expires_at, note })).toEqual(
        definition,
      );
    }
  });
});
