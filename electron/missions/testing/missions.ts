import { expect, onTestFinished } from 'vitest';
import { startPracticeGitHub } from '../../../practice/github/index.ts';
import { REPOSITORY } from '../../../practice/github/context.ts';
import { HOUR_MS, formatIsoTimestamp } from '../../../shared/time.ts';
import { createTemporaryHome } from '../../custody/testing/vault.ts';
import { createApiClient, startHarness } from '../../workspace/testing/harness.ts';

export const repository = REPOSITORY;
export const BRANCH = 'agent/docs';
export const PLAN = ['agent.plan.prepare', { title: 'Plan', steps: ['Think'] }] as const;
export const COMMAND = ['host.command.run', { command: 'make', cwd: '/work' }] as const;

/** A GitHub clause with the bounds that callers usually give. `operation` is the class without `github.`. */
export function clause(operation: string, bounds = {}, approval = 'standing') {
  return {
    capability: `github.${operation}`,
    approval,
    bounds: { repository, branches: ['agent/*'], paths: ['docs/**'], ...bounds },
  };
}

export function newBranch(name: string) {
  return ['github.branch.create', { repository, branch: `agent/${name}`, base: 'main' }] as const;
}

export function commit(path: string, content = `${path}\n`, branch = BRANCH) {
  return [
    'github.content.write',
    { repository, branch, message: 'Write', files: [{ path, content }] },
  ] as const;
}

/** A workspace with no connection. */
export async function startMissions(options = {}) {
  const app = await startHarness(options);
  const expires_at = formatIsoTimestamp(app.now() + HOUR_MS);
  const request = async (capabilities, rest = {}, client = app) =>
    (await client.requestOk('POST', '/v1/missions', { title: 'Work', expires_at, capabilities, ...rest }))
      .mission.mission_id as string;
  const authorise = (id: string) => {
    const { missions } = app.workspace;
    missions.authoriseMission(id, missions.getDetail(id).review!.review_digest);
    return id;
  };
  return {
    app,
    request,
    authorise,
    active: async (capabilities, rest = {}) => authorise(await request(capabilities, rest)),
    view: (id: string) => app.workspace.missions.getDetail(id).mission,
    /** Proposes in a mission, and gives the execution. */
    act: async (mission_id: string | undefined, [capability, input], client = app) =>
      (await client.proposeAction(capability, input, { mission_id })).execution,
    async bound(id: string) {
      const { token, token_id } = await app.requestOk('POST', `/v1/missions/${id}/tokens`);
      return { token_id, ...createApiClient(app.socket, token) };
    },
  };
}

/** The same, connected to the GitHub stand-in, which has the branch `BRANCH`. */
export async function startWithGitHub() {
  const calls: string[] = [];
  const github = await startPracticeGitHub({
    dir: createTemporaryHome(),
    onExchange: ({ operation }) => void calls.push(operation),
  });
  onTestFinished(() => github.close());
  const missions = await startMissions();
  await missions.app.workspace.providers.github.connect(github.settings);
  github.git.commitFiles(BRANCH, { 'docs/start.md': 'Start\n' });
  return { ...missions, github, calls };
}

export async function refused(attempt: Promise<unknown>, code: string, words = '') {
  await expect(attempt).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
}
