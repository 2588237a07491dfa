/** The push route, with packs that the real git would not send, and with faults of the server and the disk. */
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { encodeCommands } from '../../../shared/providers/git/commands.ts';
import { encodePreloadHint } from '../../../shared/providers/git/preload-hint.ts';
import { lacksFeatures } from '../../../shared/testing/system-features.ts';
import { HOUR_MS, MINUTE_MS } from '../../../shared/time.ts';
import { parseRemoteUrl, getRepositoryName } from './remote-url.ts';
import { commitFile } from './testing/agent-git.ts';
import { startGitFixture } from './testing/fixture.ts';
import { GIT_ENVIRONMENT, runGit, startHttpBackend } from './testing/http-backend.ts';

async function startFixture() {
  const fixture = await startGitFixture();
  const { app, remote, checkout, base } = fixture;
  const commit = commitFile(checkout, 'a.txt');
  const listObjects = (tip) =>
    runGit(checkout, ['rev-list', '--objects', '--no-object-names', tip, `^${base}`]).split('\n');
  const createPack = (oids) =>
    execFileSync('git', ['pack-objects', '--stdout', '-q'], {
      cwd: checkout,
      env: GIT_ENVIRONMENT,
      input: `${oids.join('\n')}\n`,
    });
  const update = { ref: 'refs/heads/main', old_oid: base, new_oid: commit };
  const sendPush = async (pack = createPack(listObjects(commit)), updates = [update]) => {
    const body = Buffer.concat([Buffer.from(encodeCommands(updates)), pack]);
    return (await app.requestOk('POST', `/v1/git/push?url=${remote.url}`, body)).execution.execution_id;
  };
  const getDetail = (id) => app.workspace.gate.getDetail(id);
  return { ...fixture, commit, update, listObjects, createPack, sendPush, getDetail };
}

test('an object that the pushed refs do not reach never gets to the remote', async () => {
  const { app, remote, checkout, commit, listObjects, createPack, sendPush } = await startFixture();
  const stray = runGit(checkout, ['hash-object', '-w', '--stdin'], 'not reviewed');
  await app.approveAndWait(await sendPush(createPack([...listObjects(commit), stray])));
  expect(remote.readRef('refs/heads/main')).toBe(commit);
  expect(() => runGit(remote.directory, ['cat-file', '-e', stray])).toThrow(/cat-file/);
});

test('refuses damaged, incomplete and malformed objects and invalid refs, and keeps nothing', async () => {
  const { server, checkout, base, commit, update, listObjects, createPack, sendPush, listFiles } =
    await startFixture();
  const pack = createPack(listObjects(commit));
  const blob = Buffer.from(runGit(checkout, ['rev-parse', 'HEAD:a.txt']), 'hex');
  const dotGitTree = runGit(
    checkout,
    ['hash-object', '-w', '-t', 'tree', '--literally', '--stdin'],
    Buffer.concat([Buffer.from('100644 .git\0'), blob]),
  );
  const dotGit = runGit(checkout, ['commit-tree', '-p', base, '-m', 'Add .git', dotGitTree]);
  for (const [code, body, updates] of [
    ['invalid_objects', pack.subarray(0, -30)],
    ['invalid_objects', Buffer.from('not a pack')],
    ['invalid_objects', createPack(listObjects(commit).slice(0, -1))],
    ['invalid_objects', pack, [{ ...update, new_oid: '1'.repeat(40) }]],
    ['invalid_objects', createPack(listObjects(dotGit)), [{ ...update, new_oid: dotGit }]],
    ['invalid_push', pack, [{ ...update, ref: 'refs/heads/a..b' }]],
    ['invalid_push', pack, [{ ...update, ref: 'refs/replace/main' }]],
    ['invalid_push', pack, [update, update]],
    ['invalid_push', pack, []],
    ['invalid_push', Buffer.concat([Buffer.from(encodePreloadHint(['HEAD:a.txt'])), pack])],
    ['remote_moved', pack, [{ ...update, old_oid: '1'.repeat(40) }]],
  ])
    await expect(sendPush(body, updates)).rejects.toMatchObject({ code });
  expect([server.countPushes(), listFiles('quarantine')]).toEqual([0, []]);
});

