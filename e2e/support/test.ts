import { test as base } from '@playwright/test';
import { startVirtualDisplay } from '../../client/launch/display.ts';
import { launchApp, type App, type AppOptions } from './app.ts';

export { expect } from '@playwright/test';
export type { App };

/** Whatever a test launches is closed after it. A failure leaves a screenshot in the test's results. */
export const test = base.extend<{ launch: (options?: AppOptions) => Promise<App> }, { display: void }>({
  // Windows on one display take the focus from each other, so each worker after the first starts its own.
  display: [
    async ({}, use, { parallelIndex }) => {
      const display = parallelIndex > 0 ? await startVirtualDisplay() : undefined;
      Object.assign(process.env, display?.env);
      await use();
      await display?.close();
    },
    { scope: 'worker', auto: true },
  ],
  launch: async ({}, use, info) => {
    const apps: App[] = [];
    await use(async (options) => {
      const app = await launchApp(options);
      apps.push(app);
      return app;
    });
    for (const [index, app] of apps.entries()) {
      if (info.status !== info.expectedStatus) {
        await app.page
          ?.screenshot({ path: info.outputPath(`failure-${index}.png`), timeout: 5000 })
          .catch(() => {});
      }
      await app.close();
    }
  },
});
