/** An Octokit wrapper that follows no redirect, retries no request, and validates every response. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Octokit } from '@octokit/rest';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import type { Json } from '../../../shared/json.ts';
import { getErrorMessage } from '../../../shared/refusal.ts';
import { MINUTE_MS, SECOND_MS } from '../../../shared/time.ts';
import { enableAuthentication, TokenError, type TokenSource } from './authentication.ts';
import { enableConditionalRequests, ObjectCache } from './cache.ts';
import { encodeJson, isLargeJson } from '../../large-json.ts';
import { fetchOutbound } from '../../network/fetch.ts';
import { runStepsAsync } from '../../steps-async.ts';
import {
  createBadReplyError,
  createHttpError,
  getRateLimitResetMs,
  createNoReplyError,
  createRateLimitError,
  type GitHubError,
  type HttpReply,
} from './errors.ts';
import { getApiBaseUrl, isLoopbackOrigin } from './server.ts';

/** Later versions drop `merge_commit_sha` from pull requests. */
const API_VERSION = '2022-11-28';
const CALL_TIMEOUT_MS = 90 * SECOND_MS;
const PAGE_SIZE = 100;
/** GitHub lists at most 3,000 files of a pull request. */
const MAX_PAGES = 30;

type Rest = Octokit['rest'];
type PendingResponse = Promise<HttpReply & { readonly data: unknown }>;

export type Credential = { readonly server: string; readonly getToken: TokenSource };

async function createOctokit({ server, getToken }: Credential): Promise<Octokit> {
  const { Octokit } = await import('@octokit/rest');
  const discardLog = (): void => {};
  const octokit = new Octokit({
    baseUrl: getApiBaseUrl(server),
    userAgent: 'Countersign',
    log: { debug: discardLog, info: discardLog, warn: discardLog, error: discardLog },
  });
  octokit.hook.before('request', async (options) => {
    // Octokit would serialise a large body in one call.
    const { body } = octokit.request.endpoint.parse(options) as { body?: Json };
    if (body && isLargeJson(body))
      options['data'] = new Blob(await runStepsAsync(encodeJson(body, 'insertion')));
    options.headers['x-github-api-version'] = API_VERSION;
    // Following a 307 would resend a write to another URL; a 301 would turn it into a successful GET.
    options.request = {
      ...options.request,
      fetch: fetchOutbound,
      redirect: 'manual',
      signal: AbortSignal.any([AbortSignal.timeout(CALL_TIMEOUT_MS), options.request?.signal ?? []].flat()),
    };
  });
  enableConditionalRequests(octokit);
  enableAuthentication(octokit, getToken);
  return octokit;
}

/** A partial list could omit the one review or check that forbids a merge. */
export function requireCompleteList<T>(name: string, list: { items: T[]; isComplete: boolean }): T[] {
  if (!list.isComplete) throw createBadReplyError(`lists more ${name} than can be read`);
  return list.items;
}

export class Api {
  /** The last request's error message; null if it succeeded or was declined with an ordinary 4xx. */
  lastErrorMessage: string | null = null;
  readonly objects = new ObjectCache();
  /** By repository id and branch, the head before this credential's last update; null for a creation. */
  readonly replacedHeads = new LRUCache<string, { sha: string | null }>({ max: 1000, ttl: MINUTE_MS });
  readonly #credential: Credential;
  readonly #now: () => number;
  #octokit: Promise<Octokit> | undefined;
  #limitedUntil = 0;
  #nextWriteMs = 0;

  constructor(credential: Credential, now: () => number) {
    this.#credential = credential;
    this.#now = now;
  }

  /** Throws a `GitHubError` unless the reply is a success of the expected shape. `signal` is the one that `send` passes on. */
  async sendRequest<T>(
    reply: z.ZodType<T>,
    send: (rest: Rest, request: Octokit['request']) => PendingResponse,
    signal?: AbortSignal,
  ): Promise<T> {
    if (this.#now() < this.#limitedUntil) throw createRateLimitError(this.#limitedUntil);
    const { rest, request } = await (this.#octokit ??= createOctokit(this.#credential));
    const { status, data } = await send(rest, request).catch((error: unknown) => {
      signal?.throwIfAborted();
      const failure = error instanceof TokenError ? error : this.#classifyError(error);
      this.lastErrorMessage = failure.code === 'github_declined' ? null : failure.message;
      throw failure;
    });
    this.lastErrorMessage = null;
    if (status >= 300) throw createHttpError(status, 'a redirect');
    // Octokit reports a reply that was cut off as a success with no data.
    const parsed = reply.safeParse(data);
    if (!parsed.success) throw createBadReplyError('was truncated, or does not match the API schema');
    return parsed.data;
  }

  /** Every item of a list. Past `MAX_PAGES` the list is truncated, and `isComplete` is false. */
  async listAllPages<T>(
    reply: z.ZodType<T[]>,
    send: (rest: Rest, page: { page: number; per_page: number }) => PendingResponse,
  ): Promise<{ items: T[]; isComplete: boolean }> {
    const items: T[] = [];
    for (let page = 1; page <= MAX_PAGES; page += 1) {
      const pageItems = await this.sendRequest(reply, (rest) => send(rest, { page, per_page: PAGE_SIZE }));
      items.push(...pageItems);
      if (pageItems.length < PAGE_SIZE) return { items, isComplete: true };
    }
    return { items, isComplete: false };
  }

  /** Spaces writes one second apart, as GitHub requires. A loopback server is not throttled. */
  async waitForWriteSlot(): Promise<void> {
    if (isLoopbackOrigin(this.#credential.server)) return;
    const delayMs = Math.max(0, this.#nextWriteMs - performance.now());
    this.#nextWriteMs = performance.now() + delayMs + SECOND_MS;
    await sleep(delayMs);
  }

  #classifyError(error: unknown): GitHubError {
    // Octokit gives a network failure the status 500. Only `response` shows that GitHub answered.
    const { response } = error as { response?: HttpReply };
    const message = getErrorMessage(error);
    if (!response) return createNoReplyError(message);
    const resetAtMs = getRateLimitResetMs(response, message, this.#now());
    if (resetAtMs === null) return createHttpError(response.status, message.replace(/ - https:\S+$/, ''));
    this.#limitedUntil = resetAtMs;
    return createRateLimitError(resetAtMs);
  }
}
