import { lookup } from 'node:dns';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { LookupFunction, Socket } from 'node:net';
import { PassThrough, pipeline, type Transform } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { MIMEType, promisify } from 'node:util';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { WEB_LIMITS, type AllowedHost } from '../../../shared/providers/web/capabilities.ts';
import { WebRefusal } from '../../../shared/providers/web/errors.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { findProxy, getTlsOptions, openTunnel } from '../../network/route.ts';
import { isPrivateHostLiteral, isPublicAddress } from '../../network/address-guard.ts';
import { parseUrl, createPrivateAddressError } from './url.ts';

export interface Page {
  readonly url: URL;
  readonly status: number;
  readonly type: MIMEType;
  readonly bytes: Buffer;
}

export interface FetchOptions {
  readonly findAllowedHost: (host: string) => AllowedHost | undefined;
  /** Whether a redirect to another host is followed. */
  readonly canRedirectTo: (url: URL) => boolean;
  /** Aborts the read at any stage. */
  readonly signal: AbortSignal;
}

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const TEXT_TYPE = /^text\/|^application\/(.+\+)?(json|xml|yaml|javascript|toml)$/;
const DECODERS = new Map<string, () => Transform>([
  ['identity', () => new PassThrough()],
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
/** Some sites' cookies and security policies exceed Node's 16 KiB. */
const MAX_HEADER_BYTES = 256 * 1024;
const HEADERS = {
  'user-agent': 'Countersign',
  accept: 'text/html, text/plain;q=0.9, */*;q=0.5',
  'accept-encoding': 'gzip, br',
};

/** Prevents DNS rebinding: the socket connects only to the addresses that this lookup validated. */
export function createPublicLookup(url: URL, resolve: LookupFunction = lookup): LookupFunction {
  return (hostname, options, done) => {
    resolve(hostname, options, (error, found, family) => {
      if (error) return done(error, found, family);
      const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
      done(addresses.every(isPublicAddress) ? null : createPrivateAddressError(url), found, family);
    });
  };
}

/**
 * The host that a proxy is asked to connect to. A proxy resolves names itself, where the address guard cannot see.
 * For HTTPS the certificate binds the name to its owner, so the name is passed on unless it is private here. Plain
 * HTTP has no such check, so the proxy gets the address that passed the guard.
 */
export async function getTunnelHost(url: URL, resolve: LookupFunction = lookup): Promise<string> {
  const hostname = url.hostname.replace(/^\[(.*)\]$/, '$1');
  const address = promisify(createPublicLookup(url, resolve))(hostname, {}) as Promise<string>;
  if (url.protocol !== 'https:') return address;
  // A network behind a proxy often resolves no public name.
  await address.catch((error: unknown) => (error instanceof Refusal ? Promise.reject(error) : null));
  return hostname;
}

async function sendRequest(url: URL, { findAllowedHost, signal }: FetchOptions): Promise<IncomingMessage> {
  const mayBePrivate = findAllowedHost(url.host)?.private === true;
  if (!mayBePrivate && isPrivateHostLiteral(url)) throw createPrivateAddressError(url);
  const isTls = url.protocol === 'https:';
  // No shared agent: a pooled socket would skip the lookup.
  const agent = isTls ? new https.Agent(await getTlsOptions()) : new http.Agent();
  const proxy = await findProxy(url);
  if (proxy) {
    const host = mayBePrivate ? url.hostname : await getTunnelHost(url);
    const socket = await openTunnel(proxy, host, Number(url.port || (isTls ? 443 : 80)));
    const createConnection = (options: object): Socket =>
      isTls ? connectTls({ ...options, socket }) : socket;
    Object.assign(agent, { createConnection });
  }
  const options = {
    agent,
    headers: HEADERS,
    maxHeaderSize: MAX_HEADER_BYTES,
    signal,
    lookup: mayBePrivate ? lookup : createPublicLookup(url),
  };
  return new Promise((resolve, reject) => {
    (isTls ? https : http).get(url, options, resolve).on('error', reject);
  });
}

async function readBody(response: IncomingMessage): Promise<Buffer> {
  const decoder = DECODERS.get(response.headers['content-encoding']?.toLowerCase() || 'identity');
  if (!decoder) throw new WebRefusal('not_text', 'The response has an unsupported Content-Encoding.');
  const chunks: Buffer[] = [];
  let size = 0;
  // An error in the pipeline also ends the loop.
  for await (const chunk of pipeline(response, decoder(), () => {}) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > WEB_LIMITS.pageBytes)
      throw new Refusal('too_large', `The page is larger than ${WEB_LIMITS.pageBytes / 2 ** 20} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readPage(url: URL, response: IncomingMessage): Promise<Page> {
  const { statusCode: status = 0 } = response;
  if (status < 200 || status > 299)
    throw new WebRefusal('http_error', `${url.host} answered with status ${status}.`);
  const type = new MIMEType(response.headers['content-type'] || 'text/plain');
  if (!TEXT_TYPE.test(type.essence))
    throw new WebRefusal('not_text', `The page is ${type.essence}, and only text can be read.`);
  return { url, status, type, bytes: await readBody(response) };
}

function resolveRedirect(
  from: URL,
  location: string,
  start: URL,
  { canRedirectTo, findAllowedHost }: FetchOptions,
): URL {
  // Node reads header bytes as Latin-1, and servers write addresses in UTF-8.
  const next = parseUrl(Buffer.from(location, 'latin1').toString(), from);
  if (next.host === start.host || canRedirectTo(next)) return next;
  if (isPrivateHostLiteral(next) && !findAllowedHost(next.host)?.private)
    throw createPrivateAddressError(next);
  throw new WebRefusal(
    'redirect_not_allowed',
    `The page redirects to a host that the principal has not allowed. To go on, propose ${next.href}`,
  );
}

/** Fetches a page whose own host has been approved. Each redirect is checked as a new request. */
export async function fetchPage(start: URL, fetchOptions: FetchOptions): Promise<Page> {
  let url = start;
  for (let redirects = 0; redirects <= WEB_LIMITS.redirects; redirects += 1) {
    const response = await sendRequest(url, fetchOptions);
    try {
      const { location } = response.headers;
      if (!location || !REDIRECT_STATUSES.has(response.statusCode ?? 0)) return await readPage(url, response);
      url = resolveRedirect(url, location, start, fetchOptions);
    } finally {
      response.destroy();
    }
  }
  throw new WebRefusal('too_many_redirects', `The page redirects more than ${WEB_LIMITS.redirects} times.`);
}
