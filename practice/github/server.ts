import { hash } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import createRouter from 'find-my-way';
import { ZodError } from 'zod';
import { getErrorMessage } from '../../shared/refusal.ts';
import { MINUTE_MS, SECOND_MS } from '../../shared/time.ts';
import { checkRoutes } from './check-routes.ts';
import { gitRoutes } from './git-routes.ts';
import { GitError } from './git.ts';
import { issueRoutes } from './issue-routes.ts';
import { protectionRoutes } from './protection-routes.ts';
import { pullRoutes } from './pull-routes.ts';
import { reviewRoutes } from './review-routes.ts';
import { FILLER_URL } from './shapes.ts';
import { serveGit } from './smart-http.ts';
import { ApiError, REPOSITORY, type ApiRequest, type Route, type ServerContext } from './context.ts';

const routes = {
  ...gitRoutes,
  ...pullRoutes,
  ...reviewRoutes,
  ...issueRoutes,
  ...checkRoutes,
  ...protectionRoutes,
};
const RATE_WINDOW_MS = 60 * MINUTE_MS;
export type Operation = keyof typeof routes;

interface Reply {
  readonly status: number;
  readonly body: object;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Error replies that are sent without running the route. */
const REJECTION_REPLIES = {
  unavailable: createErrorReply(503, 'Service Unavailable'),
  rate_limit: {
    ...createErrorReply(403, 'You have exceeded a secondary rate limit'),
    headers: { 'retry-after': '60' },
  },
  not_found: createErrorReply(404, 'Not Found'),
  forbidden: createErrorReply(403, 'Resource not accessible by personal access token'),
  redirect: {
    ...createErrorReply(307, 'Moved Permanently'),
    headers: { location: '/api/v3/repositories/1' },
  },
};

/** Faults that drop or corrupt the reply after the route has run. */
const REPLY_FAULTS = {
  lose_reply: (response: ServerResponse) => response.destroy(),
  hold_reply: () => {},
  bad_gateway: (response: ServerResponse) => sendReply(response, createErrorReply(502, 'Server Error')),
  cut_reply(response: ServerResponse, reply: Reply) {
    response.writeHead(reply.status, { 'content-type': 'application/json' });
    response.write(JSON.stringify(reply.body).slice(0, 20), () => response.destroy());
  },
};

export type Fault = keyof typeof REJECTION_REPLIES | keyof typeof REPLY_FAULTS;

/** What happens to one call of an operation. */
export interface Interception {
  readonly operation: Operation;
  readonly fault?: Fault;
  readonly before?: () => void;
  /** Fields that replace those of the reply. */
  readonly override?: object;
}

export interface Exchange {
  readonly operation: Operation;
  readonly request: IncomingMessage;
  readonly body: unknown;
  /** What the stand-in answered, before any fault; null if the route did not run. */
  readonly reply: Reply | null;
  /** A 304 was sent instead of `reply`. */
  readonly isNotModified?: boolean;
}

function createErrorReply(status: number, message: string): Reply {
  return { status, body: { message, documentation_url: FILLER_URL } };
}

function sendReply(response: ServerResponse, { status, body, headers }: Reply): void {
  response.writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...headers });
  response.end(JSON.stringify(body));
}

function isKeyOf<Table extends object>(table: Table, fault: PropertyKey | undefined): fault is keyof Table {
  return fault !== undefined && fault in table;
}

function runRoute(site: ServerContext, route: Route, request: ApiRequest): Reply {
  const { owner, repo } = request.params;
  if (owner !== undefined && `${owner}/${repo}`.toLowerCase() !== REPOSITORY)
    return createErrorReply(404, 'Not Found');
  if (route.method !== 'GET' && site.state.archived)
    return createErrorReply(403, 'Repository was archived so is read-only.');
  if (route.method !== 'GET' && site.state.role === 'read' && !route.isOpenToReaders)
    return createErrorReply(404, 'Not Found');
  try {
    const { status = route.method === 'POST' ? 201 : 200 } = route;
    const body = route.handleRequest(site, request);
    return status === 302 ? { status, body: {}, headers: body as Reply['headers'] } : { status, body };
  } catch (error) {
    if (error instanceof ApiError) return createErrorReply(error.status, error.message);
    if (error instanceof ZodError || error instanceof GitError) return createErrorReply(422, error.message);
    throw error;
  }
}