test('the review is the same whatever the preload section names', async () => {
  const { app, checkout, base, update, listObjects, createPack, sendPush, getDetail } = await startFixture();
  const new_oid = commitFile(checkout, 'README.md', 'README.md\nOne more line\n');
  const pack = createPack(listObjects(new_oid));
  const [oldBlob, newBlob] = [base, new_oid].map((oid) =>
    runGit(checkout, ['rev-parse', `${oid}:README.md`]),
  );
  const reviews = [];
  for (const oids of [null, [], [oldBlob], [newBlob, base, '1'.repeat(40), oldBlob, oldBlob]]) {
    const body = Buffer.concat([Buffer.from(oids ? encodePreloadHint(oids) : ''), pack]);
    const id = await sendPush(body, [{ ...update, new_oid }]);
    reviews.push([id, getDetail(id).payload.review]);
    await app.requestOk('DELETE', `/v1/actions/${id}`);
  }
  expect(new Set(reviews.map(([id]) => id)).size).toBe(4);
  expect(reviews[0][1]).toMatchObject({ commit_count: 2, is_complete: true });
  for (const [, review] of reviews) expect(review).toEqual(reviews[0][1]);
});

test('a pack that was altered or deleted on disk is not pushed', async () => {
  const { app, remote, base, sendPush, getDetail } = await startFixture();
  for (const damageFile of [
    (file) => writeFileSync(file, readFileSync(file).fill(0, 40, 41)),
    (file) => appendFileSync(file, 'x'),
    rmSync,
  ]) {
    const id = await sendPush();
    damageFile(join(app.home, 'git/quarantine', id));
    await app.approveAndWait(id);
    expect(getDetail(id)).toMatchObject({ status: 'failed_safe', ending: { code: 'quarantine_lost' } });
  }
  expect(remote.readRef('refs/heads/main')).toBe(base);
});

test('a new token sends the push back for review, with its objects', async () => {
  const { app, server, remote, commit, sendPush, getDetail, listFiles } = await startFixture();
  const id = await sendPush();
  const { hosts } = app.workspace.providers.git;
  hosts.connectHost({ ...server.settings, token: 'mistyped' });
  await app.workspace.gate.waitUntilIdle();
  hosts.connectHost(server.settings);
  await app.workspace.gate.waitUntilIdle();
  const replacementId = getDetail(id).superseded_by;
  expect(listFiles('quarantine')).toEqual([replacementId]);
  await app.approveAndWait(replacementId);
  expect(remote.readRef('refs/heads/main')).toBe(commit);
});

test('a lost reply is reconciled from the refs, also after the branch has advanced', async () => {
  const { app, server, checkout, pushDirectly, sendPush, getDetail } = await startFixture();
  const id = await sendPush();
  server.fault = { match: '/git-receive-pack', kind: 'lose_reply' };
  await app.approveAndWait(id);
  expect(getDetail(id).status).toBe('outcome_unknown');
  commitFile(checkout, 'b.txt');
  pushDirectly('main');
  await app.advanceClockAndRunTasks(MINUTE_MS);
  expect(getDetail(id).authority.receipt.result).toMatchObject({
    confirmed_by: 'evidence',
    evidence: 'remote_refs',
  });
  expect(server.countPushes()).toBe(1);
});

test('a lost request stays unknown while the server could still apply it, and then had no effect', async () => {
  const { app, server, sendPush, getDetail } = await startFixture();
  const id = await sendPush();
  server.fault = { match: '/git-receive-pack', kind: 'lose_request' };
  await app.approveAndWait(id);
  await app.advanceClockAndRunTasks(MINUTE_MS);
  await expect(sendPush()).rejects.toMatchObject({ code: 'outcome_unknown' });
  await app.advanceClockAndRunTasks(HOUR_MS);
  expect([getDetail(id).ending.code, server.countPushes()]).toEqual(['not_applied', 1]);
});

test('a push that was undone on the remote is asked about again', async () => {
  const { app, base, pushDirectly, sendPush, getDetail } = await startFixture();
  const id = await sendPush();
  await app.approveAndWait(id);
  expect(await sendPush()).toBe(id);
  pushDirectly(`+${base}:main`);
  expect(getDetail(await sendPush()).status).toBe('awaiting_approval');
});

