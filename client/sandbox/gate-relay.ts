/**
 * The way from the sandbox to the agent API. The runtime's proxy hands over each connection to `GATE_HOST`, and only
 * requests with the run's own token are passed on, so that a token found in the project is of no use.
 */
import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { pipeline } from 'node:stream';
import { createEndpointAgent } from '../endpoint-agent.ts';
import type { Endpoint } from '../endpoint.ts';
import { PUBLISH_HOST, type PublishedPorts } from './published-ports.ts';

/** Pairing would yield a token that outlives the run. */
function isPairingPath(path: string): boolean {
  return /^\/v1\/+pairings/i.test(unescape(URL.parse(path, 'http://localhost')?.pathname ?? ''));
}

function sendRefusal(response: ServerResponse, status: number, code: string, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { code, message } }));
}

export async function startGateRelay(
  socketPath: string,
  token: string,
  getEndpoint: () => Endpoint,
  publishedPorts: PublishedPorts,
): Promise<void> {
  const agent = createEndpointAgent(getEndpoint);

  function relayRequest(incoming: IncomingMessage, response: ServerResponse): void {
    const { method, url = '', headers } = incoming;
    const path = url.replace(/^http:\/\/[^/]+/, '');
    if (headers.authorization !== `Bearer ${token}` || isPairingPath(path)) {
      const message =
        'A sandboxed run can use only its own token, which is in COUNTERSIGN_TOKEN, and cannot pair.';
      return sendRefusal(response, 401, 'unauthorized', message);
    }
    const outgoing = request({ agent, method, path, headers }, (reply) => {
      response.writeHead(reply.statusCode ?? 500, reply.headers).flushHeaders();
      pipeline(reply, response, () => {});
    });
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      if (error.syscall !== 'connect' && error.code !== 'not_running') return void response.destroy();
      const message =
        'Countersign is not running, so nothing was sent. Ask the user to open it, then try again.';
      sendRefusal(response, 503, 'not_running', message);
    });
    response.on('close', () => response.writableFinished || outgoing.destroy());
    incoming.pipe(outgoing);
  }

  // Without a timeout, the relay never closes a connection that a client is about to use again.
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, relayRequest);
  server.on('connect', ({ url = '' }, socket) => {
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    const [host, port] = url.split(':');
    if (host === PUBLISH_HOST) publishedPorts.acceptTunnel(Number(port), socket);
    else server.emit('connection', socket);
  });
  await once(server.unref().listen(socketPath), 'listening');
}
