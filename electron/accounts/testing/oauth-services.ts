/** Mail and GitHub servers on loopback that accept the access tokens of the test OAuth server. */
import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import type { OAuthServer } from './oauth-server.ts';

/** Offers XOAUTH2 only, and accepts a token only for its own user. */
export async function startOAuthSmtp(oauth: OAuthServer) {
  const accepted: { user: string; source: string }[] = [];
  const smtp = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    authMethods: ['XOAUTH2'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, accessToken }, _session, done) {
      void oauth
        .findAccessToken(accessToken)
        .then((found) =>
          done(
            null,
            found?.user === username ? { user: username } : { data: { status: '401', schemes: 'bearer' } },
          ),
        );
    },
    onData(stream, { user }, done) {
      void text(stream).then((source) => {
        accepted.push({ user, source });
        done();
      });
    },
  });
  smtp.on('error', () => {});
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  return {
    server: {
      host: '127.0.0.1',
      port: (smtp.server.address() as AddressInfo).port,
      security: 'none' as const,
    },
    accepted,
    close: () => new Promise<void>((resolve) => smtp.close(resolve)),
  };
}

const LOGIN_ROUTES = { '/login/device/code': '/device/auth', '/login/oauth/access_token': '/token' };

/**
 * A front for the GitHub stand-in at `upstream`. It serves GitHub's login routes from `oauth`, and exchanges each valid
 * access token for the stand-in's own. The token's user is the login.
 */
export async function startOAuthGitHub(oauth: OAuthServer, upstream: { server: string; token: string }) {
  const state = {
    /** `METHOD PATH STATUS` of each API request. */
    requests: [] as string[],
    /** Runs before the token of each API request is checked. */
    onRequest: (_method: string) => {},
  };
  const sendJson = (response, status: number, body: object) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

  async function serveRequest(request, response) {
    const { url, method, headers } = request;
    if (LOGIN_ROUTES[url]) {
      const reply = await fetch(oauth.issuer + LOGIN_ROUTES[url], {
        method,
        body: new URLSearchParams(await text(request)),
      });
      if (reply.status >= 500) return response.writeHead(reply.status).end();
      // GitHub reports OAuth errors with status 200. The interval is shortened from its five seconds.
      return sendJson(response, 200, { ...(await reply.json()), interval: 0.05 });
    }
    state.onRequest(method);
    response.on('finish', () => state.requests.push(`${method} ${url} ${response.statusCode}`));
    const [scheme, credential] = headers.authorization?.split(' ') ?? [];
    const isGit = scheme === 'Basic';
    const found = await oauth.findAccessToken(isGit ? atob(credential).split(':')[1] : credential);
    if (!found) return sendJson(response, 401, { message: 'Bad credentials' });
    if (url === '/api/v3/user') return sendJson(response, 200, { login: found.user });
    const options = {
      method,
      agent: false,
      headers: {
        ...headers,
        authorization: isGit ? `Basic ${btoa(`git:${upstream.token}`)}` : `token ${upstream.token}`,
      },
    };
    request.pipe(
      httpRequest(upstream.server + url, options, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  }

  const server = createServer(
    { keepAliveTimeout: 0 },
    (request, response) => void serveRequest(request, response),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    state,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
