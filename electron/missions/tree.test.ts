import { expect, test } from 'vitest';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { editPlaintext } from '../store/testing/edit-plaintext.ts';
import {
  clause,
  commit,
  newBranch,
  PLAN,
  refused,
  startMissions,
  startWithGitHub,
} from './testing/missions.ts';

const BRANCHES = [clause('branch.create')];

test('a narrower child is active at once, and a wider one is refused', async () => {
  const { app, active, request, act, view } = await startWithGitHub();
  const parent_id = await active([clause('content.write')], { limits: { writes: 5 } });
  const child = await request([clause('content.write', { paths: 'docs/api/**' })], { parent_id });
  expect(view(child)).toMatchObject({ status: 'active', remaining: { writes: 5 } });
  expect(app.workspace.missions.getContract(child)!.parent).toEqual({
    mission_id: parent_id,
    contract_digest: view(parent_id).contract_digest,
  });
  await refused(act(child, commit('docs/a.md')), 'out_of_bounds');
  await refused(request([clause('content.write')], { parent_id: child }), 'wider_than_parent', '"paths"');
  await refused(
    request([], { parent_id: child, limits: { writes: 6 } }),
    'wider_than_parent',
    'limits.writes',
  );
  await refused(request([], { parent_id: await request([]) }), 'mission_awaiting_authorisation');
});

test('a tree is at most eight deep', async () => {
  const { active, request } = await startMissions();
  let parent_id = await active([]);
  for (let depth = 2; depth <= 8; depth += 1) parent_id = await request([], { parent_id });
  await refused(request([], { parent_id }), 'too_many_missions');
});

test('40 concurrent writes from two siblings under a shared limit of 5 admit exactly 5', async () => {
  const { app, github, active, request, act, view } = await startWithGitHub();
  const parent_id = await active(BRANCHES, { limits: { writes: 5 } });
  const siblings = [await request(BRANCHES, { parent_id }), await request(BRANCHES, { parent_id })];
  const ends = await Promise.all(
    Array.from({ length: 40 }, (_, n) =>
      act(siblings[n % 2], newBranch(`n${n}`)).then(
        ({ execution_id }) => app.workspace.gate.getDetail(execution_id),
        (refusal) => ({ ending: refusal }),
      ),
    ),
  );
  expect(ends.filter((end) => end.status === 'completed')).toHaveLength(5);
  expect(ends.filter((end) => end.ending?.code === 'write_limit')).toHaveLength(35);
  expect(github.git.runGit(['for-each-ref', 'refs/heads/agent/n*']).split('\n')).toHaveLength(5);
  expect(view(siblings[0]).usage.writes + view(siblings[1]).usage.writes).toBe(5);
  expect(view(parent_id).remaining.writes).toBe(0);
}, 60_000);

test('clicked writes draw on the limit too, when they are admitted', async () => {
  const { app, active, act } = await startWithGitHub();
  const id = await active([clause('branch.create', {}, 'each')], { limits: { writes: 1 } });
  const [first, second] = [await act(id, newBranch('a')), await act(id, newBranch('b'))];
  expect((await app.approveAndWait(first.execution_id)).execution.status).toBe('completed');
  expect(() => app.clickApprove(second.execution_id)).toThrow('limits.writes');
});

test('an unknown outcome keeps its reservation and blocks the retry, until it is found not to have happened', async () => {
  const { app, github, active, act, view } = await startWithGitHub();
  const id = await active(BRANCHES, { limits: { writes: 1 } });
  github.injectFault('git/create-ref', 'forbidden');
  expect((await act(id, newBranch('a'))).status).toBe('failed_safe');
  expect(view(id).remaining.writes).toBe(1);

  github.injectFault('git/create-ref', 'unavailable');
  const unknown = await act(id, newBranch('a'));
  expect(unknown.status).toBe('outcome_unknown');
  await app.restartWorkspace();
  await expect(act(await active(BRANCHES), newBranch('a'))).rejects.toThrow('may already have taken effect');
  await refused(act(id, newBranch('b')), 'write_limit');

  app.workspace.gate.reconciler.recordFinding(unknown.execution_id, false, 'No such branch on GitHub');
  expect((await act(id, newBranch('a'))).status).toBe('completed');
});

test('a counter that is put back on disk frees no write, and is noticed', async () => {
  const { app, active, act } = await startWithGitHub();
  const id = await active(BRANCHES, { limits: { writes: 1 } });
  const { db } = app.workspace.vault;
  const unused = serialiseCanonicalJson(app.workspace.vault.openRecordSet('mission').get(id));
  await act(id, newBranch('a'));
  await app.restartWorkspace({
    between: () => editPlaintext(db, 'UPDATE records SET value = ? WHERE name = ?', unused, `mission/${id}`),
  });
  await refused(act(id, newBranch('b')), 'custody_hold');
  await refused(app.requestOk('GET', `/v1/missions/${id}`), 'unknown_mission');
});

