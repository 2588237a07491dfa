import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { resolveBuiltFile } from '../client/built-file.ts';
import { test } from './support/process.ts';
import { expect, type App } from './support/test.ts';
import { clickMenuItem } from './window.ts';

const createEmail = (subject: string) => ({ to: ['dana@client.example'], subject, body: 'A private body.' });

async function closeWindow({ electron, page }: App) {
  await Promise.all([
    page.waitForEvent('close'),
    // Closing during the evaluation can lose its result.
    electron.evaluate(
      async ({ BrowserWindow }) => void setTimeout(() => BrowserWindow.getAllWindows()[0]?.close()),
    ),
  ]);
}

/** A virtual display has no tray or notification area, so what the app hands to Electron is recorded instead. */
function recordDesktop({ electron }: App) {
  return electron.evaluateHandle(async ({ Notification, Tray }) => {
    const record = { notifications: [] as Electron.Notification[], tray: [] as Electron.MenuItem[] };
    Notification.isSupported = () => true;
    Notification.prototype.show = function (this: Electron.Notification) {
      record.notifications.push(this);
    };
    Tray.prototype.setContextMenu = (menu) => void (record.tray = menu?.items ?? []);
    return record;
  });
}

test('the page has no Node, network, navigation or permission, and only it may call the app', async ({
  launch,
}) => {
  const app = await launch();
  let requests = 0;
  const server = createServer((_request, response) => response.end(String((requests += 1))));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

  expect(
    await app.page.evaluate(async (url) => {
      document.body.append(
        Object.assign(document.createElement('script'), { text: 'window.injected = true' }),
      );
      return {
        globals: ['require', 'process', 'injected'].filter((name) => name in window),
        fetched: await fetch(url).then(Boolean, () => false),
        pictured: await Object.assign(new Image(), { src: url })
          .decode()
          .then(
            () => true,
            () => false,
          ),
        opened: window.open(url) !== null,
        notifications: await Notification.requestPermission(),
      };
    }, url),
  ).toEqual({ globals: [], fetched: false, pictured: false, opened: false, notifications: 'denied' });

  const fromAnotherWindow = await app.electron.evaluate(
    async ({ BrowserWindow }, { preload, page }) => {
      const other = new BrowserWindow({ show: false, webPreferences: { preload } });
      await other.loadURL(page);
      return other.webContents
        .executeJavaScript("countersign.call('actions.inbox')")
        .finally(() => other.destroy());
    },
    { preload: resolveBuiltFile('preload/preload.cjs'), page: app.page.url() },
  );
  expect(fromAnotherWindow).toMatchObject({ ok: false, code: 'untrusted_sender' });
  await expect(app.callChannel('gate.pause', { paused: 'yes' } as never)).rejects.toMatchObject({
    code: 'invalid_input',
  });
  await expect(app.callChannel('preferences.set', { start_at_login: true })).rejects.toMatchObject({
    code: 'practice_workspace',
  });

  // The session itself has no network, whatever a page's policy says.
  const direct = app.electron.evaluate(
    async ({ net }, url) => net.fetch(url).then(() => 'fetched', String),
    url,
  );
  expect(await direct).toContain('ERR_BLOCKED_BY_CLIENT');
  const prevented = await app.electron.evaluate(async ({ BrowserWindow }, url) => {
    const { webContents } = BrowserWindow.getAllWindows()[0]!;
    const attempt = new Promise((resolve) =>
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
    );
    await webContents.executeJavaScript(`location.href = '${url}'`);
    return attempt;
  }, url);
  expect({ prevented, requests }).toEqual({ prevented: true, requests: 0 });
  server.close();
});

