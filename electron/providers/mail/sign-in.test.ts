import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { HOUR_MS } from '../../../shared/time.ts';
import { OAUTH_CLIENT_ID, startOAuthServer } from '../../accounts/testing/oauth-server.ts';
import { startOAuthSmtp } from '../../accounts/testing/oauth-services.ts';
import { findInFiles } from '../../store/testing/scan-files.ts';
import { startHarness } from '../../workspace/testing/harness.ts';
import { createCodeFlowRequest } from './sign-in.ts';
import { DOVECOT_SKIP_REASON, startDovecot } from './testing/dovecot.ts';
import { DRAFT, QUOTE, SEND } from './testing/harness.ts';

const ADDRESS = 'ada@example.org';

describe.skipIf(DOVECOT_SKIP_REASON)('a browser sign-in', () => {
  let oauth, smtp, dovecot, settings;
  beforeAll(async () => {
    oauth = await startOAuthServer();
    [smtp, dovecot] = await Promise.all([
      startOAuthSmtp(oauth),
      startDovecot('password', `${oauth.issuer}/me`),
    ]);
    settings = {
      address: ADDRESS,
      name: '',
      aliases: [],
      username: ADDRESS,
      smtp: smtp.server,
      imap: dovecot.server,
      save_sent: false,
      oauth_client: {
        service: 'custom',
        issuer: oauth.issuer,
        client_id: OAUTH_CLIENT_ID,
        scope: 'openid email mail',
      },
    };
  });
  afterAll(() => Promise.all([oauth.close(), smtp.close(), dovecot.close()]));
  beforeEach(() => {
    Object.assign(oauth.state, { user: ADDRESS, isUnavailable: false, grantTypes: [] });
    smtp.accepted.length = 0;
  });

  async function startSignedIn(overrides = {}) {
    const app = await startHarness();
    await app.workspace.providers.mail.signIn({ ...settings, ...overrides }, oauth);
    const proposeEmail = async (subject, capability = SEND) =>
      (await app.proposeAction(capability, { ...QUOTE, subject })).execution.execution_id;
    const getAccount = () => app.workspace.vault.accounts.getAccount('mail');
    const getAccessToken = () => app.workspace.vault.accounts.tokens.getAccessToken(getAccount());
    return { app, proposeEmail, getAccount, getAccessToken };
  }

  test('sends and saves drafts across token expiry and a restart, once each and with no new review', async () => {
    const { app, proposeEmail, getAccount } = await startSignedIn();
    const account = getAccount();
    const ids = [await proposeEmail('One'), await proposeEmail('Two', DRAFT), await proposeEmail('Three')];
    app.advanceClock(HOUR_MS - 60_000);
    expect((await app.approveAndWait(ids[0])).execution.status).toBe('completed');
    oauth.expireAccessTokens();
    expect((await app.approveAndWait(ids[1])).execution.status).toBe('completed');
    await app.restartWorkspace();
    oauth.expireAccessTokens();
    expect((await app.approveAndWait(ids[2])).execution.status).toBe('completed');

    expect(smtp.accepted.map(({ source }) => /^Subject: (\w+)/m.exec(source)[1])).toEqual(['One', 'Three']);
    expect(await dovecot.fetchMessages(ADDRESS, 'Entwürfe')).toHaveLength(1);
    expect(oauth.state.grantTypes).toEqual(['authorization_code', ...Array(3).fill('refresh_token')]);
    expect(getAccount()).toEqual(account);
    const visible = JSON.stringify([
      app.logged,
      app.workspace.providers.mail.listAccounts(),
      await app.getChain(ids[2]),
    ]);
    expect(oauth.state.issuedTokens.filter((token) => visible.includes(token))).toEqual([]);
    expect(findInFiles(app.home, oauth.state.issuedTokens)).toEqual([]);
  });

  test('concurrent uses share one refresh, and its token is not used until it is stored', async () => {
    const { app, getAccessToken } = await startSignedIn({ imap: null });
    app.advanceClock(HOUR_MS);
    expect(new Set(await Promise.all(Array.from({ length: 20 }, getAccessToken))).size).toBe(1);
    expect(oauth.state.grantTypes).toHaveLength(2);

    app.advanceClock(HOUR_MS);
    vi.spyOn(app.workspace.vault.accounts, 'refreshSecret').mockImplementationOnce(() => {
      throw new Error('disk full');
    });
    await expect(getAccessToken()).rejects.toThrow('disk full');
    expect(await oauth.findAccessToken(await getAccessToken())).toMatchObject({ user: ADDRESS });
    expect(oauth.state.grantTypes).toHaveLength(3);

    app.advanceClock(HOUR_MS);
    const duringClose = getAccessToken().catch(() => null);
    await app.restartWorkspace();
    await duringClose;
    app.advanceClock(HOUR_MS);
    expect(await oauth.findAccessToken(await getAccessToken())).toMatchObject({ user: ADDRESS });
  });

  test('an outage does not end the sign-in, a revocation holds its requests, and only the same user renews it', async () => {
    const { app, proposeEmail, getAccount, getAccessToken } = await startSignedIn({ imap: null });
    const { mail } = app.workspace.providers;
    const [account, id] = [getAccount(), await proposeEmail('Waiting')];
    oauth.state.isUnavailable = true;
    app.advanceClock(HOUR_MS - 60_000);
    await expect(getAccessToken()).rejects.toMatchObject({ code: 'sign_in_failed' });
    expect(app.workspace.gate.getDetail(id).hold).toBeNull();

    oauth.state.isUnavailable = false;
    oauth.revokeGrants();
    await mail.testConnection(ADDRESS);
    expect(app.workspace.gate.getDetail(id).hold).toMatchObject({ code: 'sign_in_expired' });
    expect(() => app.clickApprove(id)).toThrow(expect.objectContaining({ code: 'sign_in_expired' }));

    oauth.state.user = 'eve@example.org';
    await expect(mail.renewSignIn(ADDRESS, oauth)).rejects.toMatchObject({ code: 'sign_in_mismatch' });
    oauth.state.user = ADDRESS;
    await mail.renewSignIn(ADDRESS, oauth);
    expect(getAccount()).toEqual(account);
    expect((await app.approveAndWait(id)).execution).toMatchObject({ execution_id: id, status: 'completed' });
  });

  test('new aliases keep the sign-in, and its token is never sent to a new server', async () => {
    const { app } = await startSignedIn({ imap: null });
    const { mail } = app.workspace.providers;
    const openBrowser = vi.fn(() => Promise.reject(new Error('no browser')));
    await mail.signIn({ ...settings, imap: null, aliases: ['help@example.org'] }, { openBrowser });
    expect(mail.listAccounts()).toMatchObject([{ aliases: ['help@example.org'] }]);
    expect(await mail.testConnection(ADDRESS)).toMatchObject({ smtp: null });
    expect(openBrowser).not.toHaveBeenCalled();
    await expect(mail.signIn(settings, { openBrowser })).rejects.toMatchObject({ code: 'sign_in_failed' });
    expect(openBrowser).toHaveBeenCalledOnce();
  });

  test('a denied, abandoned or mismatched sign-in stores nothing', async () => {
    const app = await startHarness();
    const expectRefusal = (code, openBrowser, overrides = {}, signal?) =>
      expect(
        app.workspace.providers.mail.signIn({ ...settings, ...overrides }, { openBrowser, signal }),
      ).rejects.toMatchObject({ code });
    const alterRedirect = (name, value) => async (url) => {
      const redirect = await oauth.getRedirect(url);
      redirect.searchParams.set(name, value);
      await fetch(redirect);
    };
    await expectRefusal('sign_in_mismatch', alterRedirect('state', 'other'));
    await expectRefusal('sign_in_mismatch', alterRedirect('iss', 'http://127.0.0.1/other'));
    await expectRefusal('sign_in_failed', alterRedirect('code', 'other'));
    const controller = new AbortController();
    await expectRefusal('sign_in_abandoned', async () => controller.abort(), {}, controller.signal);
    oauth.state.user = null;
    await expectRefusal('sign_in_denied', oauth.openBrowser);
    oauth.state.user = 'eve@example.org';
    await expectRefusal('sign_in_mismatch', oauth.openBrowser);
    // With no address in the ID token, the mail server refuses the other user's token.
    await expectRefusal('connection_failed', oauth.openBrowser, {
      imap: null,
      oauth_client: { ...settings.oauth_client, scope: 'openid mail' },
    });
    expect(app.workspace.vault.accounts.listAccounts('mail')).toEqual([]);
  });
});

test('Google is asked for a refresh token, and Microsoft for both mail scopes in the given tenant', () => {
  expect(createCodeFlowRequest({ service: 'google', client_id: 'id' }, ADDRESS)).toMatchObject({
    server: 'https://accounts.google.com',
    parameters: {
      access_type: 'offline',
      login_hint: ADDRESS,
      scope: expect.stringContaining('https://mail.google.com/'),
    },
  });
  expect(
    createCodeFlowRequest({ service: 'microsoft', client_id: 'id', tenant: 'example.org' }, ADDRESS),
  ).toMatchObject({
    server: { token_endpoint: 'https://login.microsoftonline.com/example.org/oauth2/v2.0/token' },
    parameters: { scope: expect.stringMatching(/offline_access.*IMAP.*SMTP/) },
    redirectHostname: 'localhost',
  });
});
