/** The requests of a sign-in go to addresses that the server chooses, so each one passes the address guard. */
import { lookup } from 'node:dns/promises';
import { isLoopbackHost } from '../../../../shared/loopback.ts';
import { isSecureAddress } from '../../../../shared/providers/mcp/servers.ts';
import { Refusal } from '../../../../shared/refusal.ts';
import { SECOND_MS } from '../../../../shared/time.ts';
import { isPrivateHostLiteral, isPublicAddress } from '../../../network/address-guard.ts';
import { fetchOutbound } from '../../../network/fetch.ts';

const TIMEOUT_MS = 30 * SECOND_MS;
const MAX_RESPONSE_BYTES = 2 ** 20;
const MAX_REDIRECTS = 3;

type ResolveHost = (hostname: string) => Promise<readonly string[]>;

/** Behind a proxy a name may not resolve here. The https certificate then binds it to its owner. */
async function resolveAddresses(hostname: string): Promise<string[]> {
  const found = await lookup(hostname.replace(/^\[(.*)\]$/, '$1'), { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}

/** Only a server on a private network may name a private address, and only one on this computer a loopback address. */
export async function checkDiscoveredUrl(
  url: URL,
  serverUrl: URL,
  resolveHost: ResolveHost = resolveAddresses,
): Promise<void> {
  if (url.origin === serverUrl.origin) return;
  const isPrivate = async (target: URL): Promise<boolean> =>
    isPrivateHostLiteral(target) || !(await resolveHost(target.hostname)).every(isPublicAddress);
  const isAllowed =
    isSecureAddress(url.href) &&
    (isLoopbackHost(url.hostname)
      ? isLoopbackHost(serverUrl.hostname)
      : !(await isPrivate(url)) || (await isPrivate(serverUrl)));
  if (!isAllowed)
    throw new Refusal(
      'sign_in_failed',
      `The server names ${url.protocol}//${url.host} for its sign-in, which is not a public https address.`,
    );
}

async function bufferResponse(response: Response): Promise<Response> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((byteCount += chunk.length) > MAX_RESPONSE_BYTES)
      throw new Refusal('sign_in_failed', 'A response of the authorisation server exceeds 1 MiB.');
    chunks.push(chunk);
  }
  return new Response(byteCount > 0 ? Buffer.concat(chunks) : null, response);
}

/** It follows a redirect only for GET, so that no code or token is sent on. */
export function createDiscoveryFetch(
  serverUrl: URL,
): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return async (address, init) => {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    let url = new URL(address);
    for (let redirectCount = 0; ; redirectCount += 1) {
      await checkDiscoveredUrl(url, serverUrl);
      const response = await bufferResponse(
        await fetchOutbound(url, { ...init, signal, redirect: 'manual' }),
      );
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!location || (init?.method ?? 'GET') !== 'GET' || redirectCount === MAX_REDIRECTS) return response;
      url = new URL(location, url);
    }
  };
}
