import { expect, test } from 'vitest';
import { HOUR_MS } from '../../shared/time.ts';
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

const BRANCHES = [clause('branch.create')];
const ASKING = [clause('branch.create', {}, 'each')];
const branchExists = (name) => ({ type: 'branch_exists', repository, branch: `agent/${name}` });

test('containment stops new admissions in the whole subtree, holds what waits, and can be lifted', async () => {
  const { app, active, request, act, view } = await startWithGitHub();
  const parent_id = await active(BRANCHES);
  const child = await request(ASKING, { parent_id });
  const { execution_id } = await act(child, newBranch('a'));
  app.workspace.missions.setContained(parent_id, true);
  expect(view(child).status).toBe('contained');
  await refused(act(child, PLAN), 'mission_contained');
  await refused(request([], { parent_id }), 'mission_contained');
  expect(() => app.clickApprove(execution_id)).toThrow('contained');

  app.workspace.missions.setContained(parent_id, false);
  expect((await app.approveAndWait(execution_id)).execution.status).toBe('completed');
  const events = app.workspace.vault.custody.readSubjectEvents(parent_id).map(({ type }) => type);
  expect(events).toEqual(['mission.proposed', 'mission.authorised', 'mission.contained', 'mission.released']);
});

test('cancellation ends the subtree and its pending actions, but a call already admitted still goes', async () => {
  const { app, github, active, request, act, view } = await startWithGitHub();
  const parent_id = await active(BRANCHES, { completion: [branchExists('late')] });
  const child = await request(ASKING, { parent_id });
  const pending = await act(child, newBranch('a'));
  github.interceptNextCall('git/create-ref', () => app.workspace.missions.cancelMission(parent_id));

  expect((await act(parent_id, newBranch('late'))).status).toBe('completed');
  expect([view(parent_id).status, view(child).status]).toEqual(['cancelled', 'cancelled']);
  expect(await app.waitForAction(pending.execution_id)).toMatchObject({
    execution: { status: 'revoked' },
    ending: { code: 'mission_ended' },
  });
  await refused(act(child, PLAN), 'mission_ended');
});

test('with no criteria it stays active until it expires, which needs no timer to have run', async () => {
  const { app, active, request, act, view } = await startWithGitHub();
  const parent_id = await active(BRANCHES);
  const [child, proposal] = [await request(ASKING, { parent_id }), await request([])];
  await act(parent_id, newBranch('a'));
  await act(parent_id, ['mission.task.update.local', { task_id: 'all', status: 'done' }]);
  const { execution_id } = await act(child, newBranch('b'));
  expect(view(parent_id).status).toBe('active');

  app.advanceClock(HOUR_MS);
  await refused(act(child, PLAN), 'mission_ended', 'expired');
  expect(() => app.clickApprove(execution_id)).toThrow('expired');
  await app.advanceClockAndRunTasks(0);
  app.advanceClock(-HOUR_MS);
  expect([parent_id, child, proposal].map((id) => view(id).status)).toEqual([
    'expired',
    'expired',
    'expired',
  ]);
  expect(app.workspace.gate.getDetail(execution_id)).toMatchObject({ status: 'revoked', decided_by: null });
});

test('revoking an agent ends what it had handed to others', async () => {
  const { app, active, request, view } = await startMissions();
  const child = await request([], { parent_id: await active([]), agent_id: app.pairAgent('Other').agent.id });
  app.workspace.agents.setStatus(app.agent.id, 'revoked');
  expect(view(child).status).toBe('cancelled');
});

test('a changed credential suspends the tree until it is reviewed, and another account cannot resume it', async () => {
  const { app, github, active, authorise, request, act, view } = await startWithGitHub();
  const parent_id = await active(BRANCHES);
  const [child, internal] = [await request(BRANCHES, { parent_id }), await active([])];
  const connection = app.workspace.vault.openConnection('github');
  const { account, secret } = connection.get()!;

  connection.save('someone-else', secret);
  expect([parent_id, child, internal].map((id) => view(id).status)).toEqual([
    'suspended',
    'suspended',
    'active',
  ]);
  expect(app.workspace.missions.listPendingMissions().map((mission) => mission.mission_id)).toEqual([
    parent_id,
  ]);
  expect(() => authorise(parent_id)).toThrow(`bound to the account ${account}`);

  await app.workspace.providers.github.connect(github.settings);
  await refused(act(child, newBranch('a')), 'mission_suspended');
  authorise(parent_id);
  expect((await act(child, newBranch('a'))).status).toBe('completed');
});

