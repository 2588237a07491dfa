/** What the three grant types share: the transport, the mapping of errors, and the stored form of a token response. */
import * as oauth from 'oauth4webapi';
import { isLoopbackHost } from '../../../shared/loopback.ts';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import { MINUTE_MS, SECOND_MS } from '../../../shared/time.ts';
import { fetchOutbound } from '../../network/fetch.ts';
import { readLimitedBody } from '../../network/read-body.ts';
import type { OAuthGrant } from './grant.ts';
import { createAbandonedError, createAuthorisationError } from './loopback-listener.ts';

const REQUEST_TIMEOUT_MS = 30 * SECOND_MS;
const EXPIRY_MARGIN_MS = 5 * MINUTE_MS;
const MAX_RESPONSE_BYTES = 2 ** 20;
/** With these, no later attempt succeeds. The last two are GitHub's. */
const PERMANENT_ERROR_CODES = new Set([
  'invalid_grant',
  'invalid_client',
  'unauthorized_client',
  'interaction_required',
  'bad_refresh_token',
  'incorrect_client_credentials',
]);

export type ClientCredentials = Pick<OAuthGrant, 'client_id' | 'client_secret'>;

/** Refuses an endpoint that would carry a code or a token in clear text off this computer. */
export function parseEndpoint(address: string | undefined): URL {
  const url = URL.parse(address ?? '');
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopbackHost(url.hostname))) return url;
  throw new Refusal(
    'sign_in_failed',
    `The OAuth endpoint ${JSON.stringify(address ?? null)} is not an https address.`,
  );
}

function parseJsonObject(bytes: Buffer): object {
  try {
    return { ...(JSON.parse(new TextDecoder().decode(bytes)) as object) };
  } catch {
    // The parser's error quotes the text, which can hold a token.
    throw new Error('its JSON is malformed');
  }
}

/** `ignoresIdToken` is for a refresh, whose rotated token must not be lost to a clock that fails the ID token's check. */
async function fetchJson(url: string, init: RequestInit, ignoresIdToken: boolean): Promise<Response> {
  const response = await fetchOutbound(parseEndpoint(url), init);
  const bytes = await readLimitedBody(response, MAX_RESPONSE_BYTES);
  if (!response.headers.get('content-type')?.includes('json'))
    throw new Error(`it answered with status ${response.status} and no JSON`);
  const body = parseJsonObject(bytes);
  // GitHub reports an OAuth error with status 200.
  const status = response.ok && 'error' in body ? 400 : response.status;
  return Response.json(ignoresIdToken ? { ...body, id_token: undefined } : body, { status });
}

export function createRequestOptions(
  signal?: AbortSignal,
  ignoresIdToken = false,
): oauth.HttpRequestOptions<'GET' | 'POST', URLSearchParams | undefined> {
  return {
    signal: AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), signal ?? []].flat()),
    // `parseEndpoint` allows plain HTTP on loopback only.
    [oauth.allowInsecureRequests]: true,
    [oauth.customFetch]: (url, init) => fetchJson(url, init, ignoresIdToken),
  };
}

export function createClientAuth({ client_secret }: ClientCredentials): oauth.ClientAuth {
  return client_secret ? oauth.ClientSecretPost(client_secret) : oauth.None();
}

export function getOAuthErrorCode(error: unknown): string | undefined {
  return error instanceof oauth.ResponseBodyError ? error.error : undefined;
}

export function toSignInError(error: unknown, signal?: AbortSignal): Refusal {
  if (signal?.aborted) return createAbandonedError('was cancelled');
  if (error instanceof Refusal) return error;
  if (error instanceof oauth.ResponseBodyError)
    return createAuthorisationError(error.error, error.error_description);
  const cause = error instanceof TypeError && error.cause instanceof Error ? error.cause : error;
  return new Refusal(
    'sign_in_failed',
    `The authorisation server could not be used: ${getErrorMessage(cause)}.`,
  );
}

export function toTokenFields(
  { access_token, refresh_token, expires_in }: oauth.TokenEndpointResponse,
  nowMs: number,
): Pick<OAuthGrant, 'access_token' | 'refresh_token' | 'refresh_at_ms'> {
  const lifetimeMs = expires_in ? expires_in * SECOND_MS : undefined;
  const refresh_at_ms =
    lifetimeMs && Math.round(nowMs + lifetimeMs - Math.min(EXPIRY_MARGIN_MS, lifetimeMs / 2));
  return { access_token, refresh_token, refresh_at_ms };
}

/** The grant with new tokens, or marked `is_expired`. Throws `sign_in_failed` if a later attempt may succeed. */
export async function refreshGrant(grant: OAuthGrant, now: () => number): Promise<OAuthGrant> {
  const { token_endpoint, client_id, refresh_token } = grant;
  if (refresh_token === undefined) return { ...grant, is_expired: true };
  const server = { issuer: token_endpoint, token_endpoint };
  const options = createRequestOptions(undefined, true);
  try {
    const response = await oauth.refreshTokenGrantRequest(
      server,
      { client_id },
      createClientAuth(grant),
      refresh_token,
      options,
    );
    const tokens = toTokenFields(
      await oauth.processRefreshTokenResponse(server, { client_id }, response),
      now(),
    );
    return { ...grant, ...tokens, refresh_token: tokens.refresh_token ?? refresh_token };
  } catch (error) {
    if (PERMANENT_ERROR_CODES.has(getOAuthErrorCode(error) ?? '')) return { ...grant, is_expired: true };
    throw toSignInError(error);
  }
}
