import { expect, test } from 'vitest';
import { clause, commit, PLAN, refused, startMissions, startWithGitHub } from './testing/missions.ts';

test('pausing an agent stops the missions that it handed on, until it is resumed', async () => {
  const { app, request, authorise } = await startMissions();
  const worker = app.pairAgent('Worker');
  const parent_id = authorise(await request([]));
  const mission_id = await request([], { parent_id, agent_id: worker.agent.id });

  app.workspace.agents.setStatus(app.agent.id, 'paused');
  const paused = { code: 'agent_paused' };
  await expect(worker.proposeAction(...PLAN, { mission_id })).rejects.toMatchObject(paused);
  await expect(request([], { parent_id: mission_id }, worker)).rejects.toMatchObject(paused);
  await expect(worker.requestOk('POST', `/v1/missions/${mission_id}/spend/check`, {})).rejects.toMatchObject(
    paused,
  );
  expect((await worker.proposeAction(...PLAN)).execution.status).not.toBe('awaiting_approval');

  app.workspace.agents.setStatus(app.agent.id, 'active');
  const { execution } = await worker.proposeAction(...PLAN, { mission_id });
  expect((await worker.waitForAction(execution.execution_id)).execution.status).toBe('completed');
});

test('two agents that pair under one name can be told apart', async () => {
  const { app } = await startMissions();
  expect(['Codex', 'codex', 'Codex'].map((name) => app.pairAgent(name).agent.name)).toEqual([
    'Codex',
    'codex (2)',
    'Codex (3)',
  ]);
});

test('a list in one path is refused or flagged, and a bare directory covers its files', async () => {
  const { app, request, active } = await startWithGitHub();
  const requestPaths = (paths) => request([clause('content.write', { paths })]);
  await refused(requestPaths('docs/**, README.md'), 'invalid_bounds');
  const { review } = app.workspace.missions.getDetail(await requestPaths('a.md, b.md'));
  expect(review.flags).toContainEqual(expect.objectContaining({ code: 'exact_path' }));

  const id = await active([clause('content.write', { paths: ['docs', 'README.md', 'Makefile', '.github'] })]);
  expect(app.workspace.missions.getContract(id).capabilities[0].bounds.paths.toSorted()).toEqual([
    '.github',
    '.github/**',
    'Makefile',
    'README.md',
    'docs',
    'docs/**',
  ]);
});

test('no mission is offered as a way past a policy that always asks', async () => {
  const { app, active } = await startWithGitHub();
  const { policies } = app.workspace;
  await active([clause('content.write')]);
  const getWarningCodes = async (path) =>
    (await app.proposeAction(...commit(path))).warnings.map(({ code }) => code);
  expect(await getWarningCodes('docs/a.md')).toContain('mission_available');
  policies.set('github.content.write', { ...policies.getSetting('github.content.write'), always_ask: true });
  expect(await getWarningCodes('docs/b.md')).not.toContain('mission_available');
});
