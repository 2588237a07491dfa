import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { REGISTRY_HOSTS } from '../shared/providers/network/known-hosts.ts';
import { openRun } from '../client/runs/open-run.ts';
import { createAgentApi } from './support/api.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { openScreen } from './window.ts';

function createProject(name) {
  const project = join(realpathSync(createTemporaryHome()), name);
  mkdirSync(join(project, '.git'), { recursive: true });
  writeFileSync(join(project, '.git/HEAD'), 'ref: refs/heads/main\n');
  return project;
}

test.skip(process.platform !== 'linux', 'The sandbox is tested only on Linux');

test('runs are told apart, ask for hosts, survive a restart, and are widened and stopped', async ({
  launch,
}) => {
  const app = await launch();
  const getButton = (name) => app.page.getByRole('button', { name, exact: true });
  const getRow = (text) => app.page.getByRole('listbox').getByRole('option').filter({ hasText: text });
  const getRun = (text) =>
    app.page.getByRole('list', { name: 'Live runs' }).getByRole('listitem').filter({ hasText: text });
  const [storefront, billing] = ['storefront', 'billing'].map(createProject);

  // This run has no process, so no connection is ever made to the hosts that it is allowed.
  const run = await openRun({
    home: app.home,
    token: app.practice.token,
    project: storefront,
    command: ['claude'],
    createView: () => ({ writable_paths: [storefront], hidden_paths: [app.home], readable_paths: [] }),
  });
  const sandboxed = app.runCli(['run', '--', 'sh', '-c', 'sleep 600 & sleep 600'], {
    cwd: billing,
    env: { HOME: createTemporaryHome() },
  });

  await test.step('a registry is allowed with its group, and a git host is rejected', async () => {
    const answers = [REGISTRY_HOSTS[0], 'git.example.org'].map((host) => run.requestConnection(host, 443));
    await getRow('git.example.org').click();
    await expect(getRow('git.example.org')).toContainText(`${run.id.slice(-4)}storefront`);
    await inspectScreen(app, 'runs-git-host');
    await getButton('Reject').click();
    await getRow(REGISTRY_HOSTS[0]).click();
    await expect(app.page.getByRole('main')).toContainText('the package registries');
    await inspectScreen(app, 'runs-registry');
    await getButton('Approve and allow similar').click();
    answers.push(...(await answers[0].then(() => [run.requestConnection(REGISTRY_HOSTS[2], 443)])));
    expect((await Promise.all(answers)).map(({ allowed }) => allowed)).toEqual([true, false, true]);
  });

  await test.step('an inline script runs without a click, and History says where', async () => {
    const api = createAgentApi({ socket: app.practice.socket, token: run.token });
    const { execution } = await api.proposeAction('host.command.run', {
      command: 'node -e "console.log(1)"',
      cwd: storefront,
    });
    await api.claim(execution.execution_id);
    await api.report(execution.execution_id, { status: 'completed' });
    await openScreen(app.page, 'History');
    await getRow('node -e').click();
    await expect(app.page.getByRole('main')).toContainText('from a sandboxed run');
    await inspectScreen(app, 'runs-history');
  });

  await test.step('a sandbox is widened, but not to the workspace', async () => {
    await openScreen(app.page, 'Agents');
    await expect(app.page.getByText('Confined', { exact: true })).toBeVisible();
    await getRun('storefront').getByRole('button', { name: 'Sandbox…' }).click();
    const dialog = app.page.getByRole('dialog');
    await dialog.getByLabel('Readable paths').fill(app.home);
    await dialog.getByLabel('Hosts').fill('api.example.org\n');
    await getButton('Save sandbox').click();
    await expect(dialog).toContainText('would expose');
    await inspectScreen(app, 'runs-widen');
    await dialog.getByLabel('Readable paths').fill('/opt/fixtures');
    await getButton('Save sandbox').click();
    await expect(app.page.getByRole('list', { name: 'Widened sandboxes' })).toContainText('/opt/fixtures');
    expect((await run.requestConnection('api.example.org', 443)).allowed).toBe(true);
    await expect(getRun('')).toHaveCount(2);
    await inspectScreen(app, 'runs-agents');
  });

  await test.step('both runs resume after a restart, and Stop ends one with its processes', async () => {
    await app.restart({ kill: true });
    await openScreen(app.page, 'Agents');
    await expect(getRun('')).toHaveCount(2);
    await getRun('billing').getByRole('button', { name: 'Stop…' }).click();
    await inspectScreen(app, 'runs-stop');
    await getButton('Stop run').click();
    // The command's output closes only when the background process has ended too.
    expect(await sandboxed).toMatchObject({ stderr: expect.stringContaining('stopped this run') });
    await run.close();
    await expect(app.page.getByText('Not confined')).toBeVisible();
  });
});
