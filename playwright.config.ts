import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e',
  // `npm run test:agents` runs these.
  testIgnore: '**/e2e/agents/**',
  globalSetup: './e2e/support/global-setup.ts',
  // Only on Linux can each worker have a display and a keychain of its own.
  workers: process.platform === 'linux' ? 2 : 1,
  forbidOnly: Boolean(process.env['CI']),
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 15_000 },
});
