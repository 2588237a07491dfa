import { mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { LAUNCHER_HEADER, LAUNCHER_SECRET_FILE_NAME, EMPTY_SANDBOX_SETTINGS } from '../../shared/runs/run.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';
import { formatIsoTimestamp, HOUR_MS } from '../../shared/time.ts';
import { startHarness } from '../workspace/testing/harness.ts';
import { createTestProject, startTestRun } from './testing/test-run.ts';

const PLAN = ['agent.plan.prepare', { title: 'Plan', steps: ['One'] }] as const;

function proposeCommand({ client, project }, command, extra = {}) {
  return client.proposeAction('host.command.run', { command, cwd: project }, extra);
}

function getAction(app, { execution }) {
  return app.workspace.gate.getDetail(execution.execution_id);
}

async function authoriseMission(app, capabilities) {
  const { missions } = app.workspace;
  const expires_at = formatIsoTimestamp(app.now() + HOUR_MS);
  const { mission } = await app.requestOk('POST', '/v1/missions', { title: 'Job', expires_at, capabilities });
  missions.authoriseMission(mission.mission_id, missions.getDetail(mission.mission_id).review.review_digest);
  return mission.mission_id;
}

describe.skipIf(lacksFeatures('symbolic links'))('starting a run', () => {
  test('needs the owner-only secret as well as a token that is not a run’s', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const secretPath = join(app.home, LAUNCHER_SECRET_FILE_NAME);
    const view = { writable_paths: [], hidden_paths: [], readable_paths: [] };
    const body = { directory: run.project, program: 'sh', view };
    const attempts = [
      app.sendRequest('POST', '/v1/runs', body),
      app.sendRequest('POST', '/v1/runs', body, { [LAUNCHER_HEADER]: app.token }),
      app.sendRequest('POST', '/v1/runs/settings', { directory: run.project }),
      run.client.sendRequest('POST', '/v1/runs', body),
      run.client.sendRequest('POST', '/v1/runs', body, {
        [LAUNCHER_HEADER]: readFileSync(secretPath, 'utf8'),
      }),
    ];
    for (const reply of await Promise.all(attempts)) expect(reply.body.error.code).toBe('launcher_required');
    expect(statSync(secretPath).mode & 0o777).toBe(0o600);
    expect(app.workspace.runs.listRuns()).toMatchObject([{ id: run.id, program: 'claude' }]);
  });

  test('refuses the home directory, a shared directory and the workspace as the project', async () => {
    const app = await startHarness();
    for (const project of [homedir(), '/', '/tmp', app.home])
      await expect(startTestRun(app, { project })).rejects.toMatchObject({ code: 'invalid_input' });
  });

  test('takes no claim of a sandbox from a request', async () => {
    const app = await startHarness();
    const { id, project } = await startTestRun(app);
    const input = { command: 'node -e 1', cwd: project };
    for (const [fields, extra] of [
      [{}, { run: { id, project } }],
      [{ analysis: { sandboxed: true } }, {}],
    ])
      await expect(
        app.proposeAction('host.command.run', { ...input, ...fields }, extra),
      ).rejects.toMatchObject({
        code: 'invalid_input',
      });
    const answer = await app.proposeAction('host.command.run', { ...input, options: { sandboxed: true } });
    expect(answer.execution.status).toBe('awaiting_approval');
  });
});

