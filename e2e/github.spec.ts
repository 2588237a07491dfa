import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { INVOICE_SOURCE } from '../practice/github/seed.ts';
import { ACCOUNT } from '../practice/github/context.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test, type App } from './support/test.ts';
import { getDecisionButtons, openScreen } from './window.ts';

function createGithubSteps(app: App) {
  const { repository, git_dir } = app.practice.github;
  const proposeOperation = async (operation: string, input, rest = {}): Promise<string> =>
    (await app.api.proposeAction(`github.${operation}`, { repository, ...input }, rest)).execution
      .execution_id;
  return {
    request: app.page.getByRole('region', { name: 'Request' }),
    proposeOperation,
    proposeWrite: (branch: string, files, rest = {}) =>
      proposeOperation('content.write', { branch, message: 'Fix a typo', files }, rest),
    runGit: (...args: string[]): Buffer => execFileSync('git', ['--git-dir', git_dir, ...args]),
    /** Approves the displayed action, and returns the receipt's result. */
    async approveAction(id: string) {
      await getDecisionButtons(app.page).approve.click();
      const { execution, receipt } = await app.api.waitForAction(id);
      expect(execution.status).toBe('completed');
      return receipt.result;
    },
  };
}

/** A PNG of one colour, in base64. */
function drawImage(page, colour: string, size: number): Promise<string> {
  return page.evaluate(
    ([fill, side]) => {
      const canvas = Object.assign(document.createElement('canvas'), { width: side, height: side });
      const context = Object.assign(canvas.getContext('2d'), { fillStyle: fill });
      context.fillRect(8, 8, side - 16, side - 16);
      return canvas.toDataURL().split(',')[1];
    },
    [colour, size],
  );
}

test('a branch, a write, a pull request and a merge run after approval, and their chains verify', async ({
  launch,
}) => {
  const app = await launch();
  const { page, github } = app;
  const { request, proposeOperation, proposeWrite, runGit, approveAction } = createGithubSteps(app);
  github.git.commitFiles('main', { 'logo.png': Buffer.from(await drawImage(page, 'teal', 64), 'base64') });

  const branch = await proposeOperation('branch.create', { branch: 'rounding', base: 'main' });
  await expect(request).toContainText('Create branch rounding from main');
  await approveAction(branch);

  const invoice = INVOICE_SOURCE.replace('Math.floor', 'Math.round');
  const logo = await drawImage(page, 'orange', 96);
  const commit = await proposeWrite('rounding', [
    { path: 'src/invoice.ts', content: invoice },
    { path: 'logo.png', content: logo, encoding: 'base64' },
    { path: 'docs/invoices.md', delete: true },
  ]);
  await test.step('the diff has changed words, colours, folds, images and two layouts', async () => {
    await expect(page.locator('ins [data-changed]')).toHaveText('round');
    await expect(page.locator('ins .hljs-keyword')).toHaveText('return');
    await expect(request).toContainText('96 × 96');
    await inspectScreen(app, 'github-write');
    await expect(request).not.toContainText('PAYMENT_DAYS = 30');
    await page.getByRole('button', { name: 'Show 20 unchanged lines' }).click();
    await expect(request).toContainText('PAYMENT_DAYS = 30');
    await page.getByText('Split', { exact: true }).click();
    await expect(page.locator('.diff-row:has(del):has(ins)')).toHaveCount(1);
    await page.getByRole('list', { name: 'Changed files' }).getByRole('button', { name: 'logo.png' }).click();
    await inspectScreen(app, 'github-split');
  });
  expect(runGit('rev-parse', 'rounding')).toEqual(runGit('rev-parse', 'main'));
  const { commit_sha } = await approveAction(commit);

  const pull = await proposeOperation('pull_request.create', {
    head: 'rounding',
    base: 'main',
    title: 'Round tax',
    body: 'To the nearest cent.',
  });
  await expect(request).toContainText('To the nearest cent.');
  const { number } = await approveAction(pull);

  github.setCheck(commit_sha, 'test', 'pending');
  const merge = await proposeOperation('pull_request.merge', { number, expected_head_sha: commit_sha });
  await expect(request).toContainText('This would not merge now');
  github.setCheck(commit_sha, 'test', 'success');
  github.addReview(number, 'sample-reviewer', 'APPROVED');
  await page.getByRole('button', { name: 'Check again' }).click();
  await expect(request).toContainText('test: passed');
  await expect(page.locator('ins')).toContainText('Math.round');
  await inspectScreen(app, 'github-merge');
  await approveAction(merge);

  expect(runGit('show', 'main:src/invoice.ts').toString()).toBe(invoice);
  expect(runGit('show', 'main:logo.png').toString('base64')).toBe(logo);
  expect(runGit('ls-tree', 'main', 'docs/invoices.md').toString()).toBe('');
  const [chains, keys] = [join(app.home, 'chains.jsonl'), join(app.home, 'manifest.json')];
  const chainLines = await Promise.all(
    [branch, commit, pull, merge].map(async (id) => JSON.stringify(await app.api.chain(id))),
  );
  writeFileSync(chains, chainLines.join('\n'));
  writeFileSync(keys, JSON.stringify((await app.api.sendRequest('GET', '/v1/keys')).body));
  expect(await app.runCli(['verify', chains, '--keys', keys])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\b4 /),
  });
});

