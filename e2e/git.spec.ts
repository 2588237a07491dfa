import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitFile, createAgentGit } from '../electron/providers/git/testing/agent-git.ts';
import { lacksGitea, startGitea } from '../electron/providers/git/testing/gitea.ts';
import { runGit, startHttpBackend } from '../electron/providers/git/testing/http-backend.ts';
import { lacksFeatures } from '../shared/testing/system-features.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

test.skip(lacksFeatures('a POSIX shell', 'symbolic links'));

function prepareAgent(app) {
  const directory = join(app.home, '..', 'agent');
  mkdirSync(directory);
  const startGit = createAgentGit(directory, { home: app.home, token: app.practice.token });
  const listOpenActions = async () => app.callChannel('actions.inbox');
  const waitForPending = async () => {
    await expect.poll(listOpenActions).toMatchObject([{ status: 'awaiting_approval' }]);
    return (await listOpenActions())[0];
  };
  const approveAction = ({ id, input_hash }) =>
    app.callChannel('actions.approve', { actions: [{ id, input_hash }] });
  return { directory, checkout: join(directory, 'checkout'), startGit, waitForPending, approveAction };
}

test('a branch that is pushed to the practice repository can get a pull request', async ({ launch }) => {
  const app = await launch();
  const { directory, checkout, startGit, waitForPending, approveAction } = prepareAgent(app);
  const { remote_url, repository } = app.practice.github;
  expect(await startGit(directory, ['clone', remote_url, checkout])).toMatchObject({ code: 128 });
  expect(await startGit(directory, ['clone', `countersign::${remote_url}`, checkout])).toMatchObject({
    code: 0,
  });
  const commit = commitFile(checkout, 'docs/taxes.md');
  const pushed = startGit(checkout, ['push', 'origin', 'HEAD:agent/taxes']);
  await waitForPending();
  await app.page.getByRole('button', { name: 'Approve', exact: true }).click();
  expect(await pushed).toMatchObject({ code: 0 });
  const input = { repository, head: 'agent/taxes', base: 'main', title: 'Explain taxes' };
  const { execution } = await app.api.proposeAction('github.pull_request.create', input);
  await approveAction(await waitForPending());
  await app.api.waitForAction(execution.execution_id);
  expect(app.github.pulls.at(-1)).toMatchObject({ head: 'agent/taxes', head_sha: commit });

  app.github.protectBranch('main', { required_reviews: 1, enforce_admins: true });
  const refused = startGit(checkout, ['push', 'origin', 'main']);
  const pending = await waitForPending();
  expect((await app.callChannel('actions.detail', { id: pending.id })).payload.review.refs).toMatchObject([
    { is_protected: true },
  ]);
  await approveAction(pending);
  expect(await refused).toEqual({ code: 1, output: expect.stringContaining('remote: error: GH006') });
});

