import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { writeFileSync } from 'atomically';
import {
  CHALLENGE_HEADER,
  computeProof,
  ENDPOINT_FILE_NAME,
  getDefaultSocket,
  PROOF_HEADER,
  PROOF_PROTOCOL,
  type Endpoint,
} from '../../client/endpoint.ts';
import { Refusal } from '../../shared/refusal.ts';

const BACKLOG = 4096;
/** macOS allows 103 bytes in a socket's path, and Linux 107. */
const MAX_SOCKET_PATH_BYTES = 103;

async function isListening(path: string): Promise<boolean> {
  const probe = connect(path);
  const [connected] = await Promise.allSettled([once(probe, 'connect')]);
  probe.destroy();
  return connected.status === 'fulfilled';
}

/**
 * Creates `directory` with mode 0700, so that the socket is never accessible to other users, even before its `chmod`.
 */
function claimDirectory(directory: string): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const stats = lstatSync(directory);
  if (stats.uid !== process.getuid?.()) {
    throw new Refusal(
      'socket_folder',
      `${directory} belongs to another user, so the agent API cannot listen there.`,
    );
  }
  chmodSync(directory, 0o700);
}

/** An endpoint outside the workspace is new at each start, so a name that others have seen is of no use to them. */
export function createEndpoint(home: string, platform: NodeJS.Platform = process.platform): Endpoint {
  const socket = getDefaultSocket(home);
  if (platform !== 'win32' && Buffer.byteLength(socket) <= MAX_SOCKET_PATH_BYTES) return { socket };
  const name = `countersign-${randomBytes(16).toString('hex')}`;
  return {
    // Not TMPDIR, which may itself be too long.
    socket: platform === 'win32' ? `\\\\.\\pipe\\${name}` : `/tmp/${name}/agent.sock`,
    secret: randomBytes(32).toString('hex'),
  };
}

/** Answers the challenge in an upgrade request, then serves HTTP on the same connection. */
function serveProofs(server: Server, secret: string): void {
  server.on('upgrade', ({ headers }, connection) => {
    const challenge = headers[CHALLENGE_HEADER];
    if (headers.upgrade !== PROOF_PROTOCOL || typeof challenge !== 'string') return void connection.destroy();
    const responseLines = [
      'HTTP/1.1 101 Switching Protocols',
      'connection: upgrade',
      `upgrade: ${PROOF_PROTOCOL}`,
      `${PROOF_HEADER}: ${computeProof(secret, challenge)}`,
    ];
    server.emit('connection', connection);
    connection.write(`${responseLines.join('\r\n')}\r\n\r\n`);
  });
}

/**
 * Listens on the workspace's endpoint, taking over a socket that a killed app left behind but never a live one.
 * Returns the socket's path.
 */
export async function listenPrivately(server: Server, home: string): Promise<string> {
  const { socket, secret } = createEndpoint(home);
  const isFile = process.platform !== 'win32';
  if (isFile) {
    claimDirectory(dirname(socket));
    if (await isListening(socket))
      throw new Refusal('already_running', 'Countersign is already running on this workspace.');
    rmSync(socket, { force: true });
  }
  await once(server.listen({ path: socket, backlog: BACKLOG }), 'listening');
  if (isFile) chmodSync(socket, 0o600);

  const endpointFile = join(home, ENDPOINT_FILE_NAME);
  if (secret === undefined) {
    rmSync(endpointFile, { force: true });
    return socket;
  }
  serveProofs(server, secret);
  writeFileSync(endpointFile, JSON.stringify({ socket, secret }), { mode: 0o600 });
  if (isFile) server.once('close', () => rmSync(dirname(socket), { recursive: true, force: true }));
  return socket;
}