test('with its window closed the app runs on in the tray, and one notification opens the request', async ({
  launch,
  startProgram,
}) => {
  const app = await launch();
  const desktop = await recordDesktop(app);
  const getNotificationTitles = () =>
    desktop.evaluate(async ({ notifications }) => notifications.map(({ title }) => title));
  await clickMenuItem(app, 'Agents');
  await expect(app.page.getByRole('heading', { name: 'Agents' })).toBeVisible();
  await closeWindow(app);

  await Promise.all(
    ['One', 'Two', 'Three'].map((word) =>
      app.api.proposeAction('email.send.external', createEmail(`Secret ${word}`)),
    ),
  );
  await expect.poll(getNotificationTitles).toEqual(['3 new requests await you']);
  await expect
    .poll(() => desktop.evaluate(async ({ tray }) => tray[0]?.label))
    .toBe('3 requests are waiting');

  [app.page] = await Promise.all([
    app.electron.waitForEvent('window'),
    desktop.evaluate(async ({ notifications }) => notifications[0]?.emit('click')),
  ]);
  await expect(app.page.getByRole('button', { name: 'Approve', exact: true })).toBeVisible();
  expect((await app.api.unsettled()).map(({ status }) => status)).toEqual(Array(3).fill('awaiting_approval'));
  await desktop.evaluate(async ({ tray }) => tray.find(({ label }) => label === 'Pause All Agents')?.click());
  await expect(app.page.getByRole('button', { name: 'Resume everything' }).first()).toBeVisible();

  await test.step('a second instance exits, and the first opens its window', async () => {
    await closeWindow(app);
    const opened = app.electron.waitForEvent('window');
    const second = startProgram(
      process.env['COUNTERSIGN_ELECTRON']!,
      [resolveBuiltFile('main/main.cjs'), ...app.flags],
      app.env,
    );
    expect(await second.exited).toBe(0);
    app.page = await opened;
    await expect(app.page.getByRole('option')).toHaveCount(3);
  });

  await test.step('on waking, what expired in sleep has ended with no decision', async () => {
    const ids = (await app.api.unsettled()).map(({ id }) => id);
    await app.electron.evaluate(async ({ powerMonitor }) => {
      const now = Date.now;
      Date.now = () => now() + 25 * 3_600_000;
      powerMonitor.emit('resume');
    });
    await expect(app.page.getByRole('option')).toHaveCount(0);
    expect(await app.callChannel('actions.detail', { id: ids[0]! })).toMatchObject({
      ending: { code: 'expired' },
      decided_by: null,
    });
  });

  const log = readFileSync(join(app.home, 'logs/countersign.log'), 'utf8');
  expect(log).toContain('app.resume');
  const { practice, mail, github } = app;
  const secrets = [
    practice.token,
    mail.settings.password,
    github.settings.token,
    'Secret',
    'private body',
    'dana@',
  ];
  expect(secrets.filter((secret) => log.includes(secret))).toEqual([]);
});

test('the theme and window bounds persist, and start at login can be enabled and disabled', async ({
  launch,
}) => {
  const app = await launch({ practice: false });
  const bounds = { x: 40, y: 60, width: 900, height: 640 };
  await app.callChannel('preferences.set', { theme: 'dark' });
  await app.electron.evaluate(
    async ({ BrowserWindow }, bounds) => BrowserWindow.getAllWindows()[0]?.setBounds(bounds),
    bounds,
  );
  await app.restart();

  expect(await app.callChannel('preferences.get', undefined)).toMatchObject({
    theme: 'dark',
    notifications: true,
  });
  await expect
    .poll(() => app.page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches))
    .toBe(true);
  expect(
    await app.electron.evaluate(async ({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.getBounds()),
  ).toEqual(bounds);

  if (process.platform !== 'linux') return;
  const autostart = join(app.env['XDG_CONFIG_HOME']!, 'autostart');
  const readAutostartEntries = () =>
    readdirSync(autostart).map((file) => readFileSync(join(autostart, file), 'utf8'));
  await app.callChannel('preferences.set', { start_at_login: true });
  const command = [
    process.execPath,
    resolveBuiltFile('cli/main.js'),
    'app',
    `--home=${app.home}`,
    '--hidden',
  ];
  expect(readAutostartEntries()).toEqual([expect.stringContaining(`Exec="${command.join('" "')}"\n`)]);
  await app.callChannel('preferences.set', { start_at_login: false });
  expect(readAutostartEntries()).toEqual([]);
});