describe.skipIf(lacksFeatures('a POSIX shell'))('with hooks', () => {
  test('a server without atomic pushes gets a receipt for only the refs that it updated', async () => {
    const { app, remote, update, sendPush, getDetail } = await startFixture();
    runGit(remote.directory, ['config', 'receive.advertiseAtomic', 'false']);
    remote.writeHook('update', '[ "$1" = refs/heads/main ]');
    const id = await sendPush(undefined, [update, { ...update, ref: 'refs/heads/topic', old_oid: null }]);
    await app.approveAndWait(id);
    expect(getDetail(id)).toMatchObject({
      authority: { receipt: { result: { updates: [update] } } },
      output: { refused_refs: [{ ref: 'refs/heads/topic', reason: 'hook declined' }] },
    });
  });

  test('the server’s messages do not disclose the token', async () => {
    const { app, server, remote, sendPush } = await startFixture();
    remote.writeHook('pre-receive', `echo "Authenticated with ${server.settings.token}"`);
    const { execution } = await app.approveAndWait(await sendPush());
    expect(execution.result_preview.server_messages).toBe('Authenticated with [credential]\n');
  });
});

test('the user’s git configuration and variables have no effect on the app’s git', async () => {
  const { app, directory, remote, commit, sendPush } = await startFixture();
  writeFileSync(join(directory, '.gitconfig'), 'not a configuration file');
  for (const [name, value] of Object.entries({
    HOME: directory,
    GIT_CONFIG_COUNT: 'invalid',
    GIT_DIR: remote.directory,
  }))
    vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  await app.approveAndWait(await sendPush());
  expect(remote.readRef('refs/heads/main')).toBe(commit);
});

test('follows no redirect', async () => {
  const { server, directory, sendPush } = await startFixture();
  const other = await startHttpBackend(directory);
  onTestFinished(other.close);
  server.redirectOrigin = other.settings.server;
  await expect(sendPush()).rejects.toMatchObject({
    code: 'remote_failed',
    message: expect.stringContaining(other.settings.server),
  });
});

test('a start deletes what a crash left in the quarantine, and an erasure deletes the cached objects', async () => {
  const { app, sendPush, listFiles } = await startFixture();
  const id = await sendPush();
  const quarantine = join(app.home, 'git/quarantine');
  await app.restartWorkspace({
    kill: true,
    between() {
      mkdirSync(join(quarantine, 'incoming-1/objects'), { recursive: true });
      writeFileSync(join(quarantine, 'exec_ended'), '');
    },
  });
  expect(listFiles('quarantine')).toEqual([id]);
  await app.approveAndWait(id);
  await app.workspace.providers.git.caches.waitUntilIdle();
  expect(listFiles('cache')).toHaveLength(1);
  await app.workspace.erasure.eraseActions([id]);
  expect(listFiles('cache')).toEqual([]);
  await expect.poll(() => listFiles('quarantine')).toEqual([]);
});

test('only the agent’s own recent fetch admits requests, and only while it has the grant', async () => {
  const { app, remote, sendPush } = await startFixture();
  const { execution } = await app.proposeAction('git.repository.fetch', { url: remote.url });
  const path = `/v1/git/fetches/${execution.execution_id}`;
  expect(await app.requestOk('GET', path)).toContain('refs/heads/main');
  await expect(app.pairAgent('Other').requestOk('GET', path)).rejects.toMatchObject({ code: 'not_found' });
  await expect(app.requestOk('GET', `/v1/git/fetches/${await sendPush()}`)).rejects.toMatchObject({
    code: 'fetch_closed',
  });
  app.workspace.agents.setGrants(app.agent.id, { ...app.agent.grants, repositories: [] });
  await expect(app.requestOk('POST', path, '0000')).rejects.toMatchObject({ code: 'not_granted' });
  app.advanceClock(HOUR_MS);
  await expect(app.requestOk('GET', path)).rejects.toMatchObject({ code: 'fetch_closed' });
});

test.each([
  ['https://GitHub.com/Acme/app.git/', true, 'Acme/app'],
  ['https://user@git.example.com:8443/group/sub/app', false, 'git.example.com:8443/group/sub/app'],
  ['https://git.example.com/granted/../other/app.git', false, 'git.example.com/other/app'],
  ['https://acme/app.git', false, 'acme:443/app'],
])('names the repository of %s', (url, isGitHub, expected) => {
  expect(getRepositoryName(parseRemoteUrl(url), isGitHub)).toBe(expected);
});

test.each([
  'http://git.example.com/team/app.git',
  'ssh://git.example.com/team/app.git',
  'file:///srv/app.git',
  'https://user:token@git.example.com/team/app.git',
  'https://git.example.com/team/..%2Fother/app.git',
  'https://git.example.com/team/app.git?service=x',
  'https://git.example.com/',
])('refuses the URL %s', (url) => {
  expect(() => parseRemoteUrl(url)).toThrow(expect.objectContaining({ code: 'invalid_remote' }));
});
