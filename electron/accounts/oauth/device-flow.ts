/** The device authorisation grant (RFC 8628). */
import { setTimeout as sleep } from 'node:timers/promises';
import * as oauth from 'oauth4webapi';
import { SECOND_MS } from '../../../shared/time.ts';
import {
  createRequestOptions,
  getOAuthErrorCode,
  parseEndpoint,
  toSignInError,
  toTokenFields,
} from './client.ts';
import type { OAuthGrant, DevicePrompt } from './grant.ts';
import { createAbandonedError } from './loopback-listener.ts';

/** RFC 8628 sets both the default interval and its increase after `slow_down`. */
const INTERVAL_STEP_SECONDS = 5;

export interface DeviceFlowRequest {
  readonly device_authorization_endpoint: string;
  readonly token_endpoint: string;
  readonly client_id: string;
  readonly scope: string;
}

async function runDeviceFlow(
  { client_id, scope, ...endpoints }: DeviceFlowRequest,
  { openBrowser, showUserCode, signal }: DevicePrompt,
  now: () => number,
): Promise<OAuthGrant> {
  const { token_endpoint } = endpoints;
  const [server, client] = [{ issuer: token_endpoint, ...endpoints }, { client_id }];
  const device = await oauth.processDeviceAuthorizationResponse(
    server,
    client,
    await oauth.deviceAuthorizationRequest(
      server,
      client,
      oauth.None(),
      { scope },
      createRequestOptions(signal),
    ),
  );
  const verification_uri = parseEndpoint(device.verification_uri).href;
  showUserCode({ user_code: device.user_code, verification_uri });
  // The window shows the address, so the sign-in can go on in any browser.
  void openBrowser(verification_uri).catch(() => {});

  const deadlineMs = performance.now() + device.expires_in * SECOND_MS;
  let intervalSeconds = device.interval ?? INTERVAL_STEP_SECONDS;
  while (performance.now() < deadlineMs) {
    await sleep(intervalSeconds * SECOND_MS, undefined, { signal });
    try {
      const response = await oauth.deviceCodeGrantRequest(
        server,
        client,
        oauth.None(),
        device.device_code,
        createRequestOptions(signal),
      );
      const tokens = await oauth.processDeviceCodeResponse(server, client, response);
      return { client_id, token_endpoint, ...toTokenFields(tokens, now()) };
    } catch (error) {
      const code = getOAuthErrorCode(error);
      if (code === 'slow_down') intervalSeconds += INTERVAL_STEP_SECONDS;
      else if (code !== 'authorization_pending') throw error;
    }
  }
  throw createAbandonedError('was not finished before its code expired');
}

/** It stores nothing. Every failure is a `Refusal` whose code starts with `sign_in_`. */
export function signInWithDevice(
  request: DeviceFlowRequest,
  prompt: DevicePrompt,
  now: () => number,
): Promise<OAuthGrant> {
  return runDeviceFlow(request, prompt, now).catch((error: unknown) => {
    throw toSignInError(error, prompt.signal);
  });
}
