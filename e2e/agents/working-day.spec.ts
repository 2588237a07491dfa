/** A developer's day with four sandboxed agents in two projects, from the first prompt to the evening's questions. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolveBuiltFile } from '../../client/built-file.ts';
import { createMessage } from '../../electron/providers/mail/testing/messages.ts';
import { inspectScreen } from '../support/inspect.ts';
import { listSentMail } from '../support/process.ts';
import { getDecisionButtons, openScreen } from '../window.ts';
import { CODEX_INTERACTIVE, createPatchStep, trustCodexProject } from './support/codex.ts';
import { expect, test } from './support/test.ts';

const BRANCH = 'agent/rounding';
const CUSTOMER = 'kim@gallery.example';
const MESSAGE_ID = '<k2@gallery.example>';
/** The connection is rejected, and the run's network namespace has only loopback. */
const SCRIPTS = { test: 'echo passed', rates: 'curl --silent https://rates.example/today.json' };

function createEditSteps(file_path, old_string, addition) {
  return [
    { tool: 'Read', input: { file_path } },
    { tool: 'Edit', input: { file_path, old_string, new_string: `${old_string} ${addition}` } },
  ];
}

/** `ledger` is a clone of the practice repository, and `shop` has no remote. */
function createProjects(home, { git_dir, remote_url }) {
  const [ledger, shop] = ['ledger', 'shop'].map((name) => join(realpathSync(home), name));
  const runGit = (cwd, ...args) =>
    execFileSync('git', args, { cwd, env: { HOME: home, PATH: process.env.PATH }, stdio: 'pipe' });
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  writeFileSync(join(home, '.npmrc'), 'update-notifier=false\n');
  runGit(home, 'clone', git_dir, ledger);
  runGit(ledger, 'remote', 'set-url', 'origin', remote_url);
  mkdirSync(shop);
  writeFileSync(join(shop, 'package.json'), JSON.stringify({ scripts: SCRIPTS }));
  writeFileSync(join(shop, 'prices.csv'), 'item,price\nPoster,40\n');
  runGit(shop, 'init', '--initial-branch=main');
  runGit(shop, 'add', '.');
  runGit(shop, 'commit', '--message=Start');
  trustCodexProject(home, shop);
  return { ledger, shop };
}

