/** A real OAuth 2 and OpenID Connect server on loopback, and a browser that signs in at it. */
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider, { type Configuration } from 'oidc-provider';

export const OAUTH_CLIENT_ID = 'countersign-test';
const SCOPES = ['openid', 'email', 'offline_access', 'mail', 'repo', 'workflow', 'mcp'];
const HOUR_SECONDS = 3600;
const MAX_REDIRECTS = 12;

/** Unlike the library's memory adapter, it is not shared between servers, and it can list its entries. */
function createStorage() {
  const entries = new Map<string, Record<string, unknown>>();
  const deleteEntries = (matches) => {
    for (const [key, payload] of entries) if (matches(payload)) entries.delete(key);
  };
  const findEntry = (field: string, value: string) =>
    entries.values().find((entry) => entry[field] === value);
  const createAdapter = (model: string) => ({
    upsert: async (id, payload) => void entries.set(`${model}:${id}`, payload),
    find: async (id) => entries.get(`${model}:${id}`),
    findByUid: async (uid) => findEntry('uid', uid),
    findByUserCode: async (userCode) => findEntry('userCode', userCode),
    consume: async (id) => void Object.assign(entries.get(`${model}:${id}`), { consumed: Date.now() / 1000 }),
    destroy: async (id) => void entries.delete(`${model}:${id}`),
    revokeByGrantId: async (grantId) => deleteEntries((payload) => payload.grantId === grantId),
  });
  return { createAdapter, deleteEntries };
}

/**
 * It requires PKCE, rotates refresh tokens, revokes the grant when one is reused, and offers the device flow and dynamic
 * registration. `OAUTH_CLIENT_ID` is a public native client. A `resource` parameter becomes the token's audience.
 */
export async function startOAuthServer(overrides: Configuration = {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { createAdapter, deleteEntries } = createStorage();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const state = {
    /** Who signs in next. Null declines. */
    user: 'ada@example.org' as string | null,
    accessTokenSeconds: HOUR_SECONDS,
    /** The token endpoint answers 503. */
    isUnavailable: false,
    /** The `grant_type` of each successful token request. */
    grantTypes: [] as string[],
    /** Every access and refresh token, to check that none leaks. */
    issuedTokens: [] as string[],
  };
  const renderPage = (context, form = '') => void (context.body = `<!doctype html>${form}`);
  const provider = new Provider(issuer, {
    adapter: createAdapter,
    clients: [
      {
        client_id: OAUTH_CLIENT_ID,
        application_type: 'native',
        token_endpoint_auth_method: 'none',
        redirect_uris: ['http://127.0.0.1/', 'http://localhost/'],
        grant_types: ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'],
      },
    ],
    scopes: SCOPES,
    claims: { openid: ['sub'], email: ['email'] },
    conformIdTokenClaims: false,
    cookies: { keys: [randomUUID()] },
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, email: sub }) }),
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    clientBasedCORS: () => false,
    renderError: (context, error) => void (context.body = error),
    ttl: {
      ...Object.fromEntries(
        ['DeviceCode', 'Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map((name) => [
          name,
          HOUR_SECONDS,
        ]),
      ),
      AccessToken: () => state.accessTokenSeconds,
    },
    ...overrides,
    features: {
      devInteractions: { enabled: false },
      deviceFlow: {
        enabled: true,
        userCodeInputSource: renderPage,
        userCodeConfirmSource: renderPage,
        successSource: (context) => renderPage(context),
      },
      registration: { enabled: true },
      resourceIndicators: {
        useGrantedResource: () => true,
        getResourceServerInfo: (_context, audience) => ({ scope: SCOPES.join(' '), audience }),
      },
      ...overrides.features,
    },
  });
  provider.on('grant.success', ({ oidc, body }) => {
    state.grantTypes.push(oidc.params.grant_type);
    state.issuedTokens.push(body.access_token, body.refresh_token);
  });

  async function finishInteraction(request, response) {
    if (state.user === null)
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: state.user, clientId: params.client_id });
    grant.addOIDCScope(SCOPES.join(' '));
    if (params.resource) grant.addResourceScope(params.resource, SCOPES.join(' '));
    const result = { login: { accountId: state.user }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  /** Undefined unless `token` is an access token that is valid now. */
  async function findAccessToken(token: string | undefined) {
    const found = token ? await provider.AccessToken.find(token) : undefined;
    return found && { user: found.accountId, audience: found.aud, scope: found.scope };
  }

  const handleRequest = provider.callback();
  server.on('request', (request, response) => {
    if (request.url.startsWith('/interaction/')) void finishInteraction(request, response);
    else if (request.url === '/token' && state.isUnavailable) response.writeHead(503).end();
    else void handleRequest(request, response);
  });

  return {
    issuer,
    state,
    findAccessToken,
    /** Invalidates every access token, as if its lifetime had passed. Refresh tokens stay valid. */
    expireAccessTokens: () => deleteEntries(({ kind }) => kind === 'AccessToken'),
    /** Invalidates every token, so that a new sign-in is needed. */
    revokeGrants: () => deleteEntries(({ kind }) => kind === 'AccessToken' || kind === 'RefreshToken'),
    /** Signs in as `state.user`, and follows the redirect to the client. */
    openBrowser: async (url: string | URL) => void (await createBrowser(issuer).loadPage(url)),
    /** Signs in as `state.user`, and returns the redirect to the client without following it. */
    getRedirect: async (url: string | URL) => (await createBrowser(issuer, false).loadPage(url)).url,
    /** Enters the user code of a device flow, and signs in as `state.user`. */
    async enterUserCode(user_code: string) {
      const { loadPage } = createBrowser(issuer);
      const xsrf = /name="xsrf" value="([^"]+)"/.exec((await loadPage(`${issuer}/device`)).text)[1];
      await loadPage(`${issuer}/device`, new URLSearchParams({ xsrf, user_code, confirm: 'yes' }));
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export type OAuthServer = Awaited<ReturnType<typeof startOAuthServer>>;

/** Keeps cookies and follows redirects, on loopback only. */
function createBrowser(issuer: string, followsClientRedirect = true) {
  const cookies = new Map<string, string>();
  async function loadPage(address: string | URL, form?: URLSearchParams) {
    let url = new URL(address);
    for (let count = 0; count < MAX_REDIRECTS; count += 1) {
      if (url.hostname !== '127.0.0.1' && url.hostname !== 'localhost')
        throw new Error(`Not on loopback: ${url.host}`);
      if (url.origin !== issuer && !followsClientRedirect) return { url, text: '' };
      const response = await fetch(url, {
        ...(form && count === 0 && { method: 'POST', body: form }),
        headers: { cookie: [...cookies.values()].join('; ') },
        redirect: 'manual',
      });
      for (const cookie of response.headers.getSetCookie())
        cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
      const [location, text] = [response.headers.get('location'), await response.text()];
      if (location === null) return { url, text };
      url = new URL(location, url);
    }
    throw new Error(`More than ${MAX_REDIRECTS} redirects`);
  }
  return { loadPage };
}
