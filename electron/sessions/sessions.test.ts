import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatIsoTimestamp, HOUR_MS, SECOND_MS } from '../../shared/time.ts';
import { createTemporaryHome } from '../custody/testing/vault.ts';
import { refused, startMissions } from '../missions/testing/missions.ts';

function checkOutBranch(project, branch) {
  writeFileSync(join(project, '.git/HEAD'), `ref: refs/heads/${branch}\n`);
}

function createProject(name, branch = 'main') {
  const project = join(realpathSync(createTemporaryHome()), name);
  mkdirSync(join(project, '.git'), { recursive: true });
  checkOutBranch(project, branch);
  return project;
}

async function startSessions() {
  const missions = await startMissions();
  const { app } = missions;
  const project = createProject('storefront');
  const proposeCommand = async (session_id, command, { cwd = project, client = app, ...rest } = {}) => {
    const hook = { wait_seconds: 600, session_id };
    return (await client.proposeAction('host.command.run', { command, cwd }, { hook, ...rest })).execution;
  };
  /** Approves the command if it asks, then claims and reports it. Returns its id. */
  const runCommand = async (...args) => {
    const { execution_id: id, status } = await proposeCommand(...args);
    if (status === 'awaiting_approval') app.clickApprove(id);
    app.workspace.gate.claimAction(id);
    app.workspace.gate.reportResult(id, { status: 'completed' });
    return id;
  };
  return { ...missions, project, proposeCommand, runCommand, getKey: (id) => `${app.agent.id} ${id}` };
}

test('a paused session is refused until it is resumed, and other sessions and agents are not', async () => {
  const { app, proposeCommand, getKey } = await startSessions();
  const waiting = await proposeCommand('a', 'git push');
  const unclaimed = await proposeCommand('a', 'ls');
  const sibling = await proposeCommand('b', 'git push origin');
  await app.workspace.sessions.setStatus(getKey('a'), 'paused');
  for (const { execution_id } of [waiting, unclaimed])
    expect((await app.waitForAction(execution_id)).ending.code).toBe('session_paused');
  expect(app.workspace.gate.getDetail(sibling.execution_id).status).toBe('awaiting_approval');

  await app.restartWorkspace();
  await refused(proposeCommand('a', 'ls'), 'session_paused');
  await proposeCommand('a', 'ls', { client: app.pairAgent('Other') });
  for (let index = 0; index < 20; index += 1) await proposeCommand(`later-${index}`, 'ls');
  expect((await app.workspace.sessions.listSessions()).at(-1)).toMatchObject({ status: 'paused' });
  await app.workspace.sessions.setStatus(getKey('a'), 'active');
  expect((await proposeCommand('a', 'ls')).status).toBe('approved');
});

test('an ended session cannot be resumed, and an unknown one cannot be paused', async () => {
  const { app, runCommand, getKey } = await startSessions();
  const { sessions } = app.workspace;
  await runCommand('a', 'ls');
  await sessions.setStatus(getKey('a'), 'ended');
  await refused(runCommand('a', 'ls'), 'session_ended');
  await refused(sessions.setStatus(getKey('a'), 'active'), 'session_ended');
  await refused(sessions.setStatus(getKey('unknown'), 'paused'), 'not_found');
});

test('a bound session works in its mission under Enforce, and is refused once the mission ends', async () => {
  const { app, active, request, authorise, project, proposeCommand, runCommand, getKey } =
    await startSessions();
  const { sessions, missions, gate } = app.workspace;
  missions.mode.set('enforce');
  await refused(runCommand('a', 'ls'), 'mission_required');
  expect((await sessions.getSession(getKey('a'))).location).toEqual({ project, branch: 'main' });
  await refused(proposeCommand('c', 'ls', { cwd: '/a\0b' }), 'mission_required');
  expect((await sessions.getSession(getKey('c'))).action_count).toBe(1);
  const clause = {
    capability: 'host.command.run',
    approval: 'standing',
    bounds: { project, groups: 'read' },
  };
  const [id, wider] = [await active([clause]), await active([{ ...clause, bounds: { project } }])];
  const foreign = authorise(await request([clause], {}, app.pairAgent('Other')));
  await refused(sessions.bindMission(getKey('a'), foreign), 'not_your_mission');

  await sessions.bindMission(getKey('a'), id);
  expect(gate.getDetail(await runCommand('a', 'ls'))).toMatchObject({
    mission_id: id,
    decided_by: 'mission',
  });
  await refused(proposeCommand('a', 'npm test', { mission_id: wider }), 'out_of_bounds');
  await refused(runCommand('b', 'ls'), 'mission_required');

  missions.mode.set('observe');
  missions.cancelMission(id);
  await refused(runCommand('a', 'ls'), 'mission_ended');
  await refused(sessions.bindMission(getKey('b'), id), 'mission_ended');
  await sessions.bindMission(getKey('a'), null);
  expect(gate.getDetail(await runCommand('a', 'ls')).mission_id).toBeNull();
});

