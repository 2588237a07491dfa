/** The real git, through the built helper and the real gate, against `git http-backend`. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { waitForPendingAction } from '../../../client/testing/agent.ts';
import { ensureCliBuilt, runCli } from '../../../client/testing/cli.ts';
import { lacksFeatures } from '../../../shared/testing/system-features.ts';
import { HOUR_MS } from '../../../shared/time.ts';
import { commitFile, createAgentGit } from './testing/agent-git.ts';
import { startGitFixture } from './testing/fixture.ts';
import { GIT_ENVIRONMENT, runGit } from './testing/http-backend.ts';

async function startFixture() {
  const fixture = await startGitFixture();
  const { app, directory, checkout } = fixture;
  const startGit = createAgentGit(directory, app);
  const startPush = (...args) => startGit(checkout, ['push', ...args]);
  const pushAndApprove = async (...args) => {
    const running = startPush(...args);
    const { id } = await waitForPendingAction(app);
    app.clickApprove(id);
    return { id, ...(await running) };
  };
  return { ...fixture, startGit, startPush, pushAndApprove };
}

describe.skipIf(lacksFeatures('a POSIX shell', 'symbolic links'))('git-remote-countersign', () => {
  beforeAll(ensureCliBuilt, 120_000);

  test.each([2, 0])(
    'clones, deepens and fetches with protocol version %i, leaving receipts',
    async (version) => {
      const { app, server, remote, directory, checkout, pushDirectly, startGit } = await startFixture();
      server.isVersion0 = version === 0;
      commitFile(checkout, 'second.txt');
      pushDirectly('main');
      const clone = join(directory, 'clone');
      const countCommits = () => Number(runGit(clone, ['rev-list', '--count', 'origin/main']));

      expect(
        await startGit(directory, ['clone', '--depth=1', `countersign::${remote.url}`, clone]),
      ).toMatchObject({ code: 0 });
      expect(countCommits()).toBe(1);
      // More local commits than one round of negotiation names.
      const commit = (index) =>
        `commit refs/heads/local\ncommitter A <a@example.com> ${2e9 + index} +0000\ndata 0\n`;
      runGit(
        clone,
        ['fast-import', '--quiet'],
        Array.from({ length: 60 }, (_, index) => commit(index)).join('\n'),
      );
      commitFile(checkout, 'third.txt');
      pushDirectly('main');
      expect(await startGit(clone, ['fetch', '--unshallow'])).toMatchObject({ code: 0 });
      expect(countCommits()).toBe(3);

      const ids = await app.workspace.history.findIds({});
      expect(ids.map((id) => app.workspace.gate.getDetail(id).authority.receipt.result.repository)).toEqual([
        remote.name,
        remote.name,
      ]);
      expect(readFileSync(join(clone, '.git/config'), 'utf8')).not.toContain(server.settings.token);
    },
  );

  test('a partial clone fetches missing files on demand, and a shallow clone can push', async () => {
    const { app, remote, directory, checkout, pushDirectly, startGit } = await startFixture();
    commitFile(checkout, 'second.txt');
    pushDirectly('main');
    runGit(remote.directory, ['config', 'uploadpack.allowFilter', 'true']);
    const clone = join(directory, 'clone');
    await startGit(directory, [
      'clone',
      '--depth=1',
      '--filter=blob:none',
      `countersign::${remote.url}`,
      clone,
    ]);
    expect(readFileSync(join(clone, 'second.txt'), 'utf8')).toBe('second.txt\n');
    const commit = commitFile(clone, 'third.txt');
    const running = startGit(clone, ['push']);
    app.clickApprove((await waitForPendingAction(app)).id);
    expect(await running).toEqual({ code: 0, output: expect.stringContaining('Approved.') });
    expect(remote.readRef('refs/heads/main')).toBe(commit);
  });

  test('uses no credential for an agent without the grant, a paused one, or a host that is not connected', async () => {
    const { app, server, remote, checkout, startGit } = await startFixture();
    const outsider = { COUNTERSIGN_TOKEN: app.pairAgent('Outsider', { repositories: ['team/app'] }).token };
    for (const args of [['fetch'], ['push', '--dry-run', 'origin', 'main']])
      expect(await startGit(checkout, args, outsider)).toEqual({
        code: 128,
        output: expect.stringContaining('(not_granted)'),
      });
    expect(app.workspace.agents.missingGrants.listGrants()).toMatchObject([{ name: remote.name }]);
    const otherHost = `countersign::${remote.url.replace('127.0.0.1', 'localhost')}`;
    expect((await startGit(checkout, ['ls-remote', otherHost])).output).toContain('(not_connected)');
    app.workspace.gate.setPaused(true);
    expect((await startGit(checkout, ['push', 'origin', 'main'])).output).toContain('(paused)');
    expect(server.requests).toEqual([]);

    app.workspace.gate.setPaused(false);
    const member = { COUNTERSIGN_TOKEN: app.pairAgent('Member', { repositories: [remote.name] }).token };
    expect(await startGit(checkout, ['ls-remote'], member)).toMatchObject({ code: 0 });
  });

  test('pushes the approved ids, prints the server’s messages, and takes git’s options', async () => {
    const { app, server, remote, checkout, base, startPush, pushAndApprove, listFiles } =
      await startFixture();
    remote.writeHook('post-receive', 'echo "Open a pull request"');
    runGit(checkout, ['switch', '--quiet', '--create', 'topic']);
    const approved = commitFile(checkout, 'a.txt');
    expect(await startPush('--dry-run', 'origin', 'topic')).toEqual({
      code: 0,
      output: expect.stringContaining('[new branch]'),
    });
    expect([app.workspace.actions.listUnsettled(), server.countPushes()]).toEqual([[], 0]);

    const running = startPush('-u', 'origin', 'topic');
    const { id } = await waitForPendingAction(app);
    const later = commitFile(checkout, 'b.txt');
    expect(remote.readRef('refs/heads/topic')).toBeNull();
    app.clickApprove(id);
    expect(await running).toEqual({
      code: 0,
      output: expect.stringContaining('remote: Open a pull request'),
    });
    expect(remote.readRef('refs/heads/topic')).toBe(approved);
    expect(runGit(checkout, ['rev-parse', '@{upstream}'])).toBe(approved);
    expect(app.workspace.gate.getDetail(id).authority.receipt.result.updates).toEqual([
      { ref: 'refs/heads/topic', old_oid: null, new_oid: approved },
    ]);

    runGit(checkout, ['tag', '--annotate', '--message', 'Release', 'v1', later]);
    expect(await pushAndApprove('--atomic', '--tags', 'origin', 'topic')).toMatchObject({ code: 0 });
    expect(remote.readRef('refs/tags/v1')).toBe(runGit(checkout, ['rev-parse', 'v1']));

    runGit(checkout, ['reset', '--quiet', '--hard', approved]);
    expect((await startPush('origin', 'topic')).output).toContain('non-fast-forward');
    expect((await startPush(`--force-with-lease=topic:${base}`, 'origin', 'topic')).output).toContain(
      'stale info',
    );
    expect(await pushAndApprove('--force-with-lease', 'origin', 'topic')).toMatchObject({
      code: 0,
      output: expect.stringContaining('forced update'),
    });
    expect(await pushAndApprove('--delete', 'origin', 'topic')).toMatchObject({ code: 0 });
    expect([remote.readRef('refs/heads/topic'), server.countPushes(), listFiles('quarantine')]).toEqual([
      null,
      4,
      [],
    ]);
  });

  test('a rejection, a moved remote and a server-side refusal each move nothing, and git gives the reason', async () => {
    const { app, server, remote, checkout, base, pushDirectly, startPush, pushAndApprove, listFiles } =
      await startFixture();
    const first = commitFile(checkout, 'a.txt');
    const rejected = startPush('origin', 'main');
    app.workspace.gate.rejectActions([(await waitForPendingAction(app)).id], 'Use a branch.');
    expect(await rejected).toEqual({
      code: 1,
      output: expect.stringMatching(/Use a branch\.[^]*countersign: rejected/),
    });
    expect(remote.readRef('refs/heads/main')).toBe(base);

    commitFile(checkout, 'b.txt');
    const overtaken = startPush('origin', 'main', 'main:topic');
    const { id } = await waitForPendingAction(app);
    pushDirectly(`${first}:main`);
    app.clickApprove(id);
    expect(await overtaken).toEqual({
      code: 1,
      output: expect.stringContaining('countersign: remote_moved'),
    });
    expect([remote.listRefs(), server.countPushes()]).toEqual([`refs/heads/main ${first}`, 0]);

    remote.writeHook('update', 'if [ "$1" = refs/heads/topic ]; then echo "No topic branches"; exit 1; fi');
    const refused = await pushAndApprove('origin', 'main', 'main:topic');
    expect(refused).toMatchObject({
      code: 1,
      output: expect.stringMatching(/remote: No topic branches[^]*hook declined/),
    });
    expect(app.workspace.gate.getDetail(refused.id)).toMatchObject({
      status: 'failed_safe',
      ending: { code: 'push_refused' },
    });
    expect([remote.listRefs(), listFiles('quarantine')]).toEqual([`refs/heads/main ${first}`, []]);
  });

  test('a request outlives git and a restart, and pushing again joins it', async () => {
    const { app, server, remote, checkout, startPush, listFiles } = await startFixture();
    const commit = commitFile(checkout, 'a.txt');
    const abandoned = startPush('origin', 'main');
    const { id } = await waitForPendingAction(app);
    abandoned.child.kill('SIGKILL');
    // The helper holds git's stderr, so this resolves only if the helper has exited too.
    await abandoned;
    await app.restartWorkspace({ kill: true });

    const joined = startPush('origin', 'main');
    await new Promise((resolve) =>
      joined.child.stderr.on('data', (chunk) => String(chunk).includes(id) && resolve(null)),
    );
    expect([app.workspace.actions.listUnsettled().length, listFiles('quarantine')]).toEqual([1, [id]]);
    app.clickApprove(id);
    expect(await joined).toMatchObject({ code: 0 });
    expect([remote.readRef('refs/heads/main'), server.countPushes()]).toEqual([commit, 1]);
  });

  test('a second open push to a branch is flagged, and only one of the two moves it', async () => {
    const { app, remote, checkout, startPush } = await startFixture();
    commitFile(checkout, 'a.txt');
    const first = startPush('origin', 'HEAD:topic');
    const { id } = await waitForPendingAction(app);
    const commit = commitFile(checkout, 'b.txt');
    const second = startPush('origin', 'HEAD:topic');
    await once(second.child.stderr, 'data');
    const rival = app.workspace.actions.listUnsettled().find((action) => action.id !== id);
    expect(rival.flags).toMatchObject([{ code: 'same_ref', action_id: id }]);
    app.clickApprove(rival.id);
    expect(await second).toMatchObject({ code: 0 });
    app.clickApprove(id);
    expect(await first).toEqual({ code: 1, output: expect.stringContaining('remote_moved') });
    expect(remote.readRef('refs/heads/topic')).toBe(commit);
  });

  test('a rejection is printed once, even if git had given up, and the same push then asks again', async () => {
    const { app, remote, checkout, startPush, pushAndApprove } = await startFixture();
    const commit = commitFile(checkout, 'a.txt');
    const abandoned = startPush('origin', 'main');
    let stderr = '';
    abandoned.child.stderr.on('data', (chunk) => (stderr += chunk));
    const { id } = await waitForPendingAction(app);
    await expect.poll(() => stderr, { timeout: 30_000 }).toContain(id);
    abandoned.child.kill('SIGKILL');
    // The flags are printed before the wait.
    expect((await abandoned).output).toContain('default branch');
    app.workspace.gate.rejectActions([id], 'Not yet.');

    expect(await startPush('origin', 'main')).toEqual({
      code: 1,
      output: expect.stringContaining('Not yet.'),
    });
    expect(await pushAndApprove('origin', 'main')).toMatchObject({ code: 0 });
    expect(remote.readRef('refs/heads/main')).toBe(commit);
  });

  test('names the mission that would cover a push, and works under that of the environment or of a bound session', async () => {
    const { app, remote, checkout, startGit, startPush, pushAndApprove } = await startFixture();
    const { mission } = await app.requestOk('POST', '/v1/missions', {
      title: 'Topics',
      expires_at: new Date(app.now() + HOUR_MS).toISOString(),
      capabilities: [
        {
          capability: 'git.ref.push',
          approval: 'standing',
          bounds: { repository: remote.name, branches: ['topic'] },
        },
        {
          capability: 'host.command.run',
          approval: 'standing',
          bounds: { project: checkout, groups: ['gated'] },
        },
      ],
    });
    const { mission_id } = mission;
    const { missions } = app.workspace;
    missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
    commitFile(checkout, 'a.txt');
    expect((await pushAndApprove('origin', 'HEAD:topic')).output).toContain(
      `COUNTERSIGN_MISSION=${mission_id}`,
    );
    commitFile(checkout, 'b.txt');
    expect(
      await startGit(checkout, ['push', 'origin', 'HEAD:topic'], { COUNTERSIGN_MISSION: mission_id }),
    ).toEqual({
      code: 0,
      output: expect.stringContaining('Approved by its mission.'),
    });

    const { gate, sessions } = app.workspace;
    const startHookedCall = async (session_id, command = 'git push origin HEAD:topic') => {
      const input = { command, cwd: checkout };
      const hook = { wait_seconds: 60, session_id };
      const { execution_id: id } = (await app.proposeAction('host.command.run', input, { hook })).execution;
      gate.claimAction(id);
      return () => gate.reportResult(id, { status: 'completed' });
    };
    (await startHookedCall('bound'))();
    await sessions.bindMission(`${app.agent.id} bound`, mission_id);
    const finishUnboundCall = await startHookedCall('unbound', 'git fetch');
    const finishBoundCall = await startHookedCall('bound');
    missions.mode.set('enforce');
    commitFile(checkout, 'c.txt');
    // The push could come from either session.
    expect((await startPush('origin', 'HEAD:topic')).output).toContain('mission_required');
    finishUnboundCall();
    expect(await startGit(checkout, ['fetch'])).toMatchObject({ code: 0 });
    expect(await startPush('origin', 'HEAD:topic')).toMatchObject({ code: 0 });
    finishBoundCall();
    expect((await startGit(checkout, ['fetch'])).output).toContain('mission_required');
  });

  test('fetches on a Node.js without the newer built-ins, and says how to give git a token', async () => {
    const { directory, checkout, startGit } = await startFixture();
    const preload = join(directory, 'old-node.cjs');
    writeFileSync(preload, 'delete Array.fromAsync; delete Promise.withResolvers; delete URL.parse;');
    expect(await startGit(checkout, ['fetch'], { NODE_OPTIONS: `--require "${preload}"` })).toMatchObject({
      code: 0,
    });
    expect(await startGit(checkout, ['fetch'], { COUNTERSIGN_TOKEN: '' })).toEqual({
      code: 128,
      output: expect.stringMatching(/--token-file.*\(unauthorized\)/),
    });
  });

  test('`countersign git enable` resolves an SSH alias, and a host for SSH on port 443', async () => {
    const { directory, checkout } = await startFixture();
    const script =
      '#!/bin/sh\ncase "$3" in *work) echo hostname github.com;; git.*) echo hostname 192.0.2.1;; esac\n';
    writeFileSync(join(directory, 'bin/ssh'), script, { mode: 0o755 });
    const env = { PATH: [join(directory, 'bin'), process.env.PATH].join(delimiter) };
    const expectedHosts = {
      work: 'github.com',
      'github.com-work': 'github.com',
      'ssh.github.com': 'github.com',
      'git.example.com': 'git.example.com',
    };
    const names = Object.keys(expectedHosts);
    for (const name of names) runGit(checkout, ['remote', 'add', name, `git@${name}:acme/app.git`]);
    const listUrls = () => names.map((name) => runGit(checkout, ['remote', 'get-url', name]));
    await runCli(['git', 'enable'], { cwd: checkout, env });
    expect(listUrls()).toEqual(
      Object.values(expectedHosts).map((host) => `countersign::https://${host}/acme/app.git`),
    );
    await runCli(['git', 'disable'], { cwd: checkout, env });
    expect(listUrls()).toEqual(names.map((name) => `git@${name}:acme/app.git`));
  });

  test('a push that is refused before its pack has been sent ends with the reason', async () => {
    const { checkout, startPush } = await startFixture();
    commitFile(checkout, 'large.bin', randomBytes(4_000_000));
    expect(await startPush('origin', 'HEAD:refs/for/main')).toEqual({
      code: 1,
      output: expect.stringContaining('countersign: invalid_push'),
    });
  });

  test('`countersign git enable` routes a checkout with no helper on PATH, and `disable` restores it', async () => {
    const { app, remote, directory, checkout, startGit } = await startFixture();
    const urls = {
      origin: remote.url,
      scp: 'git@git.example.com:team/app.git',
      ssh: 'ssh://git@git.example.com:2222/team/app.git',
      local: remote.directory,
    };
    runGit(checkout, ['remote', 'set-url', 'origin', urls.origin]);
    for (const name of ['scp', 'ssh', 'local']) runGit(checkout, ['remote', 'add', name, urls[name]]);
    runGit(checkout, ['remote', 'set-url', '--push', 'ssh', 'git@mirror.example.com:team/app.git']);
    const readConfig = () => readFileSync(join(checkout, '.git/config'), 'utf8');
    const original = readConfig();
    const tokenFile = join(directory, 'token');
    writeFileSync(tokenFile, app.token);
    const runCommand = (...args) => runCli(['git', ...args], { cwd: checkout });

    expect(await runCommand('enable', 'local')).toMatchObject({ code: 1 });
    expect(readConfig()).toBe(original);
    await runCommand('enable');
    expect(
      (await runCommand('enable', '--token-file', tokenFile, '--home', app.home)).stdout.trim().split('\n'),
    ).toEqual([
      `origin: countersign::${remote.url}`,
      'scp: countersign::https://git.example.com/team/app.git',
      'ssh: countersign::https://git.example.com/team/app.git',
      'ssh: countersign::https://mirror.example.com/team/app.git',
    ]);
    const bareEnvironment = { PATH: GIT_ENVIRONMENT.PATH, COUNTERSIGN_HOME: '', COUNTERSIGN_TOKEN: '' };
    commitFile(checkout, 'a.txt');
    const running = startGit(checkout, ['push', 'origin', 'main'], bareEnvironment);
    app.clickApprove((await waitForPendingAction(app)).id);
    expect(await running).toMatchObject({ code: 0 });
    await runCommand('disable');
    expect(readConfig()).toBe(original);

    runGit(checkout, [
      'remote',
      'set-url',
      'origin',
      'https://user:embedded-token@git.example.com/team/app.git',
    ]);
    expect((await runCommand('enable', 'origin')).stdout + readConfig()).not.toContain('embedded-token');
  });
});
