import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createCommandRule, createTempDirectory, EDIT, startRulesHarness } from '../testing/harness.ts';
import { importProgramRules, importRulesFile, writeRulesFile } from './index.ts';

async function importSettings(program, path, text) {
  const h = await startRulesHarness();
  const home = createTempDirectory();
  expect(await importProgramRules(h.workspace.rules, program, { home, env: {} })).toMatchObject({
    paths: [],
  });
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), text);
  const result = await importProgramRules(h.workspace.rules, program, { home, env: {} });
  expect(h.listRules()).toHaveLength(1);
  const rules = result.rules.map(({ definition, description }) => `${definition.effect} ${description}`);
  return { h, result, rules, skipped: result.skipped.map(({ source }) => source) };
}

test('Claude Code’s permissions are converted, and the rest are listed with a reason', async () => {
  const unsupported = [
    'Bash(git * main)',
    'Bash(a && b)',
    'Bash(echo $X)',
    'Read(./.env)',
    'Edit(//etc/**)',
    'mcp__db__query',
    '',
  ];
  const permissions = {
    allow: [
      'Bash(npm run test:*)',
      'Bash(uv run pytest *)',
      "Bash(git commit -m 'a b')",
      'Edit(./src/**)',
      'WebFetch(domain:Example.org)',
      ...unsupported,
    ],
    ask: ['Write(*.lock)'],
    deny: ['Bash(rm -rf:*)', 'Bash(sudo *)', 'Bash(xargs:*)'],
    defaultMode: 'default',
  };
  const { h, result, rules, skipped } = await importSettings(
    'claude-code',
    '.claude/settings.json',
    JSON.stringify({ model: 'x', permissions }),
  );
  expect(rules).toEqual([
    'deny “rm -rf …”',
    'deny “sudo …”',
    'deny “xargs …”',
    'ask edits of **/*.lock or **/*.lock/**',
    'allow “npm run test …”',
    'allow “uv run pytest …”',
    'allow “git commit -m "a b"”',
    'allow edits of src/**',
    'allow web pages from example.org',
  ]);
  expect(skipped).toEqual(unsupported.map((text) => `allow: ${text}`));
  h.saveRules(...result.rules.map(({ definition }) => definition));
  const commands = ['uv run pytest -x', 'sudo ls', 'env rm -rf build', '/bin/rm -rf build', 'ls | xargs wc'];
  const checks = await Promise.all(commands.map((command) => h.checkCommand(command)));
  expect(checks.map(({ effect }) => effect)).toEqual(['allow', 'deny', 'deny', 'deny', 'deny']);
});

test('Codex’s prefix rules are converted without being evaluated', async () => {
  const text = String.raw`# Approved
prefix_rule(pattern=["cargo", "test"], decision="allow")
prefix_rule(
    pattern = ['git', ["push", "pull"]],  # both
    decision = "prompt",
    match = [["git", "push"], "git pull"],
)
prefix_rule(pattern=["rm", "a\"b"], decision="forbidden", justification="Use trash.")
prefix_rule(["make"])
TOOLS = ["a"]
prefix_rule(pattern=TOOLS)
prefix_rule(pattern=["a"], decision="maybe")
`.replaceAll('\n', '\r\n');
  const { result, rules, skipped } = await importSettings(
    'codex',
    '.codex/rules/default.rules',
    `\uFEFF${text}`,
  );
  expect(rules).toEqual([
    'allow “cargo test …”',
    'ask “git push …” or “git pull …”',
    String.raw`deny “rm "a\"b" …”`,
    'allow “make …”',
  ]);
  expect(result.rules[2].definition.note).toBe('Use trash.');
  expect(skipped).toHaveLength(3);
  await expect(
    importSettings('codex', '.codex/rules/a.rules', 'prefix_rule(pattern=["a"'),
  ).rejects.toMatchObject({
    code: 'invalid_rules_file',
  });
});

test('a rules file moves rules between workspaces, however an editor saved it', async () => {
  const [source, target] = [await startRulesHarness(), await startRulesHarness()];
  source.saveRules(
    createCommandRule('deny', 'make clean', { agent_id: source.agent.id, note: 'Ask Zoë.' }),
    { effect: 'allow', capability: EDIT, bounds: { paths: 'src/' }, project: source.project },
    createCommandRule('allow', 'make', { agent_id: source.pairAgent('Other').agent.id }),
  );
  const path = join(createTempDirectory(), 'rules.json');
  await writeRulesFile(source.workspace.rules, path);
  const text = readFileSync(path, 'utf8');
  const loadFile = (content) => (writeFileSync(path, content), importRulesFile(target.workspace.rules, path));

  const expected = await loadFile(text);
  expect(expected).toMatchObject({
    rules: [
      { definition: { agent_id: target.agent.id, note: 'Ask Zoë.' } },
      { definition: { project: source.project } },
    ],
    skipped: [{ reason: expect.stringContaining('"Other"') }],
  });
  const commented = `// Mine\n${text.replace(/\]\n\}/, '],\n}')}`.replaceAll('\n', '\r\n');
  for (const content of [`\uFEFF${commented}`, Buffer.from(`\uFEFF${text}`, 'utf16le')])
    expect(await loadFile(content)).toEqual(expected);

  const duplicateKey = text.replace('"effect"', '"effect": "ask", "effect"');
  for (const content of [
    '',
    text.slice(0, -9),
    '{}',
    '['.repeat(1e5),
    duplicateKey,
    Buffer.from(text, 'latin1'),
  ])
    await expect(loadFile(content)).rejects.toMatchObject({ code: 'invalid_rules_file' });
  expect(target.listRules()).toHaveLength(1);
});
