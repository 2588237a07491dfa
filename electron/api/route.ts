import type { Caller } from '../../shared/agents/agent.ts';
import { LIMITS } from '../../shared/limits.ts';
import { Refusal } from '../../shared/refusal.ts';
import { SECOND_MS } from '../../shared/time.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface ApiRequest {
  readonly workspace: Workspace;
  readonly caller: Caller;
  /** The caller as it is now, for a route that runs long. It throws if the token has been closed. */
  readonly authenticateCaller: () => Caller;
  /** The `:id` in the path. */
  readonly id: string;
  readonly query: Readonly<Record<string, string | undefined>>;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Strict JSON, or undefined when there is no body. */
  readonly body: unknown;
  /** The unread body, for a route with `hasBinaryBody`. */
  readonly bodyChunks: AsyncIterable<Uint8Array>;
  /** Aborted when the caller disconnects. */
  readonly signal: AbortSignal;
}

export type ApiReply =
  | { readonly status?: number; readonly json: object }
  | {
      readonly contentType: string;
      readonly stream: AsyncIterable<string | Uint8Array>;
      /** Called once `stream` has ended. */
      getTrailers?(): Record<string, string>;
    };

/** A route for a paired agent. It refuses by throwing a `Refusal`. */
export interface Route {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly path: string;
  /** The route reads `bodyChunks`, and enforces its own size limit. */
  readonly hasBinaryBody?: true;
  handle(request: ApiRequest): ApiReply | Promise<ApiReply>;
}

/** A route for a program that has no token yet. `token` is whatever bearer secret it sent. */
export interface UnpairedRoute extends Omit<Route, 'handle'> {
  readonly unpaired: true;
  handle(request: Omit<ApiRequest, 'caller'> & { readonly token: string }): ApiReply | Promise<ApiReply>;
}

/** Returns the `wait` parameter in milliseconds, clamped to `LIMITS.waitSeconds`. */
export function parseWaitMs(query: ApiRequest['query']): number | undefined {
  if (query['wait'] === undefined) return undefined;
  const seconds = Number(query['wait']);
  if (seconds >= 0) return Math.round(Math.min(seconds, LIMITS.waitSeconds) * SECOND_MS);
  throw new Refusal('invalid_input', 'wait: give a number of seconds, such as ?wait=30.');
}

export function getBearerToken(headers: ApiRequest['headers']): string {
  return /^Bearer +(\S+)$/i.exec(headers['authorization']?.toString() ?? '')?.[1] ?? '';
}

export function isJoinRequested(headers: ApiRequest['headers']): boolean {
  return headers['countersign-join'] === 'open';
}
