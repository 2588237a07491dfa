import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { HOUR_MS } from '../../../../shared/time.ts';
import { OAUTH_CLIENT_ID } from '../../../accounts/testing/oauth-server.ts';
import { startHarness } from '../../../workspace/testing/harness.ts';
import { startHostedServer } from '../testing/hosted-server.ts';
import { setAllTools } from '../testing/servers.ts';
import { checkDiscoveredUrl } from './discovery-fetch.ts';

const ADD_NOTE = 'mcp.notes.add_note';
let hosted, oauth;
beforeAll(async () => void ({ oauth } = hosted = await startHostedServer()));
afterAll(() => hosted.close());
beforeEach(() => {
  Object.assign(hosted.state, { calls: [], arrivalCount: 0, requiredScope: 'mcp', metadata: {} });
  Object.assign(oauth.state, { user: 'ada@example.org', grantTypes: [], isUnavailable: false });
});

async function startSignedIn(approval = 'allow', launch = hosted.launch) {
  const app = await startHarness();
  await app.workspace.providers.mcp.add('notes', launch, undefined, oauth.openBrowser);
  setAllTools(app.workspace.providers.mcp, 'notes', approval);
  return { app, addNote: (text: string) => app.proposeAction(ADD_NOTE, { text }) };
}

test('a rotated token survives a restart, is refreshed once for parallel calls, and reaches no agent', async () => {
  const { app, addNote } = await startSignedIn();
  const answers = [await addNote('first')];
  for (const round of [1, 2]) {
    app.advanceClock(HOUR_MS);
    oauth.expireAccessTokens();
    answers.push(...(await Promise.all(['a', 'b', 'c'].map((text) => addNote(text + round)))));
    await app.restartWorkspace();
  }
  expect(answers.map(({ execution }) => execution.status)).toEqual(Array(7).fill('completed'));
  expect(oauth.state.grantTypes).toEqual(['authorization_code', 'refresh_token', 'refresh_token']);
  expect(hosted.state.arrivalCount).toBe(7);
  expect(answers.at(-1).execution.result_preview.content[0].text).toBe('Added with [secret]');
  const visibleText = JSON.stringify([answers, app.logged, app.workspace.providers.mcp.listServers()]);
  expect(oauth.state.issuedTokens.filter((token) => visibleText.includes(token))).toEqual([]);
});

test('a refresh leaves a waiting request as it was, with a pre-registered client', async () => {
  const { app, addNote } = await startSignedIn('ask', {
    ...hosted.launch,
    oauth: { client_id: OAUTH_CLIENT_ID },
  });
  const { execution_id } = (await addNote('waiting')).execution;
  oauth.expireAccessTokens();
  await app.workspace.providers.mcp.refreshServer('notes');
  oauth.expireAccessTokens();
  expect((await app.approveAndWait(execution_id)).execution).toMatchObject({
    execution_id,
    status: 'completed',
  });
  expect(hosted.state.arrivalCount).toBe(1);
});

test('a call whose token is refused is not sent again, and an outage of the token endpoint ends no sign-in', async () => {
  const { app, addNote } = await startSignedIn();
  oauth.expireAccessTokens();
  expect((await addNote('refused')).execution.status).toBe('failed_safe');
  expect(hosted.state).toMatchObject({ arrivalCount: 1, calls: [] });
  oauth.expireAccessTokens();
  oauth.state.isUnavailable = true;
  await expect(addNote('outage')).rejects.toMatchObject({ code: 'server_unreachable' });
  expect(app.workspace.providers.mcp.getSignInStatus('notes')).toBe('active');
  oauth.state.isUnavailable = false;
  expect((await addNote('again')).execution.status).toBe('completed');
});

test('a revoked sign-in holds a waiting request until it is renewed, which sends it back for review', async () => {
  const { app, addNote } = await startSignedIn('ask');
  const { execution_id } = (await addNote('waiting')).execution;
  oauth.revokeGrants();
  await expect(app.workspace.providers.mcp.refreshServer('notes')).rejects.toMatchObject({
    code: 'sign_in_expired',
  });
  await app.restartWorkspace();
  const { gate, providers } = app.workspace;
  expect(gate.getDetail(execution_id).hold?.code).toBe('sign_in_expired');
  await expect(addNote('new')).rejects.toMatchObject({ code: 'sign_in_expired' });

  oauth.state.user = 'grace@example.org';
  await providers.mcp.signInAgain('notes', undefined, oauth.openBrowser);
  await gate.waitUntilIdle();
  const replacementId = gate.getDetail(execution_id).superseded_by;
  expect((await app.approveAndWait(replacementId)).execution.status).toBe('completed');
  expect(hosted.state.calls).toEqual(['grace@example.org']);
});

test('a call that lacks a scope fails safely, and a renewal adds that scope', async () => {
  const { app, addNote } = await startSignedIn();
  const { mcp } = app.workspace.providers;
  hosted.state.requiredScope = 'repo';
  expect((await addNote('first')).execution.status).toBe('failed_safe');
  expect(mcp.getSignInStatus('notes')).toBe('insufficient_scope');
  await mcp.signInAgain('notes', undefined, oauth.openBrowser);
  expect((await addNote('second')).execution.status).toBe('completed');
});

test('a denied, abandoned or mismatched sign-in stores nothing', async () => {
  const { workspace } = await startHarness();
  const changes = [];
  workspace.vault.onChange((kind) => changes.push(kind));
  const controller = new AbortController();
  const alterRedirect = (name: string) => async (address: string) => {
    const redirect = await oauth.getRedirect(address);
    redirect.searchParams.set(name, 'https://other.example');
    await fetch(redirect);
  };
  const addServer = (openBrowser, signal?) =>
    workspace.providers.mcp.add('notes', hosted.launch, signal, openBrowser).catch(({ code }) => code);
  expect(await addServer(alterRedirect('state'))).toBe('sign_in_mismatch');
  expect(await addServer(alterRedirect('iss'))).toBe('sign_in_mismatch');
  expect(await addServer(async () => controller.abort(), controller.signal)).toBe('sign_in_abandoned');
  oauth.state.user = null;
  expect(await addServer(oauth.openBrowser)).toBe('sign_in_denied');
  hosted.state.metadata = { resource: 'https://other.example/mcp' };
  expect(await addServer(oauth.openBrowser)).toBe('sign_in_failed');
  expect([changes, workspace.providers.mcp.listServers(), oauth.state.grantTypes]).toEqual([[], [], []]);
});

// The guard is a pure function here: nothing is resolved or contacted.
test.each([
  ['https://mcp.example', 'https://login.example', true],
  ['https://mcp.example', 'http://login.example', false],
  ['https://mcp.example', 'https://intranet.example', false],
  ['https://mcp.example', 'https://10.0.0.1', false],
  ['https://mcp.example', 'http://127.0.0.1:8080', false],
  ['https://mcp.example', 'file:///etc/hosts', false],
  ['https://intranet.example', 'https://10.0.0.1', true],
  ['https://intranet.example', 'http://localhost', false],
  ['http://127.0.0.1:1', 'http://127.0.0.1:2', true],
])('the server %s may name %s: %s', async (serverUrl, url, isAllowed) => {
  const resolveHost = async (hostname: string) => [
    hostname === 'intranet.example' ? '10.0.0.2' : '93.184.215.14',
  ];
  const check = checkDiscoveredUrl(new URL(url), new URL(serverUrl), resolveHost);
  expect(await check.catch(({ code }) => code)).toBe(isAllowed ? undefined : 'sign_in_failed');
});
