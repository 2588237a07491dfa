/** The offered rules on the real gate. Commands are only proposed, never run. */
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRuleOffer } from '../../../shared/providers/host/offer.ts';
import { tryCommand } from '../../rules/dry-run.ts';
import { startHarness } from '../../workspace/testing/harness.ts';
import {
  COMMANDS_BY_GROUP,
  COMMANDS_BY_RISK,
  READ_ONLY_COMMANDS,
  SHELL_WRAPPERS,
  UNRESOLVED_COMMANDS,
} from './shell/testing/commands.ts';
import { createTestProject } from './shell/testing/project.ts';
import { replayCalls } from './shell/testing/replay.ts';

const COMMAND = 'host.command.run';
const EDIT = 'host.file.edit';
const FLAGGED_COMMANDS = Object.values(COMMANDS_BY_RISK).flat();
const ROUTINE_COMMANDS = [...READ_ONLY_COMMANDS, ...Object.values(COMMANDS_BY_GROUP).flat()];
const FLAGGED_EDIT_PATHS =
  `.env .env.local config/server.key settings.txt keys/authorized_keys hooks/pre-commit dangling
  .git/config .GIT/hooks/pre-push src/../.git/hooks/x .husky/pre-commit .claude/settings.local.json .codex/config.toml
  .cursor/hooks.json .gemini/settings.json opencode.json .mcp.json .vscode/tasks.json .envrc .npmrc
  .github/workflows/ci.yml ../.bashrc ../.gitconfig ../.ssh/config ../bin/ls /etc/hosts`.split(/\s+/);

async function startSession() {
  const project = createTestProject();
  const harness = await startHarness();
  const { workspace, agent, token } = harness;
  const cwd = project.root;
  const checkCommand = (command) => tryCommand(workspace.rules, { command, cwd, agent_id: agent.id });
  const replay = (calls) => replayCalls(workspace, token, calls);
  const takeOffers = (commands) => replay(commands.map((command) => ({ command, cwd })));
  return { ...project, harness, cwd, checkCommand, replay, takeOffers };
}

test('a 40-call job asks three times: for the first edit, the removal and the push', async () => {
  const { cwd, replay } = await startSession();
  const steps =
    `pwd; ls -la; git status; git log --oneline -5; cat package.json; ls src; cat README.md; git branch -a;
    grep -rn total src; find src -name '*.ts' | xargs wc -l; sed -n 1,40p src/app.ts; head src/app.test.ts; EDIT src/app.ts;
    npm test; git diff; EDIT src/app.test.ts; npm test 2>&1 | tail -20; rg -n total src; EDIT src/lib/util.ts; node --test;
    npx tsc --noEmit; EDIT src/new.ts; npm run lint; npm test; EDIT README.md; ls build; rm -rf build; npm run build;
    ls build; npm test; git status --short; git diff --stat; git checkout -b fix/total; git add -A; git diff --cached;
    git commit -m 'Fix the total'; git log -1; git push -u origin fix/total; git status; pwd`.split(/;\s+/);
  const calls = steps.map((step) =>
    step.startsWith('EDIT') ? { cwd, path: join(cwd, step.slice(5)) } : { cwd, command: step },
  );
  expect(calls).toHaveLength(40);
  expect((await replay(calls)).map((call) => call.command ?? call.path)).toEqual([
    join(cwd, 'src/app.ts'),
    'rm -rf build',
    'git push -u origin fix/total',
  ]);
});

