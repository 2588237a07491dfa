import type { buildConnector, Dispatcher } from 'undici';
import { findProxy, getTlsOptions, openTunnel } from './route.ts';

type ConnectorOptions = Parameters<buildConnector.connector>[0];

let dispatcher: Promise<Dispatcher> | undefined;

async function createDispatcher(): Promise<Dispatcher> {
  const { Agent, buildConnector } = await import('undici');
  async function prepareConnection(
    options: ConnectorOptions,
  ): Promise<(callback: buildConnector.Callback) => void> {
    const { protocol, host, hostname } = options;
    const isTls = protocol === 'https:';
    const connect = buildConnector(isTls ? await getTlsOptions() : {});
    const proxy = await findProxy(new URL(`${protocol}//${host}`));
    if (!proxy) return (callback) => connect(options, callback);
    const httpSocket = await openTunnel(proxy, hostname, Number(options.port || (isTls ? 443 : 80)));
    return (callback) => (isTls ? connect({ ...options, httpSocket }, callback) : callback(null, httpSocket));
  }
  return new Agent({
    // Each caller limits its own wait with a signal. undici's five minutes would cut off a slow tool.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (options, callback) =>
      void prepareConnection(options).then(
        (connect) => connect(callback),
        (error: Error) => callback(error, null),
      ),
  });
}

/** `fetch`, through the person's proxy and with the system's certificate authorities. */
export async function fetchOutbound(url: string | URL, init?: RequestInit): Promise<Response> {
  dispatcher ??= createDispatcher();
  return fetch(url, { ...init, dispatcher: await dispatcher } as RequestInit);
}

/** A plain request on the same route. It follows no redirect, and keeps no copy of a streamed body. */
export async function requestOutbound(
  { origin, pathname, search }: URL,
  options: Omit<Dispatcher.RequestOptions, 'origin' | 'path'>,
): Promise<Dispatcher.ResponseData> {
  dispatcher ??= createDispatcher();
  return (await dispatcher).request({ ...options, origin, path: pathname + search });
}
