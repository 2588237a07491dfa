import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Refusal } from '../../../shared/refusal.ts';
import { MINUTE_MS } from '../../../shared/time.ts';

const SIGN_IN_TIMEOUT_MS = 10 * MINUTE_MS;

export interface ListenerOptions {
  /** The `state` of the authorisation request. */
  readonly state: string;
  readonly signal?: AbortSignal;
  /** By default an ephemeral port. */
  readonly port?: number;
  /** The host in `redirectUri`. The listener binds 127.0.0.1 in either case. */
  readonly hostname?: '127.0.0.1' | 'localhost';
  readonly timeoutMs?: number;
}

export interface LoopbackListener {
  readonly redirectUri: string;
  /** The URL of the redirect. Throws `sign_in_denied`, `sign_in_mismatch`, `sign_in_failed` or `sign_in_abandoned`. */
  waitForCallback(): Promise<URL>;
  close(): void;
}

export function createAbandonedError(cause: string): Refusal {
  return new Refusal('sign_in_abandoned', `The sign-in ${cause}. Nothing was saved.`);
}

/** For an OAuth `error` code. The server's `description` is untrusted, and is truncated. */
export function createAuthorisationError(code: string, description?: string | null): Refusal {
  const detail = [code, description]
    .filter(Boolean)
    .join(': ')
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, 300)
    .toWellFormed();
  if (code === 'expired_token') return createAbandonedError('was not finished before its code expired');
  return code === 'access_denied'
    ? new Refusal('sign_in_denied', `The sign-in was declined (${detail}). Nothing was saved.`)
    : new Refusal('sign_in_failed', `The authorisation server refused the request (${detail}).`);
}

function findCallbackError({ searchParams }: URL, state: string): Refusal | null {
  if (searchParams.get('state') !== state) {
    return new Refusal(
      'sign_in_mismatch',
      'The browser returned a response to another sign-in request. Nothing was saved. Try again.',
    );
  }
  const code = searchParams.get('error');
  return code === null ? null : createAuthorisationError(code, searchParams.get('error_description'));
}

function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, {
    'content-type': 'text/plain; charset=utf-8',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    connection: 'close',
  });
  response.end(text);
}

/** Receives one authorisation response (RFC 8252), and then stops listening. */
export async function startLoopbackListener({
  state,
  signal,
  port = 0,
  hostname = '127.0.0.1',
  timeoutMs = SIGN_IN_TIMEOUT_MS,
}: ListenerOptions): Promise<LoopbackListener> {
  if (signal?.aborted) throw createAbandonedError('was cancelled');
  const server = createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const redirectUri = `http://${hostname}:${(server.address() as AddressInfo).port}/`;

  let resolveCallback: (value: URL | Refusal) => void;
  const callback = new Promise<URL | Refusal>((resolve) => (resolveCallback = resolve));
  function settleCallback(value: URL | Refusal): void {
    clearTimeout(timer);
    signal?.removeEventListener('abort', close);
    server.close();
    resolveCallback(value);
  }
  const close = (): void => settleCallback(createAbandonedError('was cancelled'));
  const timer = setTimeout(
    () => settleCallback(createAbandonedError('was not finished in time')),
    timeoutMs,
  ).unref();
  signal?.addEventListener('abort', close);
  if (signal?.aborted) close();

  server.on('request', (request, response) => {
    const url = URL.parse(request.url ?? '', redirectUri);
    const isCallback =
      url?.pathname === '/' && (url.searchParams.has('code') || url.searchParams.has('error'));
    if (!server.listening || request.method !== 'GET' || !isCallback)
      return sendText(response, 404, 'Not found.');
    const error = findCallbackError(url, state);
    sendText(
      response,
      error ? 400 : 200,
      `${error ? 'The sign-in did not complete. ' : ''}Close this tab and return to Countersign.`,
    );
    settleCallback(error ?? url);
  });

  return {
    redirectUri,
    async waitForCallback() {
      const value = await callback;
      if (value instanceof URL) return value;
      throw value;
    },
    close,
  };
}