/** Serves the API where an Enterprise Server has it. Each interception is used once, and removed. */
export function createApiServer(
  site: ServerContext,
  interceptions: Interception[],
  onExchange?: (exchange: Exchange) => void,
): Server {
  let rateWindow = { resetAtMs: 0, callCount: 0 };

  /** The 403 of the primary rate limit, if it is exhausted. */
  function findRateLimitReply(): Reply | undefined {
    if (Date.now() >= rateWindow.resetAtMs)
      rateWindow = { resetAtMs: Date.now() + RATE_WINDOW_MS, callCount: 0 };
    if (rateWindow.callCount < site.state.rate_limit) return undefined;
    const reset = String(Math.ceil(rateWindow.resetAtMs / SECOND_MS));
    return {
      ...createErrorReply(403, 'API rate limit exceeded'),
      headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset },
    };
  }

  async function serveRequest(
    operation: Operation,
    request: IncomingMessage,
    response: ServerResponse,
    params: ApiRequest['params'],
  ): Promise<void> {
    if (request.headers.authorization?.split(' ')[1] !== site.state.token) {
      return sendReply(response, createErrorReply(401, 'Bad credentials'));
    }
    const source = await text(request);
    const body: unknown = source === '' ? undefined : JSON.parse(source);
    const index = interceptions.findIndex((each) => each.operation === operation);
    const { fault, before, override } = (index === -1 ? undefined : interceptions.splice(index, 1)[0]) ?? {};
    before?.();
    const refusal = isKeyOf(REJECTION_REPLIES, fault)
      ? REJECTION_REPLIES[fault]
      : site.state.forbidden_operations.includes(operation)
        ? REJECTION_REPLIES.forbidden
        : findRateLimitReply();
    if (refusal) {
      onExchange?.({ operation, request, body, reply: null });
      return sendReply(response, refusal);
    }
    const query = new URLSearchParams(request.url?.split('?')[1]);
    const reply = runRoute(site, routes[operation], { params, query, body });
    const replyBody = override ? { ...reply.body, ...override } : reply.body;
    const isCacheable = request.method === 'GET' && reply.status === 200;
    const headers = isCacheable
      ? { etag: `W/"${hash('sha256', JSON.stringify(replyBody))}"` }
      : reply.headers;
    const isNotModified = isCacheable && !fault && request.headers['if-none-match'] === headers?.etag;
    if (!isNotModified) rateWindow.callCount += 1;
    onExchange?.({ operation, request, body, reply, isNotModified });
    if (isKeyOf(REPLY_FAULTS, fault)) REPLY_FAULTS[fault](response, reply);
    else if (isNotModified) response.writeHead(304, headers).end();
    else sendReply(response, { ...reply, body: replyBody, headers });
  }

  const router = createRouter({
    maxParamLength: 4096,
    defaultRoute(request, response) {
      if (!serveGit(site, request, response)) sendReply(response, createErrorReply(404, 'Not Found'));
    },
  });
  for (const operation of Object.keys(routes) as Operation[]) {
    const { method, path } = routes[operation];
    router.on(method, `/api${operation === 'graphql' ? '' : '/v3'}${path}`, (request, response, params) => {
      serveRequest(operation, request, response, params).catch((error: unknown) => {
        sendReply(response, createErrorReply(500, getErrorMessage(error)));
      });
    });
  }
  // Like the storage host behind GitHub's redirect, it refuses a request that carries a token.
  router.get('/logs/:name', ({ headers }, response, { name = '' }) => {
    if (headers.authorization) response.writeHead(400).end();
    else response.end(site.state.logs[name]);
  });
  // A client must never find its idle connection closed under a write.
  return createServer({ keepAliveTimeout: 0 }, (request, response) => void router.lookup(request, response));
}