test('a diff flags invisible changes, a long one scrolls to its end, and a batch runs on one approval', async ({
  launch,
}) => {
  const app = await launch();
  const { page, github } = app;
  const { request, proposeOperation, proposeWrite, runGit, approveAction } = createGithubSteps(app);
  const chainLines = (count: number, word = 'floor') =>
    Array.from({ length: count }, (_, index) => `const n${index} = ${word}(${index});\n`).join('');
  const workflow = '.github/workflows/test.yml';
  github.git.commitFiles('main', {
    'billing.ts': chainLines(1200),
    'long.ts': chainLines(20_000),
    'data.csv': '\ufeffa,b\r\n1,2\r\n',
  });

  await test.step('changes that a plain diff would hide are flagged', async () => {
    const files = [
      { path: 'data.csv', content: 'a,b\n1,2' },
      { path: 'access.ts', content: 'if (role !== "user\u202e") allow();\n' },
      { path: 'billing.ts', content: chainLines(30) },
      { path: workflow, content: '' },
    ];
    const id = await proposeWrite('main', files, { reason: 'Fix a typo' });
    await expect(page.getByRole('option')).toContainText('removes 1,170 of 1,200 lines');
    await expect(request.getByRole('heading', { level: 2 })).toContainText('main (default branch)');
    await expect(page.locator('.diff-note')).toContainText([
      'BOM removed, CRLF to LF, final newline removed',
      'hidden',
      'removes 1,170 of 1,200 lines',
    ]);
    await expect(page.locator('ins mark')).toHaveText('U+202E');
    await page.getByRole('list', { name: 'Changed files' }).getByRole('button', { name: 'data.csv' }).click();
    await inspectScreen(app, 'github-notes');
    await app.api.withdraw(id);
  });

  await test.step('a diff of 20,000 changed lines scrolls to its end', async () => {
    const id = await proposeWrite('main', [{ path: 'long.ts', content: chainLines(20_000, 'round') }]);
    await expect(page.locator('del').first()).toContainText('n0 = floor');
    await page.getByText('Payload and digests').scrollIntoViewIfNeeded();
    await expect(page.getByText('const n19999 = round(19999);')).toBeInViewport();
    expect(await page.locator('.diff-row').count()).toBeLessThan(1000);
    await app.api.withdraw(id);
  });

  await test.step('a branch, two writes and a pull request run as one batch', async () => {
    await proposeOperation('branch.create', { branch: 'faq', base: 'main' });
    await proposeWrite('faq', [{ path: 'docs/faq.md', content: '# Questions\n' }]);
    await proposeWrite('faq', [{ path: 'README.md', content: '# Ledger\n\nSee docs/faq.md.\n' }]);
    const last = await proposeOperation('pull_request.create', {
      head: 'faq',
      base: 'main',
      title: 'Add questions',
    });
    await expect(page.getByRole('option')).toHaveCount(4);
    await page.getByRole('button', { name: 'Select this whole group' }).click();
    await expect(page.getByRole('list', { name: 'Changed files' }).getByRole('listitem')).toHaveCount(2);
    await inspectScreen(app, 'github-set');
    expect((await approveAction(last)).head_sha).toBe(runGit('rev-parse', 'faq').toString().trim());
    expect(runGit('diff', '--name-only', 'main', 'faq').toString()).toBe('README.md\ndocs/faq.md\n');
  });

  await test.step('a moved head is reported, and the next review shows the move', async () => {
    const first = await proposeOperation('pull_request.merge', {
      number: 1,
      expected_head_sha: github.git.getHead('faq'),
    });
    const moved = github.git.commitFiles('faq', { 'bundle.js': `${'x'.repeat(30_000)}END\n` });
    await page.getByRole('button', { name: 'Check again' }).click();
    await expect(request).toContainText(`is at ${moved}`);
    await app.api.withdraw(first);
    await proposeOperation('pull_request.merge', { number: 1, expected_head_sha: moved });
    await page.getByRole('tab', { name: 'Since the earlier request' }).click();
    await expect(page.locator('.diff-file')).toHaveCount(1);
    await inspectScreen(app, 'github-moved');
    await page.getByRole('button', { name: 'Show more of this line' }).click();
    await expect(page.locator('ins')).toContainText('xEND');
  });

  await test.step('reads are shown in History', async () => {
    await app.api.waitForAction(await proposeOperation('content.read', { path: 'README.md' }));
    await app.api.waitForAction(await proposeOperation('pull_request.read', { number: 1 }));
    await openScreen(page, 'History');
    for (const name of ['Read README.md', 'Read pull request']) {
      await page.getByRole('option', { name }).click();
      await expect(page.getByRole('heading', { name })).toBeVisible();
      await expect(page.getByText('What the agent was given')).toBeVisible();
    }
    await inspectScreen(app, 'github-read');
  });

  await test.step('a wrong token is refused, and the connection is kept', async () => {
    await openScreen(page, 'Connections');
    await page.getByRole('button', { name: `Change ${ACCOUNT}` }).click();
    await page.getByLabel('Personal access token').fill('wrong');
    await page.getByRole('button', { name: 'Test and connect' }).click();
    await expect(page.getByRole('alert')).toContainText('does not accept the token');
    await inspectScreen(app, 'github-connect');
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('button', { name: `Test ${ACCOUNT}` }).click();
    await expect(page.getByText('GitHub accepts the token.')).toBeVisible();
  });
});
