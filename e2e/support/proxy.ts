import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';

/**
 * A proxy that inspects TLS, as companies run. It presents its own certificate for `*.corp.example`, and relays the
 * plain bytes to the same port on loopback, so no name is ever resolved.
 */
export async function startInspectingProxy(directory: string) {
  const [keyFile, certificateFile] = [join(directory, 'proxy.key'), join(directory, 'proxy.pem')];
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy -addext subjectAltName=DNS:*.corp.example';
  execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', certificateFile], {
    stdio: 'ignore',
  });
  const credentials = { key: readFileSync(keyFile), cert: readFileSync(certificateFile) };
  const hosts = new Set<string>();
  const server = createServer().on('connect', ({ url }, socket) => {
    const [host, port] = url!.split(':');
    hosts.add(host!);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const client = new TLSSocket(socket, { isServer: true, ...credentials });
    const upstream = connect(Number(port), '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, certificateFile, hosts };
}