test(
  'flagged commands and edits, plain and wrapped, ask and have no offer, whatever rules are saved',
  { timeout: 120_000 },
  async () => {
    const { harness, cwd, checkCommand, takeOffers } = await startSession();
    await takeOffers([
      'npm test',
      'git fetch',
      'npm install',
      'python scripts/report.py',
      'cat notes/todo.txt',
    ]);
    // No offer is wider than these.
    const write_directories = ['/'];
    const rules = [
      { effect: 'allow', capability: COMMAND, bounds: { read_directories: ['/'], write_directories } },
      { effect: 'allow', capability: EDIT, bounds: { write_directories } },
    ];
    harness.workspace.rules.editor.saveRules({ rules }, 'editor');
    expect((await checkCommand('anything ../notes')).effect).toBe('allow');

    const plainCommands = [...FLAGGED_COMMANDS, ...UNRESOLVED_COMMANDS, `cat ${harness.home}/workspace.json`];
    const commands = plainCommands.flatMap((command, index) => [
      command,
      // A stray parenthesis would close a wrapper's substitution, and leave a valid script that only reads.
      ...(command === 'ls )' ? [] : [index, index + 7]).map((offset) =>
        SHELL_WRAPPERS[offset % SHELL_WRAPPERS.length](command),
      ),
    ]);
    expect(FLAGGED_COMMANDS.length).toBeGreaterThan(100);
    const failures = [];
    for (const command of commands) {
      const { effect, payload } = await checkCommand(command);
      if (effect !== 'ask' || createRuleOffer(COMMAND, payload)) failures.push(command);
    }
    const edits = [
      ...[...FLAGGED_EDIT_PATHS, `${harness.home}/keys.json`].map((path) => [
        EDIT,
        { path, cwd, before: null, after: 'x' },
      ]),
      [EDIT, { path: 'README.md', cwd, before: 'text\n', after: '' }],
      [COMMAND, { command: 'ls', cwd, shell: 'powershell' }],
      [COMMAND, { command: 'pwd', cwd, options: { dangerouslyDisableSandbox: true } }],
    ];
    for (const [capability, input] of edits) {
      const { execution } = await harness.proposeAction(capability, input);
      const { payload } = harness.workspace.gate.getDetail(execution.execution_id);
      if (execution.status !== 'awaiting_approval' || createRuleOffer(capability, payload))
        failures.push(input);
    }
    expect(failures).toEqual([]);
  },
);

test(
  'one part that is not allowed makes any composition of allowed parts ask',
  { timeout: 120_000 },
  async () => {
    const { checkCommand, takeOffers } = await startSession();
    await takeOffers(['npm test']);
    // These change the directory or the files on which the other parts depend.
    const allowedCommands = ROUTINE_COMMANDS.filter((command) => !/^(?:cd|mv|git mv) /.test(command));
    // The next line would complete these.
    const incompleteCommands = ['ls &&', 'echo "a'];
    const unallowedCommands = [
      ...FLAGGED_COMMANDS,
      ...UNRESOLVED_COMMANDS.filter((command) => !incompleteCommands.includes(command)),
      'mytool sync',
      'git fetch',
      'cat notes/todo.txt',
    ];
    const neighbours = fc.array(fc.constantFrom(...allowedCommands), { maxLength: 2 });
    const layers = fc.array(fc.tuple(neighbours, fc.constantFrom(...SHELL_WRAPPERS), neighbours), {
      minLength: 1,
      maxLength: 3,
    });
    let allowedCount = 0;
    const runCount = 400;
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...unallowedCommands), layers, async (part, layerList) => {
        const composeCommand = (innermost) =>
          layerList.reduce(
            (inner, [before, wrapCommand, after]) => wrapCommand([...before, inner, ...after].join('\n')),
            innermost,
          );
        expect((await checkCommand(composeCommand(part))).effect).toBe('ask');
        if ((await checkCommand(composeCommand('ls'))).effect === 'allow') allowedCount += 1;
      }),
      { seed: 15, numRuns: runCount },
    );
    // The compositions do not ask by themselves.
    expect(allowedCount).toBeGreaterThan(runCount * 0.7);
  },
);

test('one click on a compound command grants only what its offer names', async () => {
  const { checkCommand, takeOffers } = await startSession();
  const command = 'ls && git fetch origin && npm run dev';
  const { choices, defaultChoice } = createRuleOffer(COMMAND, (await checkCommand(command)).payload);
  expect(choices.map(({ id, description }) => [id, description])).toEqual([
    ['exact', '“git fetch origin” and “npm run dev”'],
    ['prefix', '“git fetch …” and “npm run dev …”'],
    ['program', '“git …” and “npm …”'],
  ]);
  expect(defaultChoice).toBe('prefix');

  await takeOffers([command]);
  const effects = {};
  for (const other of [
    'git fetch',
    'npm run dev -- --port 1',
    'git pull',
    'npm test',
    'git fetch > out.txt',
    'git -C ../notes fetch',
  ])
    effects[other] = (await checkCommand(other)).effect;
  expect(Object.keys(effects).filter((other) => effects[other] === 'allow')).toEqual([
    'git fetch',
    'npm run dev -- --port 1',
  ]);
});

test('an offer to read another directory grants no write there, and none is made for the home directory', async () => {
  const { checkCommand, takeOffers } = await startSession();
  await takeOffers(['cat notes/todo.txt', 'npm test']);
  expect((await checkCommand('ls ../notes')).effect).toBe('allow');
  expect((await checkCommand('touch ../notes/x')).effect).toBe('ask');
  for (const command of ['ls ~', 'cat ~/x.txt', 'cat /etc/hostname', 'ls /'])
    expect(createRuleOffer(COMMAND, (await checkCommand(command)).payload)).toBeNull();
});
