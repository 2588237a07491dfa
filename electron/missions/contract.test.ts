import { expect, onTestFinished, test } from 'vitest';
import { startPracticeMail } from '../../practice/mail/index.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import {
  BRANCH,
  clause,
  commit,
  newBranch,
  PLAN,
  refused,
  repository,
  startMissions,
  startWithGitHub,
} from './testing/missions.ts';

test('a proposal confers nothing until it is authorised, and an empty one needs no connection', async () => {
  const { app, request, authorise, act } = await startMissions();
  await refused(request([clause('content.read')]), 'not_connected');
  const id = await request([]);
  expect(app.workspace.countPendingItems()).toBe(1);
  await refused(act(id, PLAN), 'mission_awaiting_authorisation');
  expect(() => app.workspace.missions.authoriseMission(id, 'sha256:other')).toThrow(
    'changed while you were reading',
  );

  const waiting = app.requestOk('GET', `/v1/missions/${id}?wait=20`);
  await app.requestOk('GET', '/v1/missions');
  authorise(id);
  const { mission } = await waiting;
  const contract = app.workspace.missions.getContract(id)!;
  expect(mission).toMatchObject({ status: 'active', contract_digest: digestJson(contract) });
  expect(app.workspace.vault.signer.hasValidSignature(contract)).toBe(true);
  expect(app.workspace.countPendingItems()).toBe(0);
  expect((await act(id, PLAN)).status).toBe('completed');
});

test('a rejection reaches the agent with its note, and a repeated key gives the same mission', async () => {
  const { app, request, authorise } = await startMissions();
  const id = await request([], { idempotency_key: 'k' });
  app.workspace.missions.rejectMission(id, 'Not today');
  expect(await request([], { idempotency_key: 'k' })).toBe(id);
  await refused(request([], { idempotency_key: 'k', title: 'Other' }), 'idempotency_conflict');
  await refused(request([], { expires_at: '2020-01-01T00:00:00Z' }), 'invalid_input', 'has passed');
  expect(await app.requestOk('GET', `/v1/missions/${id}`)).toMatchObject({
    mission: { status: 'rejected' },
    message: expect.stringContaining('Not today'),
  });
  expect(() => app.workspace.missions.authoriseMission(id, '')).toThrow('was rejected');
  expect(authorise(await request([]))).not.toBe(id);
});

test('a standing write runs with no click, and its signed decision names the contract', async () => {
  const { app, github, active, act, view } = await startWithGitHub();
  const id = await active([clause('content.write')]);
  const execution = await act(id, commit('./docs//a.md', 'A', `refs/heads/${BRANCH}`));
  expect(execution.status).toBe('completed');
  expect(github.git.runGit(['show', `${BRANCH}:docs/a.md`])).toBe('A');
  const { decision } = await app.getChain(execution.execution_id);
  expect(decision).toMatchObject({
    source: 'mission_contract',
    authentication: { credential_id: id, proof_digest: view(id).contract_digest },
  });
  expect(view(id).usage).toMatchObject({ writes: 1, external_cost: 0 });
});

test('out of bounds is refused by name, after normalisation and before GitHub is asked', async () => {
  const { app, active, act, calls } = await startWithGitHub();
  const id = await active([clause('content.write'), clause('content.read')]);
  calls.length = 0;
  await refused(act(id, commit('src/a.ts')), 'out_of_bounds', '"paths"');
  await refused(act(id, commit('docs/../src/a.ts')), 'invalid_path');
  await refused(act(id, commit('docs/a.md', 'A', 'refs/heads/main')), 'out_of_bounds', '"branches"');
  await refused(
    act(id, ['github.content.read', { repository: 'practice/other', path: 'docs/a.md' }]),
    'out_of_bounds',
    '"repository"',
  );
  await refused(act(id, newBranch('b')), 'out_of_bounds', 'do not list github.branch.create');
  expect(calls).toEqual([]);

  app.workspace.agents.setGrants(app.agent.id, { capabilities: ['*'], repositories: [], audit: false });
  await expect(act(id, commit('docs/a.md'))).rejects.toThrow(repository);
});

