/** An ordinary job of 40 tool calls in a new workspace. Every prompt is answered by one click in the window. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { resolveBuiltFile } from '../../client/built-file.ts';
import { getDecisionButtons } from '../window.ts';
import { CODEX_INTERACTIVE, createCodexStep, createPatchStep, trustCodexProject } from './support/codex.ts';
import { expect, test } from './support/test.ts';

const FILES = {
  '.gitignore': 'build\n',
  'README.md': '# Prices\n\nAdds up prices.\n',
  'package.json': JSON.stringify({
    type: 'module',
    scripts: { test: 'node total.test.js', build: 'mkdir -p build && cp src/*.js build' },
  }),
  'src/total.js': 'export const RATE = 0;\nexport const getTotal = (net) => net;\n',
  'total.test.js': `import assert from 'node:assert';
import { getTotal } from './src/total.js';
assert.equal(getTotal(100), 100);
console.log('passed');
`,
};
const REMOVAL = 'rm -rf build';
const PUSH = 'git push -u origin add-tax';

/** A string is a command. */
const JOB = [
  'pwd',
  'ls -la',
  'git status',
  'git log --oneline -5',
  'cat package.json',
  { read: 'README.md' },
  "find . -name '*.js' -not -path './.git/*'",
  'grep -rn getTotal src total.test.js',
  { read: 'src/total.js' },
  { read: 'total.test.js' },
  'wc -l src/*.js',
  'git branch -a',
  'npm test',
  'git checkout -b add-tax',
  {
    edit: 'total.test.js',
    before: 'assert.equal(getTotal(100), 100);',
    after: 'assert.equal(getTotal(100), 120);',
  },
  'npm test 2>&1 | tail -20',
  { edit: 'src/total.js', before: 'export const RATE = 0;', after: 'export const RATE = 20;' },
  'npm test',
  "sed -n '1,20p' src/total.js",
  {
    edit: 'src/total.js',
    before: 'export const getTotal = (net) => net;',
    after: 'export const getTotal = (net) => net + (net * RATE) / 100;',
  },
  'node total.test.js',
  'git diff',
  { edit: 'README.md', before: 'Adds up prices.', after: 'Adds up prices, with tax.' },
  { edit: 'README.md', before: '# Prices', after: '# Gross prices' },
  'npm run build',
  'ls build',
  'head -5 build/total.js',
  REMOVAL,
  'npm run build && ls -l build',
  'grep -rn "RATE" src | head',
  'npm test',
  'git status --short',
  'git diff --stat',
  'git add -A',
  'git diff --cached --stat',
  'git commit -m "Add tax to the total"',
  'git log --oneline -3',
  'git remote -v',
  PUSH,
  'git status -sb',
];

const STEP_FACTORIES = {
  'claude-code': (step, directory) => {
    if (typeof step === 'string') return { shell: step };
    if (step.read) return { tool: 'Read', input: { file_path: join(directory, step.read) } };
    const input = { file_path: join(directory, step.edit), old_string: step.before, new_string: step.after };
    return { tool: 'Edit', input };
  },
  codex: (step) => {
    if (step.edit)
      return createPatchStep(`*** Update File: ${step.edit}\n@@\n-${step.before}\n+${step.after}`);
    const cmd = step.read ? `cat ${step.read}` : step;
    // Codex's sandbox makes `.git` read-only, so a model asks to leave it for these.
    const escalation = /^git (checkout|add|commit|push)/.test(cmd) && {
      sandbox_permissions: 'require_escalated',
      justification: 'It writes to the repository.',
    };
    return createCodexStep('exec_command', { cmd, ...escalation });
  },
};

const VARIANTS = (['claude-code', 'codex'] as const).flatMap((program) => [
  { program, isSandboxed: false, maxPromptCount: 4 },
  { program, isSandboxed: true, maxPromptCount: 2 },
]);

for (const { program, isSandboxed, maxPromptCount } of VARIANTS) {
  const name = isSandboxed ? `${program} in the sandbox` : program;
  test(`${name} does a job of 40 calls with at most ${maxPromptCount} prompts, the removal and the push among them`, async ({
    connectProgram,
  }) => {
    const { app, home, projectDirectory, startRun } = await connectProgram(program, { hook: true });
    const runGit = (...args: string[]) =>
      execFileSync('git', args, {
        cwd: projectDirectory,
        env: { HOME: home, PATH: process.env.PATH },
        stdio: 'pipe',
      }).toString();
    for (const [name, content] of Object.entries(FILES)) {
      mkdirSync(dirname(join(projectDirectory, name)), { recursive: true });
      writeFileSync(join(projectDirectory, name), content);
    }
    writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    writeFileSync(join(home, '.npmrc'), 'update-notifier=false\n');
    const { git_dir, remote_url } = app.practice.github;
    const remote = isSandboxed ? git_dir : join(home, 'remote.git');
    if (!isSandboxed) runGit('init', '--bare', remote);
    runGit('remote', 'add', 'origin', isSandboxed ? remote_url : remote);
    runGit('add', '.');
    runGit('commit', '-m', 'Start');
    if (program === 'codex') trustCodexProject(home, projectDirectory);

    const launcher = [
      process.execPath,
      resolveBuiltFile('bin/countersign.cjs'),
      'run',
      '--home',
      app.home,
      '--',
    ];
    // A prompt of the program's own would stall the run, since nothing types an answer.
    const run = startRun(
      JOB.map((step) => STEP_FACTORIES[program](step, projectDirectory)),
      {
        ...(program === 'codex'
          ? CODEX_INTERACTIVE
          : { terminal: true, args: ['--permission-mode', 'default', 'Follow the script.'] }),
        wrapCommand: (argv) => [...(isSandboxed ? launcher : []), ...argv],
      },
    );
    const promptTitles = [];
    const findPrompt = async () =>
      (await app.callChannel('actions.inbox')).find(({ status }) => status === 'awaiting_approval');
    for (;;) {
      const isIdle = async () => run.results.length === JOB.length || (await findPrompt()) !== undefined;
      await expect.poll(isIdle, { intervals: [200], timeout: 120_000 }).toBe(true);
      const prompt = await findPrompt();
      if (!prompt) break;
      expect(prompt.capability, prompt.title).not.toBe('network.host.connect');
      promptTitles.push(prompt.title);
      await app.page.getByRole('main').getByRole('option').first().click();
      const { offer } = await app.callChannel('rules.for-action', { id: prompt.id });
      const allowSimilar = app.page.getByRole('button', { name: 'Approve and allow similar', exact: true });
      await (offer ? allowSimilar : getDecisionButtons(app.page).approve).click();
      await expect.poll(async () => (await findPrompt())?.id).not.toBe(prompt.id);
    }

    console.log(`${name} prompted for: ${promptTitles.join('; ')}`);
    expect(JOB).toHaveLength(40);
    expect(promptTitles.length).toBeLessThanOrEqual(maxPromptCount);
    const pushTitle = isSandboxed ? expect.stringMatching(/^Push .*add-tax/) : `Run ${PUSH}`;
    expect(promptTitles).toEqual(expect.arrayContaining([`Run ${REMOVAL}`, pushTitle]));
    expect(run.results[JOB.lastIndexOf('npm test')]).toContain('passed');
    expect(existsSync(join(projectDirectory, 'build/total.js'))).toBe(true);
    expect(runGit('--git-dir', remote, 'show', 'add-tax:README.md')).toBe(
      '# Gross prices\n\nAdds up prices, with tax.\n',
    );
  });
}
