import dns from 'node:dns';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { refused, startMissions } from '../../missions/testing/missions.ts';
import { startHarness } from '../../workspace/testing/harness.ts';
import { isPublicAddress } from '../../network/address-guard.ts';
import { readWebPage } from './read.ts';

vi.mock('../../network/address-guard.ts', { spy: true });

const READ = 'browser.research.read';

/** Every name resolves to loopback, so no test reaches another machine. */
function resolveToLoopback() {
  const lookup = vi.spyOn(dns, 'lookup').mockImplementation((_name, options, done) => {
    done(null, options.all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    lookup.mockRestore();
    vi.mocked(isPublicAddress).mockReset();
    syncBuiltinESMExports();
  });
  return lookup;
}

const treatLoopbackAsPublic = () => vi.mocked(isPublicAddress).mockReturnValue(true);

async function startServer(listener: RequestListener) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(`${request.headers.host.split(':')[0]}${request.url}`);
    listener(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { port: server.address().port, requests };
}

/** `/go?to=ADDRESS` redirects there. */
const serveSite: RequestListener = (request, response) => {
  const to = new URL(request.url, 'http://site').searchParams.get('to');
  response.writeHead(to ? 302 : 200, to ? { location: to } : { 'content-type': 'text/plain' }).end('Hello');
};

async function startWebHarness() {
  const app = await startHarness();
  const readUrl = async (url: string) => {
    const { execution } = await app.proposeAction(READ, { url });
    const requiredApproval = execution.status === 'awaiting_approval';
    await (requiredApproval
      ? app.approveAndWait(execution.execution_id)
      : app.waitForAction(execution.execution_id));
    return { requiredApproval, ...app.workspace.gate.getDetail(execution.execution_id) };
  };
  return { app, readUrl };
}

test('it asks the first time for each host, and again once the host is removed', async () => {
  const { port, requests } = await startServer(serveSite);
  const lookup = resolveToLoopback();
  treatLoopbackAsPublic();
  const { app, readUrl } = await startWebHarness();
  const rejected = await app.proposeAction(READ, { url: `http://docs.example:${port}/no` });
  app.workspace.gate.rejectActions([rejected.execution.execution_id], '');
  expect(lookup).not.toHaveBeenCalled();

  const first = await readUrl(`http://DOCS.example.:${port}/a#part`);
  expect(first).toMatchObject({ requiredApproval: true, status: 'completed', output: { text: 'Hello' } });
  expect(first.authority.receipt.result).toMatchObject({ status: 200, content_digest: digestBytes('Hello') });
  await app.restartWorkspace();
  expect(app.workspace.providers.web.listHosts()).toMatchObject([
    { host: `docs.example:${port}`, private: false },
  ]);
  expect(await readUrl(`http://docs.example:${port}/b`)).toMatchObject({
    requiredApproval: false,
    decided_by: 'policy',
  });
  expect((await readUrl(`http://sub.docs.example:${port}/c`)).requiredApproval).toBe(true);
  app.workspace.providers.web.remove(`docs.example:${port}`);
  expect((await readUrl(`http://docs.example:${port}/d`)).requiredApproval).toBe(true);
  expect(requests).toEqual(['docs.example/a', 'docs.example/b', 'sub.docs.example/c', 'docs.example/d']);
});

test('a redirect reaches only hosts that would not have asked', async () => {
  const { port, requests } = await startServer(serveSite);
  resolveToLoopback();
  treatLoopbackAsPublic();
  const { app, readUrl } = await startWebHarness();
  expect((await readUrl(`http://docs.example:${port}/go?to=/here`)).output.url).toBe(
    `http://docs.example:${port}/here`,
  );
  const away = `http://docs.example:${port}/go?to=http://other.example:${port}/there`;
  expect(await readUrl(away)).toMatchObject({
    status: 'failed',
    ending: { code: 'redirect_not_allowed', message: expect.stringContaining('/there') },
  });
  expect(requests).not.toContain('other.example/there');
  app.workspace.providers.web.allowHost(`other.example:${port}`, { private: false });
  expect((await readUrl(away)).status).toBe('completed');
  expect((await readUrl(`http://docs.example:${port}/go?to=ftp://docs.example/`)).ending.code).toBe(
    'invalid_url',
  );
});

test('a contract allows the hosts that it names, and no redirect to another', async () => {
  const { port, requests } = await startServer(serveSite);
  resolveToLoopback();
  treatLoopbackAsPublic();
  const { app, active, act } = await startMissions();
  const [inside, outside] = [`docs.example:${port}`, `other.example:${port}`];
  app.workspace.providers.web.allowHost(outside, { private: false });
  const id = await active([{ capability: READ, approval: 'standing', bounds: { hosts: inside } }]);
  const readUrl = async (url) => app.waitForAction((await act(id, [READ, { url }])).execution_id);
  expect((await readUrl(`http://${inside}/go?to=/here`)).execution.status).toBe('completed');
  expect((await readUrl(`http://${inside}/go?to=http://${outside}/`)).ending.code).toBe(
    'redirect_not_allowed',
  );
  await refused(readUrl(`http://${outside}/`), 'out_of_bounds');
  expect(requests).not.toContain('other.example/');
});

test('a private address is refused, by name, number or redirect, until that host is allowed as private', async () => {
  const [outer, inner] = [await startServer(serveSite), await startServer(serveSite)];
  resolveToLoopback();
  const { app, readUrl } = await startWebHarness();
  const { web } = app.workspace.providers;
  const [byNumber, byName] = [`127.0.0.1:${inner.port}`, `wiki.example:${inner.port}`];
  await expect(readUrl(`http://${byNumber}/`)).rejects.toMatchObject({
    code: 'private_address',
    status: 403,
  });
  expect(await readUrl(`http://${byName}/`)).toMatchObject({
    requiredApproval: true,
    status: 'failed',
    ending: { code: 'private_address' },
  });
  expect(web.listHosts()).toEqual([]);
  expect(() => web.allowHost(byNumber, { private: false })).toThrow(
    expect.objectContaining({ code: 'private_address' }),
  );

  web.allowHost(`http://127.0.0.1:${outer.port}/any/page`, { private: true });
  web.allowHost(byName, { private: false });
  for (const host of [byNumber, byName])
    expect((await readUrl(`http://127.0.0.1:${outer.port}/go?to=http://${host}/`)).ending.code).toBe(
      'private_address',
    );
  expect(inner.requests).toEqual([]);

  web.allowHost(byName, { private: true });
  expect(await readUrl(`http://${byName}/`)).toMatchObject({ requiredApproval: false, status: 'completed' });
});

test('only plain web addresses are taken', async () => {
  const { readUrl } = await startWebHarness();
  for (const url of [
    'docs.example/page',
    'data:text/plain,hi',
    'ftp://docs.example/',
    'https://sam:pw@docs.example/',
  ])
    await expect(readUrl(url), url).rejects.toMatchObject({ code: 'invalid_url' });
});

async function readFromServer(listener: RequestListener, signal = new AbortController().signal) {
  const { port } = await startServer(listener);
  return readWebPage(new URL(`http://127.0.0.1:${port}/docs/`), {
    findAllowedHost: (host) => ({ host, private: true }),
    signal,
  });
}

const createPage =
  (type: string, body, headers = {}) =>
  (_request, response) =>
    response.writeHead(200, { 'content-type': type, ...headers }).end(body);
const createBytes = (text: string) => Buffer.from(text, 'latin1');

test('a page becomes readable text', async () => {
  const html = `<title>Q3 &amp; Q4</title><style>p{}</style><script>track()</script><h1>Prices</h1><p hidden>Unseen</p>
    <p>See <a href="../terms">the terms</a>.<table><tr><th>Seat<td>105<tr><th>Desk<td>210</table>`;
  const { output } = await readFromServer(createPage('text/html', html));
  expect(output.title).toBe('Q3 & Q4');
  expect(output.text).toMatch(
    /^Prices\n\nSee the terms \[http:\/\/127.0.0.1:\d+\/terms\].\n\nSeat \| 105 \| ?\nDesk \| 210/,
  );
});

test.each([
  ['UTF-8, undeclared', createPage('text/html', 'Grüße'), 'Grüße'],
  ['Windows-1252, undeclared', createPage('text/plain', createBytes('\x93caf\xe9\x94 \x80')), '“café” €'],
  [
    'Shift JIS, in the header',
    createPage('text/html; charset=Shift_JIS', createBytes('\x93\x8c\x8b\x9e')),
    '東京',
  ],
  ['KOI8-R, in the page', createPage('text/html', createBytes('<meta charset="koi8-r">\xcd\xc9\xd2')), 'мир'],
  [
    'KOI8-R, in an XML declaration',
    createPage('application/xml', createBytes('<?xml version="1.0" encoding="koi8-r"?>\xcd\xc9\xd2')),
    '<?xml version="1.0" encoding="koi8-r"?>мир',
  ],
  [
    'links under a base',
    createPage('text/html', '<base href="https://docs.example/v2/"><base href="/no/"><a href="go">Go</a>'),
    'Go [https://docs.example/v2/go]',
  ],
  ['long headers', createPage('text/plain', 'Hello', { 'set-cookie': 'a='.padEnd(40_000, 'b') }), 'Hello'],
  [
    'UTF-16, by its mark',
    createPage('text/plain; charset=utf-8', Buffer.from('\ufeffמים', 'utf16le')),
    'מים',
  ],
  [
    'gzip',
    createPage('application/json', gzipSync('{"a":"<b>"}'), { 'content-encoding': 'gzip' }),
    '{"a":"<b>"}',
  ],
  ['Brotli', createPage('text/html', brotliCompressSync('<p>é'), { 'content-encoding': 'br' }), 'é'],
  ['nested as deep as is allowed', createPage('text/html', `${'<div>'.repeat(1000)}deep`), 'deep'],
])('%s', async (_name, listener, text) => {
  expect(await readFromServer(listener)).toMatchObject({ output: { text, truncated: false } });
});

test('nesting is written flat, so that it cannot multiply the work', async () => {
  const quoted = await readFromServer(
    createPage('text/html', '<blockquote>'.repeat(900) + 'a<br>'.repeat(500_000)),
  );
  expect(quoted.output).toMatchObject({ text: 'a\n'.repeat(100_000), truncated: true });
  const listed = await readFromServer(
    createPage('text/html', '<ul><li>One<li>Two<ul><li>Three</ul></ul><pre>a\n  b</pre>'),
  );
  expect(listed.output.text).toBe('- One\n- Two\n\n- Three\n\na\n  b');
});

test('long text is truncated at a character boundary, and marked as truncated', async () => {
  const { output } = await readFromServer(createPage('text/plain', `x${'😀'.repeat(150_000)}`));
  expect([output.truncated, output.text.length, output.text.isWellFormed()]).toEqual([true, 199_999, true]);
});

test.each([
  [
    'too_large',
    createPage('text/plain', gzipSync(Buffer.alloc(6 * 2 ** 20, 'a')), { 'content-encoding': 'gzip' }),
  ],
  ['too_deep', createPage('text/html', '<div>'.repeat(500_000))],
  ['not_text', createPage('application/pdf', '%PDF')],
  ['not_text', createPage('text/plain', createBytes('\x89PNG\0\0'))],
  ['http_error', (_request, response) => response.writeHead(404).end('Gone')],
  ['too_many_redirects', (_request, response) => response.writeHead(301, { location: '/again' }).end()],
  [
    'fetch_failed',
    (_request, response) =>
      response.writeHead(200, { 'content-length': 99 }).write('Half', () => response.destroy()),
  ],
])('a read fails with %s', async (code, listener) => {
  expect(await readFromServer(listener)).toMatchObject({ kind: 'no_effect', code });
});

test('an endless response is aborted at the timeout', async () => {
  const deadline = new AbortController();
  const writeSlowly = (_request, response) =>
    response.write('More to come', () => setImmediate(() => deadline.abort()));
  expect(await readFromServer(writeSlowly, deadline.signal)).toMatchObject({ code: 'timeout' });
});
