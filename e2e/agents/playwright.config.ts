import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

export default defineConfig({
  ...base,
  testDir: '.',
  outputDir: '../../test-results/agents',
  testIgnore: [],
  globalSetup: '../support/global-setup.ts',
  timeout: 180_000,
  expect: { timeout: 60_000 },
});