test('evidence from a child completes it and each ancestor whose criteria are all met', async () => {
  const { active, request, act, view } = await startWithGitHub();
  const capabilities = [...BRANCHES, clause('content.write'), clause('pull_request.create')];
  const content = { type: 'file_content', repository, branch: BRANCH, path: 'docs/a.md', content: 'Right' };
  const root = await active(capabilities, {
    completion: [content, { type: 'pull_request_opened', repository, base: 'main' }],
  });
  const parent_id = await request(capabilities, { parent_id: root, completion: [branchExists('a')] });
  const child = await request(capabilities, { parent_id, completion: [branchExists('*')] });
  const { execution_id } = await act(child, newBranch('a'));
  expect([root, parent_id, child].map((id) => view(id).status)).toEqual(['active', 'completed', 'completed']);
  expect(view(parent_id).met_by).toEqual([execution_id]);

  await act(root, commit('docs/a.md', 'Right'));
  await act(root, commit('docs/a.md', 'Wrong'));
  await act(root, ['github.pull_request.create', { repository, head: BRANCH, base: 'main', title: 'Docs' }]);
  expect(view(root)).toMatchObject({ status: 'active', met_by: [null, expect.any(String)] });
  await act(root, commit('docs/a.md', 'Right'));
  expect(view(root).status).toBe('completed');
  await refused(act(root, PLAN), 'mission_ended');
});

test("late evidence completes a mission and its parent even after expiry, and the principal's finding never does", async () => {
  const { app, github, active, request, act, view } = await startWithGitHub();
  const capabilities = [clause('content.write')];
  const lostWrite = async (path) => {
    const completion = [{ type: 'file_content', repository, branch: BRANCH, path, content: 'Text' }];
    const parent_id = await active(capabilities, { completion });
    const child = await request(capabilities, { parent_id, completion });
    github.injectFault('git/update-ref', 'lose_reply');
    const { execution_id } = await act(child, commit(path, 'Text'));
    return { execution_id, statuses: () => [view(parent_id).status, view(child).status] };
  };
  const found = await lostWrite('docs/a.md');
  app.workspace.gate.reconciler.recordFinding(found.execution_id, true, 'I saw the commit');
  const proven = await lostWrite('docs/b.md');
  expect([...found.statuses(), ...proven.statuses()]).toEqual(['active', 'active', 'active', 'active']);

  await app.advanceClockAndRunTasks(HOUR_MS);
  await app.advanceClockAndRunTasks(HOUR_MS);
  expect([...found.statuses(), ...proven.statuses()]).toEqual([
    'expired',
    'expired',
    'completed',
    'completed',
  ]);
});

test("someone else's merge counts when it is of the mission's own pull request, or of one that the criterion names", async () => {
  const { app, github, active, act, view } = await startWithGitHub();
  const capabilities = [clause('pull_request.create'), clause('pull_request.read')];
  const merged = (rest) =>
    active(capabilities, { completion: [{ type: 'pull_request_merged', repository, ...rest }] });
  const [own, named, unnamed] = [await merged({}), await merged({ number: 1 }), await merged({})];
  await act(own, ['github.pull_request.create', { repository, head: BRANCH, base: 'main', title: 'Docs' }]);
  github.mergePull(1, 'sample-reviewer');
  for (const id of [named, unnamed]) await act(id, ['github.pull_request.read', { repository, number: 1 }]);
  await app.advanceClockAndRunTasks(HOUR_MS / 2);
  expect([own, named, unnamed].map((id) => view(id).status)).toEqual(['completed', 'completed', 'active']);
});
