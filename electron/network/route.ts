import type { Socket } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { promisify } from 'node:util';
import { isLoopbackHost } from '../../shared/loopback.ts';
import { getErrorMessage } from '../../shared/refusal.ts';
import { getSystemSource } from './system-settings.ts';

const PAC_PROTOCOLS: Readonly<Record<string, string>> = {
  PROXY: 'http',
  HTTPS: 'https',
  SOCKS: 'socks4',
  SOCKS4: 'socks4',
  SOCKS5: 'socks5',
};
const PROXY_VARIABLE = /^(https?|all)_proxy$/i;

const secureContexts = new WeakMap<readonly string[], SecureContext>();

/** TLS options that trust the system's certificate authorities as well as Node's. */
export async function getTlsOptions(): Promise<{ secureContext?: SecureContext }> {
  const { certificates } = await getSystemSource().getSettings();
  if (!certificates) return {};
  const secureContext = secureContexts.get(certificates) ?? createSecureContext({ ca: [...certificates] });
  secureContexts.set(certificates, secureContext);
  return { secureContext };
}

/** The first entry of a PAC result as a URL, or null for a direct connection. */
export function parsePacResult(result: string): string | null {
  const [type = '', address] = result.trim().split(/[\s;]+/);
  const protocol = PAC_PROTOCOLS[type];
  return protocol ? `${protocol}://${address}` : null;
}

/** The URL of the proxy for `url`, from the usual variables if any is set and else from the system. Null if direct. */
export async function findProxy(url: URL): Promise<string | null> {
  if (isLoopbackHost(url.hostname)) return null;
  const source = getSystemSource();
  const { environment } = await source.getSettings();
  if (!Object.entries(environment).some(([name, value]) => value && PROXY_VARIABLE.test(name)))
    return parsePacResult(await source.resolveProxy(url.origin));
  // It reads `process.env`, to which the desktop has added the login shell's proxy variables.
  const { getProxyForUrl } = await import('proxy-from-env');
  return getProxyForUrl(url.href) || null;
}

/** A mail server is reached through the proxy for HTTPS. */
export function findTcpProxy({ host, port }: { host: string; port: number }): Promise<string | null> {
  return findProxy(new URL(`https://${/^[^[]*:/.test(host) ? `[${host}]` : host}:${port}`));
}

async function openSocksTunnel(proxy: URL, host: string, port: number): Promise<Socket> {
  const { SocksClient } = await import('socks');
  const { socket } = await SocksClient.createConnection({
    command: 'connect',
    destination: { host, port },
    proxy: {
      type: proxy.protocol.startsWith('socks4') ? 4 : 5,
      host: proxy.hostname,
      port: Number(proxy.port || 1080),
      userId: decodeURIComponent(proxy.username),
      password: decodeURIComponent(proxy.password),
    },
  });
  return socket;
}

/** The error of a proxy that gave no connection, so the destination has received nothing. */
export class ProxyError extends Error {
  readonly code = 'EPROXY';
}

/** Opens a TCP connection to `host` through an HTTP or SOCKS proxy. */
export async function openTunnel(proxy: string, host: string, port: number): Promise<Socket> {
  const proxyUrl = new URL(proxy);
  try {
    if (proxyUrl.protocol.startsWith('socks')) return await openSocksTunnel(proxyUrl, host, port);
    const { default: connect } = await import('nodemailer/lib/smtp-connection/http-proxy-client');
    return await promisify<string, number, string, Socket>(connect as never)(proxy, port, host);
  } catch (error) {
    // `proxyUrl.host` leaves out the proxy's password.
    throw new ProxyError(
      `The proxy ${proxyUrl.host} did not connect to ${host}:${port}: ${getErrorMessage(error)}`,
    );
  }
}
