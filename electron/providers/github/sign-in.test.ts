import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { ACCOUNT } from '../../../practice/github/context.ts';
import { startPracticeGitHub } from '../../../practice/github/index.ts';
import { HOUR_MS, formatIsoTimestamp } from '../../../shared/time.ts';
import { OAUTH_CLIENT_ID, startOAuthServer } from '../../accounts/testing/oauth-server.ts';
import { startOAuthGitHub } from '../../accounts/testing/oauth-services.ts';
import { createTemporaryHome } from '../../custody/testing/vault.ts';
import { getSystemSource, setSystemSource } from '../../network/system-settings.ts';
import { startHarness } from '../../workspace/testing/harness.ts';

let oauth;
beforeAll(async () => void (oauth = await startOAuthServer()));
afterAll(() => oauth.close());
beforeEach(() => void Object.assign(oauth.state, { user: 'ada', isUnavailable: false, grantTypes: [] }));

const prompt = {
  openBrowser: async () => {},
  showUserCode: ({ user_code }) => void oauth.enterUserCode(user_code),
};

async function startServers() {
  const github = await startPracticeGitHub({ dir: createTemporaryHome() });
  const front = await startOAuthGitHub(oauth, github.settings);
  onTestFinished(() => Promise.all([github.close(), front.close()]));
  const app = await startHarness();
  const signIn = (devicePrompt = prompt) =>
    app.workspace.providers.github.signIn({ server: front.server, client_id: OAUTH_CLIENT_ID }, devicePrompt);
  const proposeBranch = async (branch, extra = {}) => {
    const input = { repository: github.repository, branch, base: 'main' };
    const { execution } = await app.proposeAction('github.branch.create', input, extra);
    await app.workspace.gate.waitUntilIdle();
    return app.workspace.gate.getDetail(execution.execution_id);
  };
  return { app, github, front, signIn, proposeBranch };
}

test('a mission goes on through token expiry, and a write that meets a 401 is not sent again', async () => {
  const { app, github, front, signIn, proposeBranch } = await startServers();
  await signIn();
  const { missions } = app.workspace;
  const { mission } = await app.requestOk('POST', '/v1/missions', {
    title: 'Branches',
    expires_at: formatIsoTimestamp(app.now() + 5 * HOUR_MS),
    capabilities: [
      {
        capability: 'github.branch.create',
        approval: 'standing',
        bounds: { repository: github.repository, branches: ['agent/*'] },
      },
    ],
  });
  const { mission_id } = mission;
  missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);

  app.advanceClock(HOUR_MS);
  expect((await proposeBranch('agent/a', { mission_id })).status).toBe('completed');
  oauth.expireAccessTokens();
  expect((await proposeBranch('agent/b', { mission_id })).status).toBe('completed');
  front.state.onRequest = (method) => method === 'POST' && oauth.expireAccessTokens();
  expect((await proposeBranch('agent/c', { mission_id })).status).toBe('failed_safe');
  front.state.onRequest = () => {};
  expect((await proposeBranch('agent/d', { mission_id })).status).toBe('completed');

  const writes = front.state.requests.filter((line) => line.startsWith('POST'));
  expect(writes.map((line) => line.slice(-3))).toEqual(['201', '201', '401', '201']);
  expect(missions.getDetail(mission_id).mission.status).toBe('active');
  expect(oauth.state.grantTypes.filter((type) => type === 'refresh_token')).toHaveLength(3);
});