test("a child for another agent is that agent's alone, under its own grants", async () => {
  const { app, active, request, act } = await startMissions();
  const other = app.pairAgent('Other', { capabilities: ['agent.plan.prepare'] });
  const parent_id = await active([]);
  await refused(request([], { agent_id: other.agent.id }), 'invalid_input', 'Only a child');
  await refused(request([], { parent_id }, other), 'unknown_mission');
  const child = await request([], { parent_id, agent_id: other.agent.id });

  expect(
    (await other.requestOk('GET', '/v1/missions')).missions.map((mission) => mission.mission_id),
  ).toEqual([child]);
  expect((await act(child, PLAN, other)).status).toBe('completed');
  await expect(
    act(child, ['mission.task.update.local', { task_id: 't', status: 'done' }], other),
  ).rejects.toMatchObject({ status: 403 });
  await refused(act(parent_id, PLAN, other), 'unknown_mission');
  await refused(act(child, PLAN), 'not_your_mission');
  await refused(app.requestOk('POST', `/v1/missions/${child}/tokens`), 'not_your_mission');
  expect((await app.requestOk('DELETE', `/v1/missions/${child}`)).mission.status).toBe('cancelled');
});

test('a bound token cannot act outside its mission, and closing it leaves the GitHub credential alone', async () => {
  const { app, active, request, act, bound, view } = await startWithGitHub();
  const parent_id = await active(BRANCHES);
  const id = await request([], { parent_id });
  const holder = await bound(id);
  const credential = app.workspace.vault.openConnection('github').get();

  await refused(act(undefined, newBranch('a'), holder), 'out_of_bounds');
  await refused(act(parent_id, newBranch('a'), holder), 'outside_mission');
  await refused(holder.requestOk('DELETE', `/v1/missions/${parent_id}`), 'outside_mission');
  await refused(holder.requestOk('POST', `/v1/missions/${id}/tokens`), 'outside_mission');
  await refused(request(BRANCHES, {}, holder), 'wider_than_parent');
  const below = await request([], {}, holder);
  expect(view(below).parent_id).toBe(id);
  expect((await act(below, PLAN, holder)).status).toBe('completed');

  await app.requestOk('DELETE', `/v1/mission-tokens/${holder.token_id}`);
  await refused(act(id, PLAN, holder), 'unauthorized');
  expect(app.workspace.vault.openConnection('github').get()).toEqual(credential);
  expect((await act(parent_id, newBranch('a'))).status).toBe('completed');
});

test('an agent in a loop can leave only so many proposals waiting', async () => {
  const { app, request } = await startMissions();
  const { missions, vault } = app.workspace;
  const proposal = { title: 'Again', expires_at: '2100-01-01T00:00:00Z', capabilities: [] };
  vault.db.transaction(() => {
    for (let n = 0; n < 100; n += 1)
      missions.proposeMission({ agent: app.agent, mission_id: null }, proposal);
  });
  await refused(request([]), 'too_many_missions');
  await request([], {}, app.pairAgent('Other'));
  expect(missions.waiting()).toBe(101);
});

test("a bound token cannot fetch another mission's action by repeating its request", async () => {
  const { app, active, bound } = await startMissions();
  const [mission_id, holder] = [await active([]), await bound(await active([]))];
  const again = { mission_id, idempotency_key: 'plan-1' };
  await app.proposeAction(...PLAN, again);
  await refused(holder.proposeAction(...PLAN, again), 'outside_mission');
});

test("handing a child to another agent does not widen the first agent's grants", async () => {
  const { app, authorise, request, act } = await startWithGitHub();
  const lead = app.pairAgent('Lead', { repositories: [] });
  const clauses = [clause('branch.create'), clause('content.write', {}, 'each')];
  const parent_id = authorise(await request(clauses, {}, lead));
  const child = await request(clauses, { parent_id, agent_id: app.agent.id }, lead);
  await refused(act(child, newBranch('a')), 'not_granted', 'Lead');

  app.workspace.agents.setGrants(lead.agent.id, app.agent.grants);
  expect((await act(child, newBranch('a'))).status).toBe('completed');
  const pending = await act(child, commit('docs/a.md'));
  app.workspace.agents.setGrants(lead.agent.id, lead.agent.grants);
  expect(() => app.clickApprove(pending.execution_id)).toThrow('Lead has no grant');
});

test('a paused agent can neither propose a mission nor hand one on', async () => {
  const { app, active, request } = await startMissions();
  const parent_id = await active([]);
  app.workspace.agents.setStatus(app.agent.id, 'paused');
  await refused(request([]), 'agent_paused');
  await refused(request([], { parent_id, agent_id: app.pairAgent('Other').agent.id }), 'agent_paused');
});
