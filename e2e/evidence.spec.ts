import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { createSignedChain, createIssuer } from '../shared/testing/chains.ts';
import { inspectScreen } from './support/inspect.ts';
import { type App, expect, test } from './support/test.ts';
import { openScreen, proposeEmail } from './window.ts';

const HOSTILE = '</script><img src=x onerror="document.title=1"> rel\u200bease';

const getButton = ({ page }: App, name: string) => page.getByRole('button', { name, exact: true });

/** Drops a real file, as the desktop would. */
async function dropFile({ page }: App, path: string) {
  const box = (await page.locator('.verify-drop').boundingBox())!;
  const session = await page.context().newCDPSession(page);
  const event = { x: box.x + 20, y: box.y + 20, data: { items: [], files: [path], dragOperationsMask: 1 } };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', { type, ...event });
}

/** Opens a file in a plain Chromium window, with no preload script and a session of its own. */
async function openInBrowser({ electron }: App, path: string) {
  const opened = electron.waitForEvent('window');
  await electron.evaluate(async ({ BrowserWindow }) => {
    void new BrowserWindow({ width: 1000, height: 900, webPreferences: { partition: 'browser' } }).loadURL(
      'about:blank',
    );
  });
  const page = await opened;
  const [requests, errors] = [[] as string[], [] as string[]];
  page.on('request', (request) => requests.push(request.url()));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  await page.goto(`file://${path}`);
  return { page, requests, errors };
}

