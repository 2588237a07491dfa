/** Missions and erasure, with real packs through the real gate. */
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { encodeCommands } from '../../../../shared/providers/git/commands.ts';
import { formatIsoTimestamp, HOUR_MS } from '../../../../shared/time.ts';
import { BRANCH, repository, startWithGitHub } from '../../../missions/testing/missions.ts';
import { commitFile } from '../testing/agent-git.ts';
import { startGitFixture } from '../testing/fixture.ts';
import { GIT_ENVIRONMENT, runGit } from '../testing/http-backend.ts';
import { decodeReviewBlob } from './review-blob.ts';

const TOKEN = ['ghp', 'u7Qm2Xc9Lr4Vb8Nz1Kd6Ht3Wy5Pf0Sa7Ej2G'].join('_');

test('a mission that lists only the push can fetch, bounds every commit and asks about a secret', async () => {
  const { app, remote, checkout, base } = await startGitFixture();
  const { missions, gate, actions, erasure } = app.workspace;
  const bounds = { repository: remote.url, branches: ['agent/*', 'main'], paths: ['docs/**'] };
  const { mission } = await app.requestOk('POST', '/v1/missions', {
    title: 'Write the guide',
    expires_at: formatIsoTimestamp(app.now() + HOUR_MS),
    capabilities: [{ capability: 'git.ref.push', approval: 'standing', bounds }],
  });
  const { mission_id } = mission;
  missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);

  /** Each entry of `files` becomes one commit on top of `base`. */
  async function pushFiles(branch, ...files) {
    runGit(checkout, ['reset', '--quiet', '--hard', base]);
    const new_oid = files.map(([path, content]) => commitFile(checkout, path, content)).at(-1);
    const options = { cwd: checkout, env: GIT_ENVIRONMENT, input: `${new_oid}\n^${base}\n` };
    const pack = execFileSync('git', ['pack-objects', '--revs', '--stdout', '-q'], options);
    const commands = encodeCommands([
      { ref: `refs/heads/${branch}`, old_oid: branch === 'main' ? base : null, new_oid },
    ]);
    const path = `/v1/git/push?url=${remote.url}&mission_id=${mission_id}`;
    const { execution } = await app.requestOk('POST', path, Buffer.concat([Buffer.from(commands), pack]));
    await gate.waitUntilIdle();
    return gate.getDetail(execution.execution_id);
  }

  const fetched = await app.proposeAction('git.repository.fetch', { url: remote.url }, { mission_id });
  expect(fetched.execution.status).toBe('completed');
  expect(await pushFiles('agent/guide', ['docs/a.md'])).toMatchObject({
    status: 'completed',
    decided_by: 'mission',
  });
  await expect(pushFiles('agent/undone', ['README.md', 'Other\n'], ['README.md'])).rejects.toMatchObject({
    code: 'out_of_bounds',
  });
  await expect(pushFiles('release', ['docs/a.md'])).rejects.toMatchObject({ code: 'out_of_bounds' });
  expect(await pushFiles('main', ['docs/b.md'])).toMatchObject({
    status: 'awaiting_approval',
    flags: [{ code: 'default_branch' }, { code: 'mission_asks' }],
  });

  const leak = await pushFiles('agent/leak', ['docs/c.md', TOKEN], ['docs/c.md']);
  expect(leak).toMatchObject({
    status: 'awaiting_approval',
    flags: expect.arrayContaining([expect.objectContaining({ code: 'secret' })]),
  });
  expect(JSON.stringify(leak)).not.toContain(TOKEN);
  const { content_digest } = leak.payload.review;
  expect((await decodeReviewBlob(actions.readBlob(content_digest))).includes(TOKEN)).toBe(true);
  gate.rejectActions([leak.id], '');
  await erasure.eraseActions([leak.id]);
  expect(() => actions.readBlob(content_digest)).toThrow(expect.objectContaining({ code: 'store_altered' }));
});

test('a push completes a mission whose criterion is that the branch exists', async () => {
  const { app, github, active, act, view } = await startWithGitHub();
  const clause = {
    capability: 'git.ref.push',
    approval: 'standing',
    bounds: { repository, branches: ['agent/*'] },
  };
  const id = await active([clause], {
    completion: [{ type: 'branch_exists', repository, branch: 'agent/copy' }],
  });
  const new_oid = runGit(github.git_dir, ['rev-parse', BRANCH]);
  const updates = [{ ref: 'refs/heads/agent/copy', old_oid: null, new_oid }];
  await act(id, ['git.ref.push', { url: github.remote_url, updates }]);
  await app.workspace.gate.waitUntilIdle();
  expect(view(id).status).toBe('completed');
});
