import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { discoverSettings } from './discovery.ts';

const ADDRESS = 'ada@firm.example';
const AUTOCONFIG = 'autoconfig.firm.example/mail/config-v1.1.xml';
const WELL_KNOWN = 'firm.example/.well-known/autoconfig/mail/config-v1.1.xml';

let documents = {};
const server = createServer(({ url }, response) => {
  const document = documents[url.slice(1)];
  if (document instanceof URL) response.writeHead(302, { location: document.href }).end();
  else response.writeHead(document ? 200 : 404).end(document);
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

/** The resolver is a table, and every URL is served from loopback. Its addresses are only compared, never contacted. */
async function discover({ files = {}, srv = {}, mx = [], privateHosts = [], address = ADDRESS }) {
  documents = files;
  const requested: string[] = [];
  const settings = await discoverSettings(address, undefined, {
    resolveAddresses: async (host) => [
      '93.184.216.34',
      ...(privateHosts.includes(host) ? ['127.0.0.1'] : []),
    ],
    resolveSrv: async (name) =>
      srv[name.replace('._tcp.firm.example', '')] ?? Promise.reject(new Error('ENODATA')),
    resolveMx: async () => mx,
    fetchUrl(url, init) {
      requested.push(url.href);
      return fetch(`http://127.0.0.1:${server.address().port}/${url.host}${url.pathname}`, init);
    },
  });
  return { settings, requested };
}

function createXml(...servers) {
  const elements = servers.map(([type, host, port, socketType]) => {
    const tag = type === 'smtp' ? 'outgoingServer' : 'incomingServer';
    return `<${tag} type="${type}"><hostname> ${host} </hostname><port>${port}</port><socketType>${socketType}</socketType><username>%EMAILLOCALPART%</username></${tag}>`;
  });
  return `<?xml version="1.0"?>\r\n<!-- Settings --><clientConfig><emailProvider>${elements.join('\r\n')}</emailProvider></clientConfig>`;
}
const SETTINGS_XML = createXml(
  ['pop3', 'pop.firm.example', 995, 'SSL'],
  ['imap', 'imap.firm.example', 143, 'plain'],
  ['imap', 'imap.firm.example', 143, 'STARTTLS'],
  ['imap', 'imap.%EMAILDOMAIN%', 993, 'SSL'],
  ['smtp', 'smtp.hosting.example', 587, 'STARTTLS'],
);

test.each([
  ['its own host', { [AUTOCONFIG]: SETTINGS_XML }],
  [
    'the well-known path, in UTF-16 with a BOM',
    { [WELL_KNOWN]: Buffer.from(`\uFEFF${SETTINGS_XML}`, 'utf16le') },
  ],
  ['a redirect', { [AUTOCONFIG]: new URL('https://hosting.example/a'), 'hosting.example/a': SETTINGS_XML }],
])(
  'autoconfig at %s gives the most secure servers, and marks those outside the domain',
  async (_name, files) => {
    const { settings, requested } = await discover({ files });
    expect(settings).toEqual({
      source: 'autoconfig',
      imap: { host: 'imap.firm.example', port: 993, security: 'tls' },
      smtp: { host: 'smtp.hosting.example', port: 587, security: 'starttls' },
      username: 'ada',
      foreign_hosts: ['smtp.hosting.example'],
    });
    expect(requested.join()).not.toContain('ada');
  },
);

test('SRV records are used by priority, and then the MX record of a known provider', async () => {
  const createRecord = (name, port, priority = 0) => ({ name, port, priority, weight: 0 });
  const mx = [{ exchange: 'firm-example.mail.protection.outlook.com', priority: 0 }];
  const srv = {
    _submissions: [createRecord('', 0)],
    _submission: [createRecord('backup.firm.example', 587, 9), createRecord('smtp.firm.example', 587)],
    _imap: [createRecord('imap.firm.example', 143)],
  };
  expect((await discover({ srv, mx })).settings).toMatchObject({
    smtp: { host: 'smtp.firm.example', security: 'starttls' },
    imap: { port: 143, security: 'starttls' },
    foreign_hosts: [],
  });
  expect((await discover({ mx })).settings).toMatchObject({
    source: 'mx',
    smtp: { host: 'smtp.office365.com' },
  });
});

test.each([
  [
    'a server without TLS',
    { files: { [AUTOCONFIG]: createXml(['smtp', 'smtp.firm.example', 25, 'plain']) } },
  ],
  ['a server on this computer', { files: { [AUTOCONFIG]: createXml(['smtp', '127.0.0.1', 465, 'SSL']) } }],
  [
    'a server with a private address',
    { files: { [AUTOCONFIG]: SETTINGS_XML }, privateHosts: ['imap.firm.example'] },
  ],
  [
    'a file on a private host',
    { files: { [AUTOCONFIG]: SETTINGS_XML }, privateHosts: ['autoconfig.firm.example'] },
  ],
  [
    'a redirect to HTTP',
    { files: { [AUTOCONFIG]: new URL('http://firm.example/a'), 'firm.example/a': SETTINGS_XML } },
  ],
  ['a redirect loop', { files: { [AUTOCONFIG]: new URL(`https://${AUTOCONFIG}`) } }],
  ['an oversized file', { files: { [AUTOCONFIG]: SETTINGS_XML + ' '.repeat(70_000) } }],
  ['a look-alike MX host', { mx: [{ exchange: 'mx.google.com.firm.example', priority: 0 }] }],
])('%s gives no settings', async (_name, options) => {
  expect((await discover(options)).settings).toBeNull();
});
