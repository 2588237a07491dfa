import { Agent, request, type ClientRequestArgs } from 'node:http';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { Refusal } from '../shared/refusal.ts';
import { CHALLENGE_HEADER, computeProof, PROOF_HEADER, PROOF_PROTOCOL, type Endpoint } from './endpoint.ts';
import { GATE_HOST, type RunEndpoint } from './run-endpoint.ts';

const PROOF_TIMEOUT_MS = 30_000;

type ConnectionCallback = (error: Error | null, connection: Duplex) => void;

/** Resolves with a connection on which the server has answered a fresh challenge. */
function openProvenConnection(socket: string, secret: string): Promise<Duplex> {
  const challenge = crypto.randomUUID();
  const headers = { connection: 'upgrade', upgrade: PROOF_PROTOCOL, [CHALLENGE_HEADER]: challenge };
  return new Promise((resolve, reject) => {
    const rejectConnection = (connection?: Duplex): void => {
      connection?.destroy();
      const message = `The program that listens at ${socket} did not prove that it is Countersign, so nothing was sent. Ask the user to open Countersign, then try again.`;
      reject(new Refusal('not_running', message));
    };
    const proofRequest = request({ createConnection: () => connect(socket), headers });
    const timer = setTimeout(() => proofRequest.destroy(), PROOF_TIMEOUT_MS);
    proofRequest
      .on('upgrade', (response, connection) =>
        response.headers[PROOF_HEADER] === computeProof(secret, challenge)
          ? resolve(connection)
          : rejectConnection(connection),
      )
      .on('response', (response) => rejectConnection(response.socket))
      .on('error', (error: NodeJS.ErrnoException) =>
        error.syscall === 'connect' ? reject(error) : rejectConnection(),
      )
      .on('close', () => clearTimeout(timer))
      .end();
  });
}

/** Resolves with a tunnel through the sandbox's proxy. */
function openTunnel({ proxyPort, proxyCredentials }: RunEndpoint): Promise<Duplex> {
  const headers = { 'proxy-authorization': `Basic ${btoa(proxyCredentials)}` };
  const createConnection = (): Duplex => connect(proxyPort, '127.0.0.1');
  return new Promise((resolve, reject) => {
    const rejectTunnel = (): void =>
      reject(
        new Refusal('not_running', 'The launcher of this sandboxed run did not answer, so nothing was sent.'),
      );
    request({ createConnection, method: 'CONNECT', path: `${GATE_HOST}:80`, headers })
      .on('connect', (response, connection) => {
        if (response.statusCode === 200) return resolve(connection);
        connection.destroy();
        rejectTunnel();
      })
      .on('error', rejectTunnel)
      .end();
  });
}

/** Keeps connections alive. It reads the endpoint for each new one, since a restarted app may listen elsewhere. */
export function createEndpointAgent(getEndpoint: () => Endpoint | RunEndpoint): Agent {
  function createConnection(_options: ClientRequestArgs, callback?: ConnectionCallback): Duplex | undefined {
    const endpoint = getEndpoint();
    let opening: Promise<Duplex>;
    if ('proxyPort' in endpoint) opening = openTunnel(endpoint);
    else if (endpoint.secret === undefined) return connect(endpoint.socket);
    else opening = openProvenConnection(endpoint.socket, endpoint.secret);
    opening.then(
      (connection) => callback?.(null, connection),
      // Node ignores the connection argument after an error.
      (error: Error) => callback?.(error, undefined as never),
    );
    return undefined;
  }
  // Idle sockets do not keep the process alive, so there is nothing to close.
  return Object.assign(new Agent({ keepAlive: true, timeout: 60_000 }), { createConnection });
}
