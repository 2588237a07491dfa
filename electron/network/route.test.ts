import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { getTunnelHost } from '../providers/web/fetch-page.ts';
import { readDiscardedVariable } from './discarded-variable.ts';
import { fetchOutbound } from './fetch.ts';
import { findProxy, findTcpProxy } from './route.ts';
import { getSystemSource, setSystemSource } from './system-settings.ts';

const defaultSource = getSystemSource();
afterEach(() => {
  setSystemSource(defaultSource);
  vi.unstubAllEnvs();
});

test.each([
  ['DIRECT', null],
  ['PROXY gateway:3128;DIRECT', 'http://gateway:3128'],
  ['HTTPS gateway:443', 'https://gateway:443'],
  ['SOCKS5 gateway:1080; PROXY other:1', 'socks5://gateway:1080'],
])("with no variable set, the system's answer %s decides", async (answer, expected) => {
  setSystemSource({ getSettings: async () => ({ environment: {} }), resolveProxy: async () => answer });
  expect(await findProxy(new URL('https://api.example/x'))).toBe(expected);
  expect(await findProxy(new URL('http://127.0.0.1:8080'))).toBeNull();
});

test('HTTPS_PROXY serves mail too, and NO_PROXY exempts a host', async () => {
  vi.stubEnv('https_proxy', 'http://gateway:3128');
  vi.stubEnv('no_proxy', '.inside.example');
  expect(await findTcpProxy({ host: 'smtp.example', port: 587 })).toBe('http://gateway:3128');
  expect(await findTcpProxy({ host: 'smtp.inside.example', port: 587 })).toBeNull();
  expect(await findTcpProxy({ host: '::1', port: 25 })).toBeNull();
});

test("a proxy's refusal has its own code, and does not quote the proxy's password", async () => {
  const proxy = createServer().on('connect', (_request, socket) => socket.end('HTTP/1.1 403 No\r\n\r\n'));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  vi.stubEnv('https_proxy', `http://sam:hunter2@127.0.0.1:${proxy.address().port}`);
  const { cause } = await fetchOutbound('https://api.example/').catch((error) => error);
  expect(cause.code).toBe('EPROXY');
  expect(cause.message).not.toContain('hunter2');
});

test('a proxy is never asked for a web address that the guard would refuse', async () => {
  const getHost = (url, address) =>
    getTunnelHost(new URL(url), (_name, _options, done) =>
      done(address ? null : Object.assign(new Error(), { code: 'ENOTFOUND' }), address, 4),
    ).catch(({ code }) => code);
  expect(await getHost('https://docs.example/', '11.0.0.1')).toBe('docs.example');
  expect(await getHost('https://docs.example/', null)).toBe('docs.example');
  expect(await getHost('https://docs.example/', '10.0.0.1')).toBe('private_address');
  expect(await getHost('http://docs.example/', '11.0.0.1')).toBe('11.0.0.1');
  expect(await getHost('http://docs.example/', null)).toBe('ENOTFOUND');
  expect(await getHost('http://docs.example/', '10.0.0.1')).toBe('private_address');
});

test("on Windows, a variable that Electron discarded is read from the registry, the user's first", async () => {
  const queryRegistry = async (key) =>
    `${key}\r\n    Path    REG_SZ    C:\\bin\r\n    NODE_EXTRA_CA_CERTS    REG_SZ    C:\\My Certs\\${key.slice(0, 4)}.pem\r\n`;
  expect(await readDiscardedVariable('NODE_EXTRA_CA_CERTS', 'win32', queryRegistry)).toBe(
    'C:\\My Certs\\HKCU.pem',
  );
  expect(await readDiscardedVariable('OTHER', 'win32', queryRegistry)).toBeUndefined();
});
