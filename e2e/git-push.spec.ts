import { execFile } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { lacksFeatures } from '../shared/testing/system-features.ts';
import { installRemoteHelper } from './support/git.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen } from './window.ts';

const TOKEN = ['ghp', 'u7Qm2Xc9Lr4Vb8Nz1Kd6Ht3Wy5Pf0Sa7Ej2G'].join('_');

test.skip(lacksFeatures('symbolic links'));

test('a push is reviewed by commit, a similar one runs by rule, and a force push with a secret asks', async ({
  launch,
}) => {
  const app = await launch();
  const { page, practice } = app;
  const home = join(dirname(app.home), 'agent');
  const checkout = join(home, 'ledger');
  const PATH = [installRemoteHelper(home), process.env.PATH].join(delimiter);
  const env = { PATH, HOME: home, COUNTERSIGN_HOME: app.home, COUNTERSIGN_TOKEN: practice.token };
  const runGit = (...args) => promisify(execFile)('git', ['-C', checkout, ...args], { env });
  const readRemoteTip = async () =>
    (await runGit('--git-dir', practice.github.git_dir, 'rev-parse', 'agent/rounding')).stdout;
  const readLocalTip = async () => (await runGit('rev-parse', 'HEAD')).stdout;
  const getButton = (name) => page.getByRole('button', { name, exact: true });
  const getList = (name) => page.getByRole('list', { name, exact: true });
  async function commitLines(message, linesByPath: Record<string, string | null>) {
    for (const [path, line] of Object.entries(linesByPath)) {
      if (line === null) rmSync(join(checkout, path));
      else appendFileSync(join(checkout, path), `${line}\n`);
    }
    await runGit('add', '--all');
    await runGit('commit', '--message', message);
  }
  mkdirSync(checkout);
  await runGit('clone', `countersign::${practice.github.remote_url}`, '.');
  await runGit('switch', '--create', 'agent/rounding');

  await test.step('approve and allow similar', async () => {
    await commitLines('Explain rounding\n\nTax is rounded down, which the guide did not say.', {
      'docs/invoices.md': 'Tax is rounded down.',
    });
    await commitLines('Link the guide', { 'README.md': 'See docs/invoices.md.' });
    const push = runGit('push', '--set-upstream', 'origin', 'HEAD');
    await expect(page.getByRole('heading', { name: /Push 2 commits to agent\/rounding/ })).toBeVisible();
    await expect(getList('Commits').getByRole('button')).toHaveText([
      /Link the guide.*agent@example.com/,
      /Explain rounding/,
    ]);
    await expect(page.getByText('See docs/invoices.md.')).toBeVisible();
    await inspectScreen(app, 'git-push');
    await getButton('Approve and allow similar').click();
    await push;
    await commitLines('Give an example', { 'docs/invoices.md': '10.9 cents become 10.' });
    await runGit('push');
    expect(await readRemoteTip()).toBe(await readLocalTip());
  });

  await test.step('reject a flagged force push', async () => {
    const remoteTip = await readRemoteTip();
    await runGit('reset', '--hard', 'HEAD~2');
    await commitLines('Add a client', {
      '.gitattributes': '* -diff',
      'src/client.ts': `export const token = '${TOKEN}';`,
    });
    await commitLines('Remove the client', {
      'src/client.ts': null,
      '.github/workflows/test.yml': '# Runs on each push.',
    });
    const push = runGit('push', '--force').catch((error) => error);
    await expect(getList('What is unusual').getByRole('listitem')).toHaveText([
      /force-pushes.*2 commits/,
      /secret.*src\/client\.ts/,
      /workflows\/test\.yml/,
    ]);
    await expect(getList('Dropped commits').getByRole('listitem')).toHaveText([
      /Give an example/,
      /Link the guide/,
    ]);
    await expect(getButton('Approve and allow similar')).toBeHidden();
    await inspectScreen(app, 'git-force-push');

    await getList('Commits')
      .getByRole('button', { name: /Add a client.*Secret/ })
      .click();
    await page.getByText(/export const token = '\[secret/).scrollIntoViewIfNeeded();
    await inspectScreen(app, 'git-commit');
    await expect(page.getByText(TOKEN)).toBeHidden();
    await getButton('Show secrets').click();
    await expect(page.getByText(TOKEN)).toBeVisible();
    await getDecisionButtons(page).reject.click();
    expect(await push).toMatchObject({ code: 1 });
    expect(await readRemoteTip()).toBe(remoteTip);
  });

  await test.step('History shows what the rule pushed', async () => {
    await openScreen(page, 'History');
    await page.getByRole('option', { name: /Push 1 commit to agent\/rounding/ }).click();
    await expect(page.getByText('10.9 cents become 10.')).toBeVisible();
  });
});
