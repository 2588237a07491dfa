/** The authorisation code flow of a native app (RFC 8252): the system browser, PKCE and a loopback redirect. */
import * as oauth from 'oauth4webapi';
import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import {
  createClientAuth,
  createRequestOptions,
  parseEndpoint,
  toSignInError,
  toTokenFields,
  type ClientCredentials,
} from './client.ts';
import type { OAuthGrant, SignInPrompt } from './grant.ts';
import { startLoopbackListener, type ListenerOptions } from './loopback-listener.ts';

export interface CodeFlowRequest {
  /** An issuer's URL, whose metadata is then discovered, or the metadata itself. */
  readonly server: string | oauth.AuthorizationServer;
  readonly client: ClientCredentials;
  /** `scope`, and any others for the authorisation endpoint. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly redirectHostname?: ListenerOptions['hostname'];
}

export interface SignIn {
  readonly grant: OAuthGrant;
  /** The `email` and `preferred_username` of the ID token, where there is one. */
  readonly userNames: readonly string[];
}

async function discoverServer(address: string, signal?: AbortSignal): Promise<oauth.AuthorizationServer> {
  const issuer = parseEndpoint(address);
  return oauth.processDiscoveryResponse(
    issuer,
    await oauth.discoveryRequest(issuer, createRequestOptions(signal)),
  );
}

function validateCallback(
  server: oauth.AuthorizationServer,
  client: oauth.Client,
  url: URL,
  state: string,
): URLSearchParams {
  try {
    return oauth.validateAuthResponse(server, client, url, state);
  } catch (error) {
    throw new Refusal(
      'sign_in_mismatch',
      `The response is not from ${server.issuer} (${getErrorMessage(error)}). Nothing was saved.`,
    );
  }
}

async function runCodeFlow(
  request: CodeFlowRequest,
  { openBrowser, signal }: SignInPrompt,
  now: () => number,
): Promise<SignIn> {
  const server =
    typeof request.server === 'string' ? await discoverServer(request.server, signal) : request.server;
  const token_endpoint = parseEndpoint(server.token_endpoint).href;
  const url = parseEndpoint(server.authorization_endpoint);
  const client = { client_id: request.client.client_id };
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const code_challenge = await oauth.calculatePKCECodeChallenge(verifier);
  const listener = await startLoopbackListener({ state, signal, hostname: request.redirectHostname });
  try {
    const { redirectUri } = listener;
    const parameters = {
      ...request.parameters,
      ...client,
      state,
      code_challenge,
      code_challenge_method: 'S256',
      response_type: 'code',
      redirect_uri: redirectUri,
    };
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
    // On some desktops `openBrowser` resolves only when the browser exits.
    const callback = listener.waitForCallback();
    const callbackUrl = await Promise.race([callback, openBrowser(url.href).then(() => callback)]);
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      createClientAuth(request.client),
      validateCallback(server, client, callbackUrl, state),
      redirectUri,
      verifier,
      createRequestOptions(signal),
    );
    const tokens = await oauth.processAuthorizationCodeResponse(server, client, response);
    const claims = oauth.getValidatedIdTokenClaims(tokens);
    return {
      grant: { ...request.client, token_endpoint, subject: claims?.sub, ...toTokenFields(tokens, now()) },
      userNames: [claims?.['email'], claims?.['preferred_username']].filter(
        (name) => typeof name === 'string',
      ),
    };
  } finally {
    listener.close();
  }
}

/** It stores nothing. Every failure is a `Refusal` whose code starts with `sign_in_`. */
export function signInWithCode(
  request: CodeFlowRequest,
  prompt: SignInPrompt,
  now: () => number,
): Promise<SignIn> {
  return runCodeFlow(request, prompt, now).catch((error: unknown) => {
    throw toSignInError(error, prompt.signal);
  });
}
