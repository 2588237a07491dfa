import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { expect } from '@playwright/test';
import { ROOT } from '../../scripts/root.ts';
import type { App } from './app.ts';

const SIZES = { small: [800, 600], full: [1440, 900] } as const;

export async function resizeWindow({ electron, page }: App, width: number, height: number) {
  await electron.evaluate(
    async ({ BrowserWindow }, size) =>
      BrowserWindow.getAllWindows()[0]?.setContentSize(size.width, size.height),
    { width, height },
  );
  await page.waitForFunction((expectedWidth) => innerWidth === expectedWidth, width);
}

async function saveScreenshots(app: App, name: string) {
  const before = await app.page.evaluate(() => [innerWidth, innerHeight] as const);
  for (const [size, [width, height]] of Object.entries(SIZES)) {
    await resizeWindow(app, width, height);
    await app.page.screenshot({
      path: join(ROOT, 'test-results/screens', `${name}-${size}.png`),
      animations: 'disabled',
    });
  }
  await resizeWindow(app, ...before);
}

/**
 * Fails on a serious axe finding on the present screen, light or dark. With `SCREENSHOTS=1` it also saves
 * `test-results/screens/NAME-{light,dark}-{small,full}.png`.
 */
export async function inspectScreen(app: App, name: string) {
  const { page } = app;
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    // Wait for transitions to finish, or axe would measure the contrast of intermediate colours.
    await page.waitForFunction(() =>
      document
        .getAnimations()
        .every(
          ({ effect, playState }) => playState !== 'running' || effect?.getTiming().iterations === Infinity,
        ),
    );
    if (process.env['SCREENSHOTS']) await saveScreenshots(app, `${name}-${colorScheme}`);

    // The builder would send its 1 MB of source again, twice for each analysis.
    const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined;
    // The usual mode needs a second page, which Electron cannot open. Mail frames run no script, axe included.
    const axe = new AxeBuilder({ page, axeSource })
      .setLegacyMode()
      .options({ iframes: false, resultTypes: ['violations'] });
    const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    const serious = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
      );
    expect.soft(serious, `axe on ${name}, ${colorScheme}`).toEqual([]);
  }
  await page.emulateMedia({ colorScheme: null });
}