test('a revoked sign-in holds its requests until the same user renews it, and another user is a further account', async () => {
  const { app, signIn, proposeBranch } = await startServers();
  const { github } = app.workspace.providers;
  await signIn();
  const [first, second] = [await proposeBranch('a'), await proposeBranch('b')];
  oauth.revokeGrants();
  expect(await app.approveAndWait(first.id)).toMatchObject({
    execution: { status: 'failed_safe' },
    ending: { code: 'sign_in_expired' },
  });
  expect(app.workspace.gate.getDetail(second.id).hold).toMatchObject({ code: 'sign_in_expired' });

  oauth.state.user = 'grace';
  await expect(github.renewSignIn('ada', prompt)).rejects.toMatchObject({ code: 'sign_in_mismatch' });
  await signIn();
  oauth.state.user = 'ada';
  await github.renewSignIn('ada', prompt);
  expect(github.getStatus().accounts).toMatchObject([
    { account: 'ada', problem: null },
    { account: 'grace' },
  ]);
  expect((await app.approveAndWait(second.id)).receipt.result.account).toBe('ada');
});

test('git refreshes a rejected token, and marks a revoked sign-in as expired', async () => {
  const { app, github, front, signIn } = await startServers();
  await signIn();
  const { hosts } = app.workspace.providers.git;
  const remote = { url: `${front.server}/${github.repository}.git`, account: 'ada' };
  const readDefaultBranch = async () => (await hosts.openRemote(remote)).readDefaultBranch();
  oauth.expireAccessTokens();
  expect(await readDefaultBranch()).toBe('main');

  oauth.revokeGrants();
  await expect(readDefaultBranch()).rejects.toMatchObject({ code: 'sign_in_expired' });
  const { accounts } = app.workspace.vault;
  expect(accounts.listAccounts('github').map(({ id }) => accounts.tokens.isExpired(id))).toEqual([true]);
});

test('a denied or abandoned device flow stores nothing', async () => {
  const { app, signIn } = await startServers();
  const controller = new AbortController();
  await expect(
    signIn({ ...prompt, showUserCode: () => controller.abort(), signal: controller.signal }),
  ).rejects.toMatchObject({ code: 'sign_in_abandoned' });
  oauth.state.user = null;
  await expect(signIn()).rejects.toMatchObject({ code: 'sign_in_denied' });
  expect(app.workspace.providers.github.getStatus().accounts).toEqual([]);
});

// On Linux `npm test` installs the GitHub CLI. Elsewhere it would use the user's own keychain.
test.skipIf(process.platform !== 'linux')(
  'the GitHub CLI is logged out only after its token is stored',
  async () => {
    const { app, github } = await startServers();
    const { server, token } = github.settings;
    const home = createTemporaryHome();
    const environment = { PATH: process.env['PATH'], HOME: home, DBUS_SESSION_BUS_ADDRESS: 'disabled:' };
    const original = getSystemSource();
    setSystemSource({
      ...original,
      getSettings: async () => ({ environment: { ...environment, GH_ENTERPRISE_TOKEN: 'ignored' } }),
    });
    onTestFinished(() => setSystemSource(original));
    const takeOver = (log_out) => app.workspace.providers.github.takeOverCliLogin({ server, log_out });
    await expect(takeOver(true)).rejects.toMatchObject({ code: 'no_cli_login' });

    const { host } = new URL(server);
    const hostsFile = join(home, '.config/gh/hosts.yml');
    mkdirSync(join(home, '.config/gh'), { recursive: true });
    writeFileSync(join(home, '.config/gh/config.yml'), 'version: "1"\n');
    const writeLogin = (value) =>
      writeFileSync(
        hostsFile,
        JSON.stringify({
          [host]: { user: ACCOUNT, oauth_token: value, users: { [ACCOUNT]: { oauth_token: value } } },
        }),
      );
    writeLogin('revoked');
    await expect(takeOver(true)).rejects.toMatchObject({ code: 'github_token_rejected' });
    expect(readFileSync(hostsFile, 'utf8')).toContain('revoked');

    writeLogin(token);
    expect(await takeOver(false)).toEqual({ is_logged_out: false });
    expect(await takeOver(true)).toEqual({ is_logged_out: true });
    expect(spawnSync('gh', ['auth', 'token', '--hostname', host], { env: environment }).status).toBe(1);
    await app.workspace.providers.github.testConnection(ACCOUNT);
  },
);