for (const [name, startServer] of Object.entries({
  'git http-backend': startHttpBackend,
  Gitea: startGitea,
})) {
  test(`${name} gets the approved ids once, and nothing else, even if the app is killed`, async ({
    launch,
  }) => {
    test.skip(name === 'Gitea' && lacksGitea(), 'Gitea is installed with micromamba, on Linux');
    test.slow();
    const app = await launch();
    const { directory, checkout, startGit, waitForPending, approveAction } = prepareAgent(app);
    const server = await startServer(join(directory, 'server'));
    try {
      const remote = await server.createRepository('app');
      const { page } = app;
      await page.getByRole('navigation').getByRole('button', { name: 'Connections' }).click();
      await page.getByRole('button', { name: 'Add a git host…' }).click();
      await page.getByLabel('Host', { exact: true }).fill('http://git.example.com');
      await page.getByLabel('User name').fill(server.settings.username);
      await page.getByLabel('Token', { exact: true }).fill(server.settings.token);
      await page.getByRole('button', { name: 'Save' }).click();
      await expect(page.getByRole('dialog').getByRole('alert')).toContainText('https');
      if (name !== 'Gitea') await inspectScreen(app, 'git-host-dialog');
      await page.getByLabel('Host', { exact: true }).fill(server.settings.server);
      await page.getByRole('button', { name: 'Save' }).click();
      await page.getByRole('list', { name: 'Git hosts' }).scrollIntoViewIfNeeded();
      if (name !== 'Gitea') await inspectScreen(app, 'git-hosts');

      const startPush = () => startGit(checkout, ['push', 'origin', 'HEAD:refs/heads/main']);
      const pushAndApprove = async () => {
        const running = startPush();
        await approveAction(await waitForPending());
        return running;
      };
      expect(await startGit(directory, ['clone', `countersign::${remote.url}`, checkout])).toMatchObject({
        code: 0,
      });
      const first = commitFile(checkout, 'first.txt');
      const second = commitFile(checkout, 'second.txt');
      expect(await pushAndApprove()).toMatchObject({ code: 0 });
      expect(remote.listRefs()).toBe(`refs/heads/main ${second}`);
      expect(
        await startGit(directory, ['clone', '--depth=1', `countersign::${remote.url}`, 'shallow']),
      ).toMatchObject({ code: 0 });
      expect(runGit(join(directory, 'shallow'), ['rev-list', 'origin/main'])).toBe(second);

      commitFile(checkout, 'rejected.txt');
      const rejected = startPush();
      await app.callChannel('actions.reject', { ids: [(await waitForPending()).id], note: 'Not today.' });
      expect(await rejected).toEqual({ code: 1, output: expect.stringContaining('Not today.') });
      expect(remote.listRefs()).toBe(`refs/heads/main ${second}`);

      const last = commitFile(checkout, 'last.txt');
      const overtaken = startPush();
      const pending = await waitForPending();
      runGit(remote.directory, ['update-ref', 'refs/heads/main', first]);
      await approveAction(pending);
      expect(await overtaken).toEqual({ code: 1, output: expect.stringContaining('remote_moved') });

      remote.writeHook('pre-receive', 'echo "The branch is frozen"; exit 1');
      expect(await pushAndApprove()).toEqual({
        code: 1,
        output: expect.stringContaining('remote: The branch is frozen'),
      });
      expect(remote.listRefs()).toBe(`refs/heads/main ${first}`);

      // The server updates the ref, and holds its reply until the app is dead.
      const [log, release] = [join(directory, 'received'), join(directory, 'release')];
      remote.writeHook('pre-receive', 'true');
      remote.writeHook(
        'post-receive',
        `cat >> '${log}'; timeout 60 sh -c "until [ -e '${release}' ]; do sleep 0.05; done"`,
      );
      const interrupted = startPush();
      const killed = await waitForPending();
      await approveAction(killed);
      await expect.poll(() => existsSync(log)).toBe(true);
      await app.stop({ kill: true });
      expect(await interrupted).toEqual({ code: 1, output: expect.stringContaining('connection_lost') });
      writeFileSync(release, '');
      await app.start();
      await expect
        .poll(async () => (await app.api.waitForAction(killed.id)).receipt?.result, { timeout: 30_000 })
        .toMatchObject({ confirmed_by: 'evidence', updates: [{ old_oid: first, new_oid: last }] });
      expect(await startPush()).toEqual({ code: 0, output: expect.stringContaining('up-to-date') });
      expect(readFileSync(log, 'utf8')).toBe(`${first} ${last} refs/heads/main\n`);
      // A spare quarantine may wait for the next push, and holds no object.
      const entries = readdirSync(join(app.home, 'git/quarantine'), { recursive: true, withFileTypes: true });
      const files = entries
        .filter((entry) => entry.isFile() && statSync(join(entry.parentPath, entry.name)).size > 0)
        .map(({ name }) => name);
      expect(files.filter((name) => name !== 'HEAD' && name !== 'alternates')).toEqual([]);
    } finally {
      await server.close();
    }
  });
}