test('a folded page has one row for the routine actions of each session, and every other action', async () => {
  const { app, proposeCommand, runCommand, getKey } = await startSessions();
  const { history, sessions, gate } = app.workspace;
  const listFolded = async () => {
    const { actions, folded_counts } = await history.getPage({ is_folded: true });
    return actions.map(({ id }) => [id, folded_counts[id]]);
  };
  await runCommand('a', 'ls');
  const single = await runCommand('b', 'ls');
  const clicked = await runCommand('a', 'git push');
  const earlier = await runCommand('a', 'pwd');
  const { execution_id: latest } = await proposeCommand('a', 'git status');
  const others = [clicked, single].map((id) => [id, undefined]);
  expect(await listFolded()).toEqual([[latest, 3], ...others]);
  gate.withdrawAction(latest);
  expect(await listFolded()).toEqual([[latest, undefined], [earlier, 2], ...others]);
  expect(await history.findIds({ session: getKey('a') })).toHaveLength(4);
  expect(await sessions.getSession(getKey('a'))).toMatchObject({ action_count: 4, routine_count: 2 });
});

test('an action keeps the branch that it ran on, which is encrypted and is erased with its last action', async () => {
  const { app, project, runCommand } = await startSessions();
  const { history, erasure, vault } = app.workspace;
  const first = await runCommand('session-marker', 'ls');
  checkOutBranch(project, 'branch-marker');
  const [second, third] = [
    await runCommand('session-marker', 'ls'),
    await runCommand('session-marker', 'pwd'),
  ];
  await app.workspace.sessions.setStatus(`${app.agent.id} session-marker`, 'paused');
  expect(await history.getLocation(first)).toEqual({ project, branch: 'main' });
  expect(await history.getLocation(second)).toEqual({ project, branch: 'branch-marker' });
  for (const path of [vault.db.path, `${vault.db.path}-wal`])
    expect(readFileSync(path, 'latin1')).not.toMatch(/storefront|branch-marker|session-marker/);

  const countLocations = () => vault.db.get('SELECT count(*) AS count FROM locations').count;
  await erasure.eraseActions([second]);
  expect([await history.getLocation(second), countLocations()]).toEqual([null, 2]);
  await erasure.eraseActions([first, third]);
  expect([await history.listProjects(), countLocations()]).toEqual([[], 0]);
});

test('totals group a period by agent, project and decider, with the time to a decision', async () => {
  const { app, project, proposeCommand, runCommand } = await startSessions();
  const { history } = app.workspace;
  const [client, cwd] = [app.pairAgent('Other'), createProject('billing')];
  await runCommand('a', 'git push');
  app.advanceClock(HOUR_MS);
  const from = formatIsoTimestamp(app.now());
  for (const seconds of [10, 20, 90]) {
    const { execution_id } = await proposeCommand('a', `git push origin b${seconds}`);
    app.advanceClock(seconds * SECOND_MS);
    app.workspace.gate.rejectActions([execution_id], '');
  }
  await runCommand('a', 'ls');
  const inBilling = await runCommand('b', 'ls', { client, cwd });

  const totals = await history.getTotals({ from });
  const listCounts = (groups) => groups.map(({ key, count, click_count }) => [key, count, click_count]);
  expect(listCounts(totals.by_agent)).toEqual([
    [app.agent.id, 4, 3],
    [client.agent.id, 1, 0],
  ]);
  expect(listCounts(totals.by_project)).toEqual([
    [project, 4, 3],
    [cwd, 1, 0],
  ]);
  expect(listCounts(totals.by_decider)).toEqual([
    ['click', 3, 3],
    ['policy', 2, 0],
  ]);
  const times = [totals.median_decision_ms, totals.p90_decision_ms, totals.by_agent[0].decision_ms];
  expect(times.map((ms) => Math.floor(ms / (10 * SECOND_MS)))).toEqual([2, 9, 12]);
  expect(listCounts((await history.getTotals({ to: from })).by_decider)).toEqual([['click', 1, 1]]);
  expect(await history.findIds({ project: cwd })).toEqual([inBilling]);
});