test('four sandboxed agents work in two projects for a day', async ({ connectProgram }) => {
  const { app, home, startRun, addProgram } = await connectProgram('claude-code', { hook: true });
  const startCodexRun = await addProgram('codex');
  const { page } = app;
  const { repository } = app.practice.github;
  const { ledger, shop } = createProjects(home, app.practice.github);
  const { approve, reject } = getDecisionButtons(page);
  const dialog = page.getByRole('dialog');
  const getButton = (name) => page.getByRole('button', { name, exact: true });
  const getRow = (text) => page.getByRole('listbox').getByRole('option').filter({ hasText: text });
  const launcher = [process.execPath, resolveBuiltFile('bin/countersign.cjs'), 'run', '--home', app.home];
  const wrapCommand = (argv) => [...launcher, '--', ...argv];
  const decideRequest = async (text, button) => {
    await getRow(text).click({ timeout: 60_000 });
    await button.click();
    await expect(getRow(text)).toBeHidden();
  };

  const guide = join(ledger, 'docs/invoices.md');
  const pusher = startRun(
    [
      { shell: `git switch -c ${BRANCH}` },
      ...createEditSteps(guide, 'whole cents.', 'Tax is rounded down.'),
      { shell: `git commit -am "Explain rounding" && git push -u origin ${BRANCH}` },
      {
        mcp: 'github_pull_request_create',
        input: { repository, head: BRANCH, base: 'main', title: 'Rounding', body: '' },
      },
      ...['Second', 'Third', 'Fourth'].map((subject) => ({
        shell: `git commit --allow-empty -m ${subject} && git push && git pull && git status -sb`,
      })),
    ],
    { cwd: ledger, wrapCommand },
  );
  const cleaner = startRun(
    [{ shell: 'npm test' }, { shell: 'npm run rates' }, { shell: 'git reset --hard' }],
    { cwd: shop, wrapCommand },
  );
  const builder = startCodexRun(
    [
      createPatchStep('*** Add File: notes.md\n+Prices include tax.'),
      { shell: 'npm test' },
      { shell: 'rm -rf build' },
    ],
    { cwd: shop, wrapCommand, ...CODEX_INTERACTIVE },
  );

  await test.step('tests and edits do not ask, and each request names its agent and project', async () => {
    await expect(getRow(BRANCH)).toContainText(/Push 1 commit.*Claude Code.*ledger/);
    await expect(getRow('rates.example')).toContainText(/Claude Code.*shop/);
    await expect(getRow('rm -rf')).toContainText(/Codex.*shop/);
    await expect(getRow('')).toHaveCount(3);
    await inspectScreen(app, 'working-day-inbox');
  });

  await test.step('a new host and destructive commands ask', async () => {
    await decideRequest('rates.example', reject);
    await decideRequest('git reset --hard', approve);
    await expect(page.getByRole('log')).toContainText('Run git reset --hard');
    await decideRequest('rm -rf', approve);
    await expect.poll(() => builder.results).toHaveLength(3);
    await builder.killProcessGroup();
    expect(await cleaner.exitCode).toBe(0);
  });

  await test.step('a rule is suggested for repeated pushes, one click makes it, and git follows its upstream', async () => {
    await decideRequest('Push 1 commit', approve);
    await decideRequest('Open pull request', approve);
    await getRow('Push 1 commit').click();
    await approve.click();
    await expect.poll(() => pusher.results.join()).toContain('] Second');
    await openScreen(page, 'Rules');
    await expect(page.getByRole('list', { name: 'Suggested rules' })).toContainText(
      /Allow pushes.*Would have saved [23] prompts/,
    );
    await inspectScreen(app, 'working-day-suggestion');
    await openScreen(page, 'Inbox');
    await decideRequest('Push 1 commit', getButton('Approve and allow similar'));
    expect(await pusher.exitCode).toBe(0);
    expect(pusher.results.at(-1)).toContain(`## ${BRANCH}...origin/${BRANCH}`);
    expect([pusher.output, ...pusher.results].join('\n')).not.toMatch(/error|sandbox denied/);
  });

  await test.step('the mission that is drafted for the project covers its pushes', async () => {
    await openScreen(page, 'History');
    await getRow('calls without a click').filter({ hasText: 'ledger' }).click();
    await getButton('New mission for this project…').click();
    await expect(dialog).toContainText(new RegExp(`Push commits.*${BRANCH}`));
    await inspectScreen(app, 'working-day-mission');
    await dialog.getByRole('button', { name: 'Authorise' }).click();
    await expect(dialog).toBeHidden();
  });

  await test.step('an agent finds a customer’s mail, and answers it with a file', async () => {
    const { address } = app.mail.settings;
    const headers = { From: CUSTOMER, To: address, Subject: 'Poster prices', 'Message-ID': MESSAGE_ID };
    app.mail.folders.INBOX.add(createMessage(headers, 'What do your posters cost?'));
    await openScreen(page, 'Agents');
    await page
      .locator('.card', { hasText: 'Claude Code' })
      .getByRole('button', { name: 'Edit grants' })
      .click();
    await page.getByLabel(`Read ${address}`).check();
    await getButton('Save grants').click();
    await openScreen(page, 'Inbox');
    const reply = {
      in_reply_to: MESSAGE_ID,
      body: 'The list is attached.',
      attachments: [{ path: 'prices.csv' }],
    };
    const mailer = startRun(
      [
        { mcp: 'email_message_search', input: { query: 'poster' } },
        { mcp: 'email_message_read', input: { message_id: MESSAGE_ID } },
        { mcp: 'email_send_external', input: reply },
      ],
      { cwd: shop, wrapCommand },
    );
    await decideRequest(CUSTOMER, approve);
    expect(await mailer.exitCode).toBe(0);
    expect(listSentMail(app.practice)).toHaveLength(1);
  });

  await test.step('History says what ran without a click, and under which rule', async () => {
    await openScreen(page, 'History');
    await getButton('Show activity').click();
    const { by_project } = await app.callChannel('history.totals', {});
    expect(new Set(by_project.map(({ key }) => key))).toEqual(new Set([ledger, shop]));
    await page.getByRole('button', { name: 'Done by rule, policy or sandbox' }).click();
    await page.getByRole('searchbox').fill('invoices.md');
    await getRow('Edit docs/invoices.md in ledger').click();
    await expect(page.getByText('Approved because it ran in the sandbox')).toBeVisible();
    await openScreen(page, 'Rules');
    await page
      .getByRole('listitem')
      .filter({ hasText: 'Allow pushes' })
      .getByRole('button', { name: 'Used 1 time' })
      .click();
    await expect(getRow('')).toHaveText([/Push 1 commit/]);
    await getRow('Push').click();
    await expect(page.getByRole('main')).toContainText('Because of this rule');
  });

  await test.step('erasing what mentions the customer also reaches the search that listed their mail', async () => {
    await page.getByRole('searchbox').fill(CUSTOMER);
    await expect(getRow('')).toHaveText([/^Send/, /^Read/, /^Search/]);
    await getButton('Erase results…').click();
    await getButton('Erase content').click();
    await expect(page.getByRole('log')).toContainText('Erased the content of 3 actions');
  });
});
