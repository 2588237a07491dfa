/** Reaches a server for the first time, or with new settings, signing in if it needs that. It stores nothing. */
import { isDeepStrictEqual } from 'node:util';
import type { Launch } from '../../../shared/providers/mcp/servers.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { fetchOutbound } from '../../network/fetch.ts';
import { raceWithAbort } from './abort.ts';
import type { RequestInput } from './exchange.ts';
import { SignIn, type Fetch } from './oauth/sign-in.ts';
import { Upstream } from './upstream.ts';

export interface ConnectOptions {
  readonly signal?: AbortSignal;
  /** Without it, no sign-in is started. */
  readonly openBrowser?: (url: string) => Promise<void>;
}

interface ConnectRequest extends ConnectOptions {
  readonly name: string;
  readonly launch: Launch;
  readonly previous: Upstream | undefined;
  /** Signs in again, even if the sign-in of `previous` is still valid. */
  readonly isRenewal?: boolean;
  readonly requestInput: RequestInput;
  readonly now: () => number;
}

/** Resolves with `upstream` once it has listed its tools, and closes it on failure. */
async function waitForListing(upstream: Upstream, signal: AbortSignal | undefined): Promise<Upstream> {
  try {
    await raceWithAbort(upstream.getSession(0), signal);
    return upstream;
  } catch (error) {
    // A server that ignores its input takes seconds to stop, which a cancellation does not wait for.
    void upstream.close();
    throw error;
  }
}

export async function connectUpstream(request: ConnectRequest): Promise<Upstream> {
  const { name, launch, previous, requestInput, signal, openBrowser, now } = request;
  const connectWith = (signIn?: SignIn, fetch?: Fetch): Promise<Upstream> =>
    waitForListing(new Upstream(name, launch, { requestInput, signIn, fetch }), signal);
  if (launch.kind !== 'http') return connectWith();
  const hasHeaderCredential = launch.settings.some(
    (header) => header.secret || /^authorization$/i.test(header.name),
  );
  const isSameClient =
    previous?.launch.kind === 'http' &&
    previous.launch.url === launch.url &&
    isDeepStrictEqual(previous.launch.oauth, launch.oauth);
  const previousSignIn = isSameClient ? previous.signIn : undefined;
  if (hasHeaderCredential && !launch.oauth) return connectWith();
  if (previousSignIn?.status === 'active' && !request.isRenewal) return connectWith(previousSignIn);
  if (!openBrowser) return connectWith();

  let unauthorised: Response | undefined;
  const anonymous = await connectWith(undefined, async (url, init) => {
    const response = await fetchOutbound(url, init);
    if (response.status === 401) unauthorised = response;
    return response;
  }).catch((error: unknown) => {
    if (!unauthorised || signal?.aborted) throw error;
  });
  if (anonymous && !launch.oauth && !previousSignIn) return anonymous;
  await anonymous?.close();

  const { parseChallenge, requestGrant } = await import('./oauth/flow.ts');
  const challenge = unauthorised ? parseChallenge(unauthorised) : {};
  const settings = launch.oauth ?? {};
  const grant = await requestGrant({
    serverUrl: launch.url,
    settings,
    challenge,
    previous: previousSignIn?.grant,
    openBrowser,
    signal,
    now,
  }).catch((error: unknown) => {
    const mayLackOAuth =
      !launch.oauth &&
      !previousSignIn &&
      !('resourceMetadataUrl' in challenge && challenge.resourceMetadataUrl);
    if (!mayLackOAuth || !(error instanceof Refusal) || error.code !== 'sign_in_failed') throw error;
    throw new Refusal(
      'sign_in_failed',
      `It answered HTTP 401. If it takes a token, give that in a header, such as Authorization. ${error.message}`,
    );
  });
  return connectWith(new SignIn(name, grant, now));
}
