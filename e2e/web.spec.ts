import { once } from 'node:events';
import { createServer } from 'node:http';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

const READ = 'browser.research.read';

test('a new host asks, and a private one is read only while the principal allows it', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const getButton = (name: string) => page.getByRole('button', { name, exact: true });
  const openScreen = (name: string) => page.getByRole('navigation').getByRole('button', { name }).click();
  const server = createServer((_request, response) => {
    response.writeHead(200, { 'content-type': 'text/html; charset=windows-1252' });
    response.end(Buffer.from('<title>Prices</title><h1>Prices</h1><p>A seat costs \x80105.', 'latin1'));
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}/prices`;

  const pendingRead = await app.api.proposeAction(READ, {
    url: 'https://docs.example/search?q=renewal+terms',
  });
  await expect(page.getByText('The first read from this host')).toBeVisible();
  await expect(page.getByText('q = renewal terms')).toBeVisible();
  await expect(getButton('Approve')).toBeEnabled();
  await inspectScreen(app, 'web-first-read');
  await app.api.sendRequest('DELETE', `/v1/actions/${pendingRead.execution.execution_id}`);
  await expect(app.api.proposeAction(READ, { url })).rejects.toMatchObject({ code: 'private_address' });

  await openScreen('Connections');
  await getButton('Allow a host…').click();
  await page.getByLabel('Host', { exact: true }).fill(url);
  await getButton('Allow').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('Allow it as a private host');
  await page.getByLabel('It is a private host').check();
  await getButton('Allow').click();
  await page.getByRole('list', { name: 'Allowed hosts' }).getByText(host).scrollIntoViewIfNeeded();
  await inspectScreen(app, 'web-hosts');

  const { execution } = await app.api.proposeAction(READ, { url });
  expect(
    JSON.stringify((await app.api.waitForAction(execution.execution_id)).execution.result_preview),
  ).toContain('€105');
  await openScreen('History');
  await page.getByRole('option').filter({ hasText: host }).first().click();
  await expect(page.getByText('A seat costs €105.')).toBeVisible();
  await inspectScreen(app, 'web-read');

  await openScreen('Connections');
  await getButton(`Remove ${host}`).click();
  await expect(page.getByText('No host is allowed yet.')).toBeVisible();
  await expect(app.api.proposeAction(READ, { url })).rejects.toMatchObject({ code: 'private_address' });
  server.close();
});
