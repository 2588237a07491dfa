/** The OAuth requests of a sign-in and of a refresh. It holds the SDK, so it is loaded at first use. */
import {
  auth,
  extractWWWAuthenticateParams,
  IssuerMismatchError,
  OAuthError,
  refreshAuthorization,
  type AuthorizationServerMetadata,
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type OAuthTokens,
} from '@modelcontextprotocol/client';
import type { JsonObject } from '../../../../shared/json.ts';
import { generateRandomHex } from '../../../../shared/protocol/ids.ts';
import type { OAuthSettings } from '../../../../shared/providers/mcp/servers.ts';
import { getErrorMessage, Refusal } from '../../../../shared/refusal.ts';
import { MINUTE_MS, SECOND_MS } from '../../../../shared/time.ts';
import {
  createAbandonedError,
  createAuthorisationError,
  startLoopbackListener,
} from '../../../accounts/oauth/loopback-listener.ts';
import { raceWithAbort } from '../abort.ts';
import { checkDiscoveredUrl, createDiscoveryFetch } from './discovery-fetch.ts';
import type { StoredGrant } from './stored-grant.ts';

export { extractWWWAuthenticateParams as parseChallenge };

const MAX_MESSAGE_CHARACTERS = 300;
/** The errors after which only a new sign-in helps. */
const FINAL_ERROR_CODES = new Set<string>([
  'invalid_grant',
  'invalid_client',
  'unauthorized_client',
  'invalid_scope',
  'invalid_target',
]);

export interface SignInRequest {
  readonly serverUrl: string;
  readonly settings: OAuthSettings;
  /** The `WWW-Authenticate` parameters of the server's 401 response, if it gave one. */
  readonly challenge: { readonly resourceMetadataUrl?: URL; readonly scope?: string };
  /** The sign-in that this one renews. */
  readonly previous: StoredGrant | undefined;
  readonly openBrowser: (url: string) => Promise<void>;
  readonly signal: AbortSignal | undefined;
  readonly now: () => number;
}

function toTokenFields(
  { access_token, refresh_token, expires_in }: OAuthTokens,
  nowMs: number,
): Pick<StoredGrant, 'access_token' | 'refresh_token' | 'refresh_at_ms'> {
  const lifetimeMs = (expires_in ?? 0) * SECOND_MS;
  const refresh_at_ms = lifetimeMs > 0 ? nowMs + lifetimeMs - Math.min(MINUTE_MS, lifetimeMs / 2) : undefined;
  return { access_token, refresh_token, refresh_at_ms };
}

function toSignInError(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof IssuerMismatchError)
    return new Refusal(
      'sign_in_mismatch',
      'The response came from another authorisation server than the expected one. Nothing was saved.',
    );
  if (error instanceof OAuthError) return createAuthorisationError(error.code, error.message);
  const message = getErrorMessage(error).slice(0, MAX_MESSAGE_CHARACTERS).toWellFormed();
  return new Refusal('sign_in_failed', `The OAuth sign-in failed: ${message}`);
}

/** A renewal keeps the scopes that it had, and adds those that a call lacked. */
function selectScope({ settings, challenge, previous }: SignInRequest): string | undefined {
  const scopes = [
    settings.scope ?? challenge.scope,
    previous?.missing_scope && previous.scope,
    previous?.missing_scope,
  ];
  return (
    [...new Set(scopes.flatMap((scope) => scope?.split(' ') ?? []))].filter(Boolean).join(' ') || undefined
  );
}

/** Signs in through the browser. It stores nothing: the SDK's provider keeps its state in memory. */
export async function requestGrant(request: SignInRequest): Promise<StoredGrant> {
  const { serverUrl, settings, challenge, signal } = request;
  const state = generateRandomHex(32);
  const listener = await startLoopbackListener({ state, signal, port: settings.redirect_port }).catch(
    (error: unknown) => {
      throw toSignInError(error);
    },
  );
  const { client_id, client_secret } = settings;
  const saved: {
    client?: OAuthClientInformationMixed & { issuer?: string };
    discovery?: OAuthDiscoveryState;
    verifier?: string;
    resource?: string;
    scope?: string;
    tokens?: OAuthTokens;
  } = { client: client_id === undefined ? undefined : { client_id, client_secret } };
  const provider: OAuthClientProvider = {
    redirectUrl: listener.redirectUri,
    clientMetadata: {
      client_name: 'Countersign',
      application_type: 'native',
      redirect_uris: [listener.redirectUri],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state,
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    discoveryState: () => saved.discovery,
    saveDiscoveryState(discovery) {
      saved.discovery = discovery;
      const metadata = discovery.authorizationServerMetadata;
      // The person entered the client for whichever authorisation server the server names now.
      saved.client &&= { ...saved.client, issuer: metadata?.issuer ?? discovery.authorizationServerUrl };
      if (metadata && !metadata.registration_endpoint && !saved.client)
        throw new Refusal(
          'sign_in_failed',
          'The authorisation server does not register clients. Register one with the service, and enter its client id under “Sign in with OAuth”.',
        );
    },
    saveResourceUrl: (resource) => void (saved.resource = resource),
    codeVerifier: () => saved.verifier ?? '',
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    tokens: () => undefined,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    async redirectToAuthorization(url) {
      await checkDiscoveredUrl(url, new URL(serverUrl));
      signal?.throwIfAborted();
      saved.scope = url.searchParams.get('scope') ?? undefined;
      await request.openBrowser(url.href);
    },
  };
  const options = {
    serverUrl,
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    scope: selectScope(request),
    fetchFn: createDiscoveryFetch(new URL(serverUrl)),
  };
  try {
    await raceWithAbort(auth(provider, options), signal);
    const { searchParams } = await listener.waitForCallback();
    const response = {
      authorizationCode: searchParams.get('code') ?? '',
      iss: searchParams.get('iss') ?? undefined,
    };
    await raceWithAbort(auth(provider, { ...options, ...response }), signal);
    const { client, discovery, resource, scope, tokens } = saved;
    if (!client || !discovery || !tokens) throw new Error('the authorisation server gave no token');
    return {
      server_url: serverUrl,
      authorization_server_url: discovery.authorizationServerUrl,
      metadata: discovery.authorizationServerMetadata as JsonObject | undefined,
      client: client as JsonObject,
      resource,
      scope,
      ...toTokenFields(tokens, request.now()),
    };
  } catch (error) {
    throw signal?.aborted ? createAbandonedError('was cancelled') : toSignInError(error);
  } finally {
    listener.close();
  }
}

/** Resolves with `is_expired` if the refresh token is refused. Throws `sign_in_failed` if a later attempt may succeed. */
export async function refreshGrant(grant: StoredGrant, now: () => number): Promise<StoredGrant> {
  if (grant.refresh_token === undefined) return { ...grant, is_expired: true };
  try {
    const tokens = await refreshAuthorization(grant.authorization_server_url, {
      metadata: grant.metadata as AuthorizationServerMetadata | undefined,
      clientInformation: grant.client as OAuthClientInformationMixed,
      refreshToken: grant.refresh_token,
      resource: grant.resource,
      fetchFn: createDiscoveryFetch(new URL(grant.server_url)),
    });
    return { ...grant, ...toTokenFields(tokens, now()) };
  } catch (error) {
    if (error instanceof OAuthError && FINAL_ERROR_CODES.has(error.code))
      return { ...grant, is_expired: true };
    throw new Refusal(
      'sign_in_failed',
      `The access token could not be refreshed. ${toSignInError(error).message}`,
    );
  }
}
