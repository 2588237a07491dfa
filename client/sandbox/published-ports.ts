/**
 * Lets the user's browser reach a server in the sandbox, whose loopback interface is its own. Nothing can connect
 * inwards, so for each connection the start script is asked to open a tunnel outwards, and the two are joined.
 */
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';

/** The proxy hands connections for this name to the launcher. It is never resolved. */
export const PUBLISH_HOST = 'published.countersign.invalid';

export class PublishedPorts {
  /** Set once the sandbox runs. */
  requestTunnel: (port: number) => void = () => {};
  readonly #waitingSockets = new Map<number, Set<Socket>>();

  async listen(port: number): Promise<void> {
    const sockets = new Set<Socket>();
    this.#waitingSockets.set(port, sockets);
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
      this.requestTunnel(port);
    });
    try {
      await once(server.unref().listen(port, '127.0.0.1'), 'listening');
    } catch (error) {
      const message = `Port ${port} cannot be published (${getErrorMessage(error)}), so the command was not run.`;
      throw new Refusal('invalid_input', message);
    }
  }

  acceptTunnel(port: number, tunnel: Duplex): void {
    const sockets = this.#waitingSockets.get(port);
    const [socket] = sockets ?? [];
    if (!socket) return void tunnel.destroy();
    sockets?.delete(socket);
    pipeline(socket, tunnel, socket, () => {});
  }
}
