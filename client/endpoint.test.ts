import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createEndpoint, listenPrivately } from '../electron/api/socket.ts';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { ENDPOINT_FILE_NAME } from './endpoint.ts';
import { createTransport } from './transport.ts';

function createRecordingServer() {
  const tokens = [];
  const server = createServer((request, response) => {
    tokens.push(request.headers.authorization);
    response.end('{"ok":true}');
  });
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(async () => void (await close()));
  return { server, tokens, close };
}

test('a Windows pipe has a name and a secret that cannot be derived from the workspace', () => {
  const [first, second] = [1, 2].map(() => createEndpoint('C:\\Users\\sam\\.countersign', 'win32'));
  expect(first.socket).toMatch(/^\\\\\.\\pipe\\countersign-[0-9a-f]{32}$/);
  expect(first.socket).not.toBe(second.socket);
  expect(first.secret).toHaveLength(64);
  expect(first.secret).not.toBe(second.secret);
});

test('a client finds the app of a long workspace path under any TMPDIR, and after a restart', async () => {
  const home = join(createTemporaryHome(), 'long'.repeat(30));
  mkdirSync(home);
  const transport = createTransport({ home, token: 'secret-token' });
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const directory of ['/var/one', undefined]) {
    const { server, tokens, close } = createRecordingServer();
    const socket = await listenPrivately(server, home);
    vi.stubEnv('TMPDIR', directory);
    expect(await transport.requestJson('GET', '/v1/agent')).toEqual({ ok: true });
    expect(await transport.requestJson('POST', '/v1/agent', { body: {} })).toEqual({ ok: true });
    expect(tokens).toEqual(['Bearer secret-token', 'Bearer secret-token']);
    await close();
    expect(existsSync(dirname(socket))).toBe(false);
    await expect
      .poll(() => transport.requestJson('GET', '/v1/agent').catch(({ code }) => code))
      .toBe('not_running');
  }
});

describe('a server that took the name of the endpoint gets no token', () => {
  test.each([
    ['ignores the challenge', null],
    [
      'gives a wrong proof',
      'HTTP/1.1 101 OK\r\nconnection: upgrade\r\nupgrade: x\r\ncountersign-proof: 00\r\n\r\n',
    ],
    ['disconnects', ''],
  ])('if it %s', async (_title, response) => {
    const home = createTemporaryHome();
    const { server, tokens } = createRecordingServer();
    if (response !== null) server.on('upgrade', (_request, connection) => connection.end(response));
    const { socket } = createEndpoint(home);
    await once(server.listen(socket), 'listening');
    writeFileSync(join(home, ENDPOINT_FILE_NAME), JSON.stringify({ socket, secret: 'only the app knows' }));

    const call = createTransport({ home, token: 'secret-token' }).requestJson('GET', '/v1/agent');
    await expect(call).rejects.toMatchObject({ code: 'not_running' });
    expect(tokens.filter(Boolean)).toEqual([]);
  });
});