test('a read inside a mission pins a commit and refuses a symlink', async () => {
  const { app, github, active, act } = await startWithGitHub();
  const sha = github.git.commitFiles('main', {
    'docs/link.md': { content: '../src/invoice.ts', mode: '120000' },
  });
  const id = await active([clause('content.read')], { limits: { writes: 0 } });
  const read = (path) => act(id, ['github.content.read', { repository, path }]);
  expect((await app.getChain((await read('docs/invoices.md')).execution_id)).payload.commit_sha).toBe(sha);
  await expect(read('docs/link.md')).rejects.toThrow('symlink');
});

test('the default branch asks unless the principal pinned the content: a child cannot pin it for them', async () => {
  const { app, active, request, act } = await startWithGitHub();
  const pinned = [
    clause('content.write', { branches: 'main', content: [{ path: 'docs/a.md', content: 'A' }] }),
  ];
  const onMain = commit('docs/a.md', 'A', 'main');
  const loose = await active([clause('content.write', { branches: 'main' })]);
  const asked = await act(await request(pinned, { parent_id: loose }), onMain);
  expect(asked.status).toBe('awaiting_approval');
  expect(app.workspace.gate.getDetail(asked.execution_id).flags).toContainEqual(
    expect.objectContaining({ code: 'mission_asks' }),
  );

  expect(Object.values(app.workspace.missions.getDetail(await request(pinned)).review!.texts)).toEqual(['A']);
  expect((await act(await active(pinned), onMain)).status).toBe('completed');
});

test("a standing merge carries the contract's approval policy to the provider", async () => {
  const { app, github, active, act } = await startWithGitHub();
  const number = github.openPull({ head: BRANCH, base: 'main', title: 'Docs' });
  const exact = { number, expected_head_sha: github.git.getHead(BRANCH) };
  const id = await active([
    clause('pull_request.merge', { ...exact, approval_policy: { required_reviews: 1 } }),
  ]);
  const merge = ['github.pull_request.merge', { repository, ...exact }] as const;
  const before = github.git.getHead('main');
  const early = await app.waitForAction((await act(id, merge)).execution_id);
  expect(early).toMatchObject({
    execution: { status: 'failed_safe' },
    message: expect.stringContaining('0 of 1 required approvals'),
  });
  expect(github.git.getHead('main')).toBe(before);
  github.addReview(number, 'sample-reviewer', 'APPROVED');
  expect((await act(id, merge)).status).toBe('completed');
});

test('a merge carries the policy of the clauses that cover it, and of no other', async () => {
  const { app, github, active, act } = await startWithGitHub();
  github.git.commitFiles('dev', { 'dev.txt': 'Dev\n' });
  const id = await active([
    clause('pull_request.merge', { base: 'main', approval_policy: { required_reviews: 2 } }, 'each'),
    clause('pull_request.merge', { base: 'dev' }, 'each'),
  ]);
  const reviewsFor = async (base) => {
    const number = github.openPull({ head: BRANCH, base, title: 'Docs' });
    const input = { repository, number, expected_head_sha: github.git.getHead(BRANCH) };
    const { execution_id } = await act(id, ['github.pull_request.merge', input]);
    return app.workspace.gate.getDetail(execution_id).payload.approval_policy.required_reviews;
  };
  expect([await reviewsFor('dev'), await reviewsFor('main')]).toEqual([0, 2]);
});

