import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { resolveBuiltFile } from '../client/built-file.ts';
import { runCli } from '../client/testing/cli.ts';
import { ROOT } from '../scripts/root.ts';
import { createAgentApi } from './support/api.ts';
import { listSentMail, test } from './support/process.ts';
import { expect } from './support/test.ts';

const BARE_MACHINE = { DISPLAY: '', WAYLAND_DISPLAY: '', DBUS_SESSION_BUS_ADDRESS: '' };

function listGroupProcesses(group: number | undefined) {
  return execFileSync('ps', ['-A', '-o', 'pgid=,stat=,comm='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([pgid, state]) => Number(pgid) === group && !state?.startsWith('Z'))
    .map(([, , name]) => name);
}

test.skip(process.platform !== 'linux', 'Only Linux can lack a display or a keychain');

test('a practice launch supplies a missing display and keychain, and resumes after a kill', async ({
  tempDirectory,
  startProgram,
}) => {
  const home = join(tempDirectory, 'home');
  const flags = ['--practice', '--home', home, '--remote-debugging-port=0', '--disable-gpu'];
  const launchProgram = () =>
    startProgram(process.execPath, [resolveBuiltFile('cli/main.js'), 'app', ...flags], BARE_MACHINE);

  const first = launchProgram();
  const practice = await first.waitForPractice(home);
  const api = createAgentApi(practice);
  expect(Object.keys(practice)).toEqual(['socket', 'token', 'mail_dir', 'github']);
  expect(statSync(join(home, 'practice.json')).mode & 0o077).toBe(0);
  expect(execFileSync('git', ['-C', practice.github.git_dir, 'symbolic-ref', 'HEAD']).toString()).toBe(
    'refs/heads/main\n',
  );
  expect((await api.whoami()).agent.grants).toEqual({
    capabilities: ['*'],
    repositories: ['*'],
    accounts: { mail: ['*'], github: ['*'], git: ['*'] },
    read_mail: [{ account: '*' }],
    audit: true,
  });
  const samples = await api.unsettled();
  expect(samples.map(({ capability }) => capability)).toEqual(
    expect.arrayContaining([
      'email.send.external',
      'github.content.write',
      'github.pull_request.merge',
      'git.ref.push',
    ]),
  );
  expect(listGroupProcesses(first.child.pid)).toEqual(
    expect.arrayContaining(['Xvfb', 'dbus-daemon', 'gnome-keyring-d', 'electron']),
  );

  const twice = await runCli(['app', ...flags]);
  expect(twice).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });

  await first.killGroup();
  const second = launchProgram();
  expect(await second.waitForPractice(home)).toEqual(practice);
  expect(await api.unsettled()).toEqual(samples);
  await (await second.connectToPage()).getByRole('button', { name: 'Approve', exact: true }).click();
  expect((await api.waitForAction(samples[0]!.id)).execution.status).toBe('completed');
  expect(listSentMail(practice)).toHaveLength(1);

  // As Ctrl+C in a terminal does, this signals the whole process group.
  process.kill(-second.child.pid!, 'SIGINT');
  expect(await second.exited).toBe(0);
  await expect.poll(() => listGroupProcesses(second.child.pid)).toEqual([]);
});

test('with no display, npm start plays the tour', async ({ startProgram }) => {
  const tour = startProgram('npm', ['--prefix', ROOT, 'start'], {
    ...BARE_MACHINE,
    COUNTERSIGN_TEST_MACHINE: '',
  });
  expect(await tour.exited, tour.output).toBe(0);
  expect(tour.output).toContain('exactly one message');
  expect(tour.output).toContain('The push ran');
  expect(existsSync(join(ROOT, 'tour/1-email.png'))).toBe(true);
  expect(JSON.parse(readFileSync(join(ROOT, 'tour/chain.json'), 'utf8'))).toHaveProperty('receipt.signature');
});