describe.skipIf(lacksFeatures('symbolic links'))('a run’s token', () => {
  test('gives receipts that say sandboxed, and only its run can claim its commands', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const sibling = await startTestRun(app, { project: run.project });
    const path = `/v1/actions/${(await proposeCommand(run, 'make')).execution.execution_id}`;
    for (const other of [app, sibling.client])
      await expect(other.requestOk('POST', `${path}/claim`)).rejects.toMatchObject({ code: 'run_required' });
    await run.client.requestOk('POST', `${path}/claim`);
    const { receipt } = await run.client.requestOk('POST', `${path}/report`, { status: 'completed' });
    expect(receipt.result).toMatchObject({ sandboxed: true, run_id: run.id });
    expect((await app.proposeAction(...PLAN)).receipt.result).not.toHaveProperty('sandboxed');
  });

  test('sees no action from outside its project’s runs, exports nothing and issues no token', async () => {
    const app = await startHarness();
    const { client } = await startTestRun(app);
    const otherProject = await startTestRun(app);
    for (const [index, other] of [app, otherProject.client].entries()) {
      const extra = { idempotency_key: `key-${index}` };
      const { execution } = await other.proposeAction(...PLAN, extra);
      await expect(client.getChain(execution.execution_id)).rejects.toMatchObject({ code: 'not_found' });
      await expect(client.proposeAction(...PLAN, extra)).rejects.toMatchObject({
        code: 'idempotency_conflict',
      });
    }
    const missionId = await authoriseMission(app, [{ capability: 'host.command.run', approval: 'each' }]);
    await expect(client.requestOk('POST', '/v1/exports')).rejects.toMatchObject({ code: 'not_granted' });
    await expect(client.requestOk('POST', `/v1/missions/${missionId}/tokens`)).rejects.toMatchObject({
      code: 'launcher_required',
    });
  });

  test.for([
    ['the launcher disconnects', (_, run) => run.close(), undefined, 'run_ended'],
    ['it is stopped', (app, run) => app.workspace.runs.stopRun(run.id), 'run_stopped', 'run_stopped'],
    [
      'its agent is paused',
      (app) => app.workspace.agents.setStatus(app.agent.id, 'paused'),
      'agent_paused',
      'run_ended',
    ],
    [
      'its agent is revoked',
      (app) => app.workspace.agents.setStatus(app.agent.id, 'revoked'),
      'agent_revoked',
      'agent_revoked',
    ],
  ])('ends with its pending command when %s', async ([, endRun, stopCode, endingCode]) => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const pending = await proposeCommand(run, 'rm -rf src');
    await endRun(app, run);
    if (stopCode) expect((await run.stopped).code).toBe(stopCode);
    await vi.waitFor(() => expect(app.workspace.runs.listRuns()).toEqual([]));
    await expect(run.client.requestOk('GET', '/v1/agent')).rejects.toMatchObject({ code: 'unauthorized' });
    expect(getAction(app, pending).ending.code).toBe(endingCode);
    expect(app.logged).toEqual([]);
  });

  test('leaves a request that the app performs pending after an exit, but not after a stop', async () => {
    const app = await startHarness();
    const [exited, stopped] = [await startTestRun(app), await startTestRun(app)];
    const answers = await Promise.all(
      [exited, stopped].map(({ client }) =>
        client.proposeAction('browser.research.read', { url: 'https://example.org' }),
      ),
    );
    await exited.close();
    app.workspace.runs.stopRun(stopped.id);
    await vi.waitFor(() => expect(app.workspace.runs.listRuns()).toEqual([]));
    expect(answers.map((answer) => getAction(app, answer).status)).toEqual(['awaiting_approval', 'revoked']);
  });

  test('is invalid after a restart until its launcher has resumed the run', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    const approved = await proposeCommand(run, 'make');
    await app.restartWorkspace();
    expect(() => app.workspace.authenticateToken(run.token)).toThrow(
      expect.objectContaining({ code: 'unauthorized' }),
    );
    expect(getAction(app, approved).ending.code).toBe('run_ended');
    await vi.waitFor(() => expect(app.workspace.runs.listRuns()).toHaveLength(1), { timeout: 10_000 });
    expect(getAction(app, await proposeCommand(run, 'make'))).toMatchObject({
      status: 'approved',
      run: { id: run.id },
    });
  });

  test('puts every action in the run’s mission, whose contract decides', async () => {
    const app = await startHarness();
    const project = createTestProject();
    const bounds = { project, commands: [{ tokens: ['make'], prefix: true }] };
    const missionId = await authoriseMission(app, [
      { capability: 'host.command.run', approval: 'standing', bounds },
    ]);
    const otherId = await authoriseMission(app, [{ capability: 'host.command.run', approval: 'each' }]);
    const run = await startTestRun(app, { project, missionId });
    expect(getAction(app, await proposeCommand(run, 'make'))).toMatchObject({
      mission_id: missionId,
      decided_by: 'mission',
    });
    await expect(proposeCommand(run, 'node -e 1')).rejects.toMatchObject({ code: 'out_of_bounds' });
    await expect(proposeCommand(run, 'make', { mission_id: otherId })).rejects.toMatchObject({
      code: 'outside_mission',
    });
    expect((await run.requestConnection('example.org', 443)).allowed).toBe(false);

    await expect(startTestRun(app, { missionId: 'absent' })).rejects.toMatchObject({
      code: 'unknown_mission',
    });
    app.workspace.missions.cancelMission(otherId);
    await expect(startTestRun(app, { missionId: otherId })).rejects.toMatchObject({ code: 'mission_ended' });
  });

  test('makes calls that name no session stop with the run’s paused session', async () => {
    const app = await startHarness();
    const run = await startTestRun(app);
    await proposeCommand(run, 'ls', { hook: { wait_seconds: 0, session_id: 'one' } });
    await app.workspace.sessions.setStatus(`${app.agent.id} one`, 'paused');
    await expect(run.client.proposeAction(...PLAN)).rejects.toMatchObject({ code: 'session_paused' });
    expect((await app.proposeAction(...PLAN)).execution.status).toBe('completed');
  });
});