test('a standing action does not overtake the request that it builds on', async () => {
  const { app, github, active, act, view } = await startWithGitHub();
  const id = await active(
    [clause('branch.create', {}, 'each'), clause('content.write'), clause('pull_request.create')],
    { completion: [{ type: 'pull_request_opened', repository }] },
  );
  const steps = [
    await act(id, newBranch('faq')),
    await act(id, commit('docs/faq.md', 'FAQ\n', 'agent/faq')),
    await act(id, [
      'github.pull_request.create',
      { repository, head: 'agent/faq', base: 'main', title: 'FAQ' },
    ]),
  ];
  expect(steps.map(({ status }) => status)).toEqual(Array(3).fill('awaiting_approval'));
  expect(app.workspace.gate.getDetail(steps[2].execution_id).flags).toContainEqual(
    expect.objectContaining({ code: 'mission_asks', message: expect.stringContaining('builds on') }),
  );
  expect((await act(id, commit('docs/other.md'))).status).toBe('completed');

  await app.approveAndWait(...steps.map(({ execution_id }) => execution_id));
  expect(github.git.runGit(['show', 'agent/faq:docs/faq.md'])).toBe('FAQ');
  expect(view(id).status).toBe('completed');
});

test('email stays within its recipients, and sending asks each time', async () => {
  const { app, active, act } = await startMissions();
  const mail = await startPracticeMail({ dir: createTemporaryHome() });
  onTestFinished(() => mail.close());
  await app.workspace.providers.mail.connect(mail.settings);
  const bounds = { recipients: '*@client.example' };
  const id = await active(
    ['email.send.external', 'gmail.draft.create'].map((capability) => ({
      capability,
      approval: 'standing',
      bounds,
    })),
  );
  const input = { to: 'Dana <dana@Client.example>', subject: 'Quote', body: 'Hello' };
  await refused(
    act(id, ['email.send.external', { ...input, bcc: 'li@other.example' }]),
    'out_of_bounds',
    '"recipients"',
  );
  expect((await act(id, ['email.send.external', input])).status).toBe('awaiting_approval');
  expect((await act(id, ['gmail.draft.create', input])).status).toBe('completed');
  expect(mail.accepted).toEqual([]);
});

test('an agent is told of a mission that was handed to it', async () => {
  const { app, active, request } = await startWithGitHub();
  const helper = app.pairAgent('Helper');
  const parent_id = await active([clause('content.write')]);
  const child = await request([clause('content.write')], { parent_id, agent_id: helper.agent.id });
  expect((await helper.proposeAction(...commit('docs/a.md'))).warnings).toMatchObject([
    { code: 'mission_available', message: expect.stringContaining(child) },
  ]);
});

test('a file too large to show still lies inside the paths of a pull request', async () => {
  const { github, active, act } = await startWithGitHub();
  const id = await active([clause('pull_request.create', {}, 'each')]);
  const open = ['github.pull_request.create', { repository, head: BRANCH, base: 'main', title: 'Demo' }];
  github.git.commitFiles(BRANCH, { 'docs/demo.mp4': Buffer.alloc(26 * 2 ** 20) });
  expect((await act(id, open)).status).toBe('awaiting_approval');
  // Trees are cached by id, so only those of a new commit are requested.
  github.git.commitFiles(BRANCH, { 'docs/notes.md': 'Notes' });
  github.overrideNextReply('git/get-tree', { truncated: true });
  await refused(act(id, open), 'out_of_bounds', '"paths"');
});

test('"Allow more like this" covers the same file on the same branch, and the agent is told of it', async () => {
  const { app, act } = await startWithGitHub();
  const { missions } = app.workspace;
  const draft = missions.draftFromAction((await act(undefined, commit('docs/a.md'))).execution_id);
  expect(missions.listMissions()).toEqual([]);
  const id = missions.authoriseDraft(draft, draft.review.review_digest);

  const unnamed = await app.proposeAction(...commit('docs/a.md', 'Second'));
  expect(unnamed.execution.status).toBe('awaiting_approval');
  expect(unnamed.warnings).toContainEqual(expect.objectContaining({ message: expect.stringContaining(id) }));
  expect((await act(id, commit('docs/a.md', 'Third'))).status).toBe('completed');
  await refused(act(id, commit('docs/b.md')), 'out_of_bounds');
});
