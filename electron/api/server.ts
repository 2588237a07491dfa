import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import findMyWay from 'find-my-way';
import type { Json } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import { HOUR_MS, MINUTE_MS } from '../../shared/time.ts';
import { generateToken } from '../agents/tokens.ts';
import { countBytes, encodeJson, runStepsAsyncIfLarge } from '../large-json.ts';
import { getErrorLogFields, type Log } from '../log.ts';
import { toInternalErrorRefusal } from '../store/internal-errors.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { parseBody, readBody } from './body.ts';
import { getBearerToken, type Route, type UnpairedRoute } from './route.ts';
import { actionRoutes } from './routes/actions.ts';
import { evidenceRoutes } from './routes/evidence.ts';
import { hookEventRoutes } from './routes/hook-events.ts';
import { identityRoutes } from './routes/identity.ts';
import { mcpServerRoutes } from './routes/mcp-servers.ts';
import { missionsRoutes } from './routes/missions.ts';
import { pairingRoutes } from './routes/pairing.ts';
import { providerRoutes } from './routes/providers.ts';
import { rulesRoutes } from './routes/rules.ts';
import { createRunRoutes, writeLauncherSecret } from './routes/runs.ts';
import { listenPrivately } from './socket.ts';
import { Throttle, type Lease } from './throttle.ts';

const MAX_UNPAIRED_BODY_BYTES = 64 * 1024;
const JSON_BODY_TIMEOUT_MS = 2 * MINUTE_MS;
/** A binary body may be produced while it is sent, as a pack is. */
const BINARY_BODY_TIMEOUT_MS = HOUR_MS;

export interface ApiOptions {
  readonly home: string;
  /** Throws a `Refusal` while the workspace is not open. */
  readonly getWorkspace: () => Workspace;
  readonly log: Log;
}

export interface Api {
  readonly socket: string;
  close(): Promise<void>;
}

/** Serves the agent API. No route here approves, authorises or changes policy. */
export async function startApi(options: ApiOptions): Promise<Api> {
  const throttle = new Throttle();
  const launcherSecret = generateToken();
  const router = findMyWay();
  for (const route of [
    ...actionRoutes,
    ...hookEventRoutes,
    ...identityRoutes,
    ...mcpServerRoutes,
    ...missionsRoutes,
    ...evidenceRoutes,
    ...pairingRoutes,
    ...providerRoutes,
    ...rulesRoutes,
    ...createRunRoutes(launcherSecret),
  ]) {
    router.on(route.method, route.path, () => undefined, route);
  }

  async function serveRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const match = router.find(request.method as Route['method'], request.url ?? '');
    const route = match?.store as Route | UnpairedRoute | undefined;
    if (!match || !route) {
      throw new Refusal(
        'no_such_route',
        `There is no route ${request.method} ${request.url}. Propose actions with POST /v1/actions.`,
      );
    }
    const workspace = options.getWorkspace();
    const token = getBearerToken(request.headers);
    const agentId = 'unpaired' in route ? null : workspace.authenticateToken(token).agent.id;
    const lease = throttle.acquireLease(agentId ?? 'unpaired');
    const disconnectController = new AbortController();
    const closed = new Promise((resolve) =>
      response.once('close', () => resolve(response.writableFinished || disconnectController.abort())),
    );
    try {
      const bytes = route.hasBinaryBody
        ? Buffer.alloc(0)
        : await readJsonBytes(request, agentId ? LIMITS.requestBytes : MAX_UNPAIRED_BODY_BYTES, lease);
      await lease.waitForTurn();
      const { params, searchParams: query } = match;
      const call = {
        workspace,
        authenticateCaller: () => workspace.authenticateToken(token),
        id: params['id'] ?? '',
        query,
        headers: request.headers,
        body: await parseBody(bytes),
        bodyChunks: { [Symbol.asyncIterator]: () => request.iterator({ destroyOnReturn: false }) },
        signal: disconnectController.signal,
      };
      // The token is checked again, since it may have been revoked while the body was being received.
      const reply = await ('unpaired' in route
        ? route.handle({ ...call, token })
        : route.handle({ ...call, caller: workspace.authenticateToken(token) }));
      if ('stream' in reply) {
        const addTrailers = async function* (chunks: typeof reply.stream): typeof reply.stream {
          yield* chunks;
          response.addTrailers(reply.getTrailers?.() ?? {});
        };
        return await pipeline(
          addTrailers(reply.stream),
          response.writeHead(200, { 'content-type': reply.contentType }),
        );
      }
      const body = await runStepsAsyncIfLarge(reply.json, encodeJson(reply.json as Json, 'insertion'));
      // A reply stays in memory until it is read. A POST's reply is exempt from the cap, since its effect is committed.
      lease.reserveBytes(countBytes(body), route.method === 'POST');
      sendJson(response, reply.status ?? 200, body);
    } finally {
      // The unread rest of a body is discarded, so that the client can finish sending and read the reply.
      if (route.hasBinaryBody) request.removeAllListeners('readable').resume();
      void closed.then(() => lease.release());
    }
  }

  const server = createServer(
    { requestTimeout: BINARY_BODY_TIMEOUT_MS, keepAliveTimeout: 0 },
    (request, response) => {
      serveRequest(request, response).catch((error: unknown) => sendError(response, error, options.log));
    },
  );
  const socket = await listenPrivately(server, options.home);
  try {
    writeLauncherSecret(options.home, launcherSecret);
  } catch (error) {
    // As on a full disk: no run can start, and the rest of the API works.
    options.log('launcher_secret.failed', getErrorLogFields(error));
  }
  return {
    socket,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function readJsonBytes(request: IncomingMessage, limit: number, lease: Lease): Promise<Buffer> {
  const timer = setTimeout(() => request.destroy(), JSON_BODY_TIMEOUT_MS);
  try {
    return await readBody(request, limit, lease);
  } finally {
    clearTimeout(timer);
  }
}

function sendJson(response: ServerResponse, status: number, chunks: readonly Buffer[]): void {
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': countBytes(chunks) });
  for (const chunk of chunks.slice(0, -1)) response.write(chunk);
  response.end(chunks.at(-1));
}

function sendError(response: ServerResponse, error: unknown, log: Log): void {
  const isDisconnected = (error as NodeJS.ErrnoException | null)?.code === 'ERR_STREAM_PREMATURE_CLOSE';
  if (!(error instanceof Refusal) && !isDisconnected) log('api.fault', getErrorLogFields(error));
  if (response.headersSent) return void response.destroy();
  const { code, message, status } = error instanceof Refusal ? error : toInternalErrorRefusal(error);
  if (status === 429) response.setHeader('retry-after', '1');
  sendJson(response, status, [Buffer.from(JSON.stringify({ error: { code, message } }))]);
}