test('an export verifies in the window, and its report verifies in a browser', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const directory = createTemporaryHome();
  const [evidence, report, corrupted] = ['march.jsonl', 'march.html', 'spoiled'].map((name) =>
    join(directory, name),
  );
  const sent = await proposeEmail(app, 'Quote 118', { body: HOSTILE });
  const { input_hash } = await app.callChannel('actions.detail', { id: sent });
  await app.callChannel('actions.approve', { actions: [{ id: sent, input_hash }] });
  await app.api.waitForAction(sent);
  await app.callChannel('actions.reject', {
    ids: [await proposeEmail(app, 'Discount of 15%')],
    note: 'Too much.',
  });
  const [{ fingerprint }] = (await app.callChannel('workspace.keys', undefined)).keys;

  await test.step('the export is saved', async () => {
    await openScreen(page, 'History');
    await page.getByRole('button', { name: /^Export/ }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Actions').selectOption('range');
    await dialog.getByLabel('First day').fill('2020-01-01');
    await inspectScreen(app, 'export');
    await app.stubFileDialogs(evidence);
    await dialog.getByRole('button', { name: 'Export…' }).click();
    await expect(dialog).toContainText('2 actions');
    await expect(dialog).toContainText(fingerprint);
    await inspectScreen(app, 'export-saved');
    await getButton(app, 'Done').click();
  });

  await test.step('the window verifies the export', async () => {
    await openScreen(page, 'Verify');
    await expect(getButton(app, 'Choose a file…')).toBeVisible();
    await inspectScreen(app, 'verify-empty');
    await dropFile(app, evidence);
    await expect(page.getByText('Verified: intact, complete')).toBeVisible();
    await inspectScreen(app, 'verify-sound');

    await page.getByLabel('Signer to trust').selectOption('none');
    await expect(page.getByText('Verified')).toBeHidden();
    await getButton(app, 'Verify again').click();
    await expect(page.getByText('signer and completeness not confirmed')).toBeVisible();

    writeFileSync(
      corrupted,
      readFileSync(evidence, 'utf8').replace('"subject":"Quote 118"', '"subject":"Quote 119"'),
    );
    await app.stubFileDialogs(corrupted);
    await getButton(app, 'Choose a file…').click();
    await expect(page.getByRole('list', { name: 'Verdicts' })).toContainText(
      `(${sent}): The payload is not the one`,
    );
    await inspectScreen(app, 'verify-failed');
  });

  await test.step('a large file goes to worker threads, and a job can be cancelled', async () => {
    const issuer = createIssuer();
    const chains = Array.from({ length: 200 }, () =>
      JSON.stringify({ ...createSignedChain(issuer), keys: issuer.manifest }),
    );
    writeFileSync(corrupted, chains.join('\n'));
    expect(await app.callChannel('evidence.verify', { job: 'a', path: corrupted })).toMatchObject({
      ok: true,
      count: 200,
    });
    // Long enough that the cancellation arrives first on a busy machine.
    writeFileSync(corrupted, `${chains.join('\n')}\n`.repeat(20));
    const cancelled = await page.evaluate((path) => {
      const verifying = window.countersign.call('evidence.verify', { job: 'b', path });
      void window.countersign.call('evidence.cancel', { job: 'b' });
      return verifying;
    }, corrupted);
    expect(cancelled).toEqual({ ok: true, value: null });
  });

  await test.step('the report verifies itself, and detects tampering', async () => {
    expect((await app.runCli(['export', '--out', report])).code).toBe(0);
    const { page: browser, requests, errors } = await openInBrowser(app, report);
    const summary = browser.locator('.summary');
    await expect(summary).toHaveText('Intact, but signer and completeness not confirmed.');
    await expect(browser.getByText(fingerprint)).toBeVisible();
    for (const [enteredFingerprint, verdict] of [
      ['0'.repeat(64), 'Not verified.'],
      [fingerprint, /^Verified: intact, complete/],
    ] as const) {
      await browser.getByLabel('The fingerprint that reached you').fill(enteredFingerprint);
      await browser.getByRole('button', { name: 'Compare' }).click();
      await expect(summary).toHaveText(verdict);
    }
    for (const earlierFile of [evidence, report]) {
      await browser.getByLabel('An earlier export').setInputFiles(earlierFile);
      await browser.getByRole('button', { name: 'Compare' }).click();
      await expect(browser.getByText('of the checkpoint that you kept')).toBeVisible();
    }
    await browser.getByRole('button', { name: 'Sample 20' }).click();
    await expect(browser.locator('summary')).toHaveText([/Quote 118.*by a click/, /Discount.*by a click/]);
    await browser.locator('summary', { hasText: 'Quote 118' }).click();
    await expect(
      browser.getByText('</script><img src=x onerror="document.title=1"> rel[U+200B]ease'),
    ).toBeVisible();
    if (process.env['SCREENSHOTS'])
      await browser.screenshot({ path: 'test-results/screens/report.png', fullPage: true });
    await browser.getByRole('searchbox').fill('discount');
    await expect(browser.locator('summary')).toHaveText([/Discount of 15%.*rejected/]);
    expect([requests, errors]).toEqual([[`file://${report}`], []]);
    expect((await new AxeBuilder({ page: browser }).setLegacyMode().analyze()).violations).toEqual([]);

    const html = readFileSync(report, 'utf8');
    writeFileSync(report, html.replace('"subject":"Quote 118"', '"subject":"Quote 119"'));
    await browser.reload();
    const {
      errors: [{ line }],
    } = await app.callChannel('evidence.verify', { job: 'c', path: report });
    await expect(browser.locator('[data-failed] summary')).toHaveText([
      new RegExp(`Quote 118.*line ${line}\\)`),
    ]);
    if (process.env['SCREENSHOTS'])
      await browser.screenshot({ path: 'test-results/screens/report-failed.png', fullPage: true });

    const tampered = [
      [html.replace('Too much.', 'Approved.'), 'Integrity: failed'],
      [html.slice(0, html.lastIndexOf('\n{')), 'Completeness: failed'],
    ];
    for (const [text, verdict] of tampered) {
      writeFileSync(report, text);
      await browser.reload();
      await expect(summary).toHaveText('Not verified.');
      await expect(browser.getByText(verdict)).toBeVisible();
    }
  });
});
