import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createTemporaryHome } from './vault.ts';

const CONFIGURATION = `
[tsa]
default_tsa = local
[local]
serial = serial
signer_cert = authority.pem
signer_key = authority.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
`;

/** An RFC 3161 authority on loopback: `openssl ts` behind an HTTP server. */
export async function startAuthority(key = 'rsa:2048') {
  const directory = createTemporaryHome();
  const runOpenssl = (command: string) =>
    execFileSync('openssl', command.split(' '), { cwd: directory, stdio: 'pipe' });
  writeFileSync(join(directory, 'tsa.cnf'), CONFIGURATION);
  runOpenssl(
    `req -x509 -newkey ${key} -nodes -subj /CN=tsa.example -keyout authority.key -out authority.pem -addext extendedKeyUsage=critical,timeStamping`,
  );

  const server = createServer((request, response) => {
    void buffer(request).then((query) => {
      writeFileSync(join(directory, 'query.tsq'), query);
      response.end(authority.mutateReply(runOpenssl('ts -reply -config tsa.cnf -queryfile query.tsq')));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const authority = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/tsr`,
    /** Changes each reply before it is sent. */
    mutateReply: (reply: Buffer): Buffer => reply,
    /** What `openssl ts -verify` prints. It throws if the timestamp is not for these bytes. */
    verifyTimestamp(data: string | Uint8Array, response: Uint8Array): string {
      writeFileSync(join(directory, 'data'), data);
      writeFileSync(join(directory, 'reply.tsr'), response);
      return runOpenssl('ts -verify -data data -in reply.tsr -CAfile authority.pem').toString();
    },
    close: () => server.close().closeAllConnections(),
  };
  return authority;
}