describe.skipIf(lacksFeatures('symbolic links'))('a project’s sandbox settings', () => {
  async function readLaunchSettings(app, project) {
    const view = { writable_paths: [], hidden_paths: [], readable_paths: [] };
    const createView = vi.fn(() => view);
    await startTestRun(app, { project, createView });
    return createView.mock.calls[0][0];
  }

  test('reach the launcher after a restart, except a path that has become a symlink', async () => {
    const app = await startHarness();
    const project = createTestProject();
    const [data, cache] = [join(dirname(project), 'data'), join(project, 'cache')];
    const settings = {
      read_paths: [data],
      write_paths: [cache],
      hosts: ['*.example.org'],
      variables: ['API_KEY'],
    };
    app.workspace.runs.settings.saveSandbox({ project, ...settings }, () => {});
    await app.restartWorkspace();
    mkdirSync(join(project, 'src'));
    expect(await readLaunchSettings(app, join(project, 'src'))).toEqual(settings);
    expect(await readLaunchSettings(app, createTestProject())).toEqual(EMPTY_SANDBOX_SETTINGS);
    symlinkSync(app.home, cache);
    expect(await readLaunchSettings(app, project)).toEqual({ ...settings, write_paths: [] });
  });

  test('never include the workspace, and need confirmation only to widen', async () => {
    const app = await startHarness();
    const project = createTestProject();
    const checkWidening = vi.fn();
    const saveSandbox = (settings) =>
      app.workspace.runs.settings.saveSandbox(
        { ...EMPTY_SANDBOX_SETTINGS, project, ...settings },
        checkWidening,
      );
    symlinkSync(app.home, join(project, 'link'));
    const paths = [
      app.home,
      join(app.home, 'tokens'),
      dirname(app.home),
      '/',
      join(project, 'link/x'),
      'relative',
      '/tmp/*',
    ];
    const invalid = [
      ...paths.flatMap((path) => [{ read_paths: [path] }, { write_paths: [path] }]),
      { variables: ['COUNTERSIGN_TOKEN'] },
      { variables: ['KEY=value'] },
    ];
    for (const settings of invalid)
      expect(() => saveSandbox(settings)).toThrow(expect.objectContaining({ code: 'invalid_input' }));
    saveSandbox({ variables: ['A', 'B'] });
    saveSandbox({ variables: ['A'] });
    saveSandbox({});
    expect(checkWidening).toHaveBeenCalledOnce();
    expect(app.workspace.runs.settings.listSandboxes()).toEqual([]);
  });
});
