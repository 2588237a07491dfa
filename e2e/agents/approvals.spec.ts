import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { listSentMail } from '../support/process.ts';
import { getDecisionButtons } from '../window.ts';
import { DRIVERS, type RealProgram } from './support/drivers.ts';
import { expect, test } from './support/test.ts';

const NOTE = 'Wait until the contract is signed.';
const DEFAULT_CLIENT_TIMEOUT_MS = 60_000;

function createEmailStep(subject: string) {
  return { mcp: 'email_send_external', input: { to: ['dana@client.example'], subject, body: 'As agreed.' } };
}

for (const program of Object.keys(DRIVERS) as RealProgram[]) {
  test(`${program}, headless: an email is sent once, a commit is made, and a rejection brings its note`, async ({
    connectProgram,
  }) => {
    const { app, startRun } = await connectProgram(program);
    const { repository, git_dir } = app.practice.github;
    const request = app.page.getByRole('region', { name: 'Request' });
    const { approve, reject } = getDecisionButtons(app.page);
    const files = [{ path: 'docs/scripted.md', content: `Written by ${program}.\n` }];
    const run = startRun([
      createEmailStep('Quote 118'),
      { mcp: 'github_content_write', input: { repository, branch: 'main', message: 'Add a page', files } },
      createEmailStep('Invoice 119'),
    ]);

    await expect(request).toContainText('Quote 118');
    expect(listSentMail(app.practice)).toEqual([]);
    await approve.click();

    await expect(request).toContainText('docs/scripted.md');
    await approve.click();

    await expect(request).toContainText('Invoice 119');
    await app.page.getByLabel('Note to the agent').fill(NOTE);
    await reject.click();

    expect(await run.exitCode).toBe(0);
    expect(run.results).toEqual([
      expect.stringContaining('receipt_id'),
      expect.stringContaining('receipt_id'),
      expect.stringContaining(NOTE),
    ]);
    expect(run.results[2]).toMatch(/rejected/i);
    expect(listSentMail(app.practice)).toHaveLength(1);
    const committed = execFileSync('git', ['--git-dir', git_dir, 'show', 'main:docs/scripted.md']);
    expect(committed.toString()).toBe(files[0].content);
  });
}

test('the hook that allows our tools in Copilot CLI allows no other tool', async ({ connectProgram }) => {
  const { projectDirectory, startRun } = await connectProgram('copilot-cli');
  const run = startRun([{ mcp: 'action_list', input: {} }, { shell: 'touch denied.txt' }]);
  await run.exitCode;
  expect(run.results.map((result) => result.includes('Permission denied'))).toEqual([false, true]);
  expect(existsSync(join(projectDirectory, 'denied.txt'))).toBe(false);
});

test('one call outlasts the default timeout of an MCP client', async ({ connectProgram }) => {
  const programs = [await connectProgram('codex'), await connectProgram('opencode')];
  const runs = programs.map(({ startRun }) => startRun([createEmailStep('Quote 118')]));
  for (const { app } of programs) await expect(app.page.getByRole('main')).toContainText('Quote 118');
  await setTimeout(DEFAULT_CLIENT_TIMEOUT_MS + 2000);
  for (const { app } of programs) await getDecisionButtons(app.page).approve.click();
  for (const run of runs) {
    await run.exitCode;
    expect(run.results).toEqual([expect.stringContaining('receipt_id')]);
  }
});

test('interactive Claude Code shows no prompt of its own before ours', async ({ connectProgram }) => {
  const { app, startRun } = await connectProgram('claude-code');
  const args = ['--permission-mode', 'default', 'Follow the script.'];
  const run = startRun([createEmailStep('Quote 118')], { terminal: true, args });
  await getDecisionButtons(app.page).approve.click();
  // Interactive Claude Code makes the call an MCP task, whose result reaches the model in a later turn.
  await expect.poll(() => /receipt-\w+-\w+/.test(JSON.stringify(run.model.requests))).toBe(true);
  expect(listSentMail(app.practice)).toHaveLength(1);
});
