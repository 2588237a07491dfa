import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { createCrmServer } from '../electron/providers/mcp/testing/crm-server.js';
import { ROOT } from '../scripts/root.ts';
import { inspectScreen } from './support/inspect.ts';
import { test } from './support/process.ts';
import { startInspectingProxy } from './support/proxy.ts';
import { expect } from './support/test.ts';

test.skip(process.platform !== 'linux', 'The trust store is given as SSL_CERT_FILE, which only Linux reads');

async function startWebServer(directory: string) {
  const handler = createMcpHandler(() => createCrmServer(directory, {}));
  const server = createServer((request, response) => void serveRequest(request, response));
  async function serveRequest(request, response) {
    const { method, headers, url } = request;
    if (url !== '/mcp') return void response.end('The handbook');
    const body = method === 'POST' ? await buffer(request) : undefined;
    const reply = await handler.fetch(new Request('http://127.0.0.1/mcp', { method, headers, body }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    for await (const chunk of reply.body ?? []) response.write(chunk);
    response.end();
  }
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

test("started from an icon, the app uses the login shell's PATH and proxy, and the system's certificates", async ({
  launch,
  tempDirectory,
}) => {
  const proxy = await startInspectingProxy(tempDirectory);
  const [userHome, binDirectory] = [join(tempDirectory, 'user'), join(tempDirectory, 'user/bin')];
  mkdirSync(binDirectory, { recursive: true });
  writeFileSync(
    join(userHome, '.bash_profile'),
    `echo Welcome\nexport PATH="${binDirectory}:$PATH" HTTPS_PROXY=${proxy.url}\n`,
  );
  const serverScript = join(ROOT, 'electron/providers/mcp/testing/crm-server.js');
  writeFileSync(join(binDirectory, 'crm'), `#!/bin/sh\nexec ${process.execPath} ${serverScript}\n`, {
    mode: 0o755,
  });
  const app = await launch({
    // This path exceeds the length limit for a socket path.
    home: join(tempDirectory, 'workspace'.repeat(12)),
    env: { HOME: userHome, PATH: '/usr/bin:/bin', SSL_CERT_FILE: proxy.certificateFile },
  });

  const settings = [{ name: 'CRM_DIR', value: tempDirectory, secret: false }];
  await app.callChannel('servers.add', {
    name: 'local',
    launch: { kind: 'stdio', command: 'crm', args: [], settings },
  });
  const webPort = await startWebServer(tempDirectory);
  const url = `https://mcp.corp.example:${webPort}/mcp`;
  await app.callChannel('servers.add', { name: 'hosted', launch: { kind: 'http', url, settings: [] } });
  expect((await app.callChannel('servers.list', undefined)).map(({ tools }) => tools.length)).toEqual([2, 2]);

  const { smtp, imap } = app.mail.settings;
  await app.callChannel('mail.connect', {
    ...app.mail.settings,
    smtp: { host: 'smtp.corp.example', port: smtp.port, security: 'tls' },
    imap: { host: 'imap.corp.example', port: imap.port, security: 'tls' },
  });
  const server = `https://github.corp.example:${new URL(app.github.settings.server).port}`;
  const [{ account }] = (await app.callChannel('github.status', undefined)).accounts;
  await app.callChannel('github.connect', { ...app.github.settings, server, replaces: account });

  await app.callChannel('web.allow', { host: `docs.corp.example:${webPort}`, private: true });
  const page = `https://docs.corp.example:${webPort}/handbook`;
  const { execution } = await app.api.proposeAction('browser.research.read', { url: page });
  expect(JSON.stringify(await app.api.waitForAction(execution.execution_id))).toContain('The handbook');
  const services = [...proxy.hosts].map((host) => host.split('.')[0]).toSorted();
  expect(services).toEqual(['docs', 'github', 'imap', 'mcp', 'smtp']);
  expect(await app.runCli(['status'], { env: { TMPDIR: tempDirectory } })).toMatchObject({ code: 0 });

  await app.electron.evaluate(async ({ Notification }) => (Notification.isSupported = () => false));
  await app.page.getByRole('button', { name: 'Settings' }).click();
  await expect(app.page.getByText('Notifications cannot show')).toBeVisible();
  await inspectScreen(app, 'notifications-unavailable');
});
