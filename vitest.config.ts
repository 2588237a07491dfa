import { globSync, readFileSync } from 'node:fs';
import { configDefaults, defineConfig } from 'vitest/config';
import { lacksFeatures } from './shared/testing/system-features.ts';

const TESTS = '{shared,electron,renderer,client,practice,scripts,bench,examples}/**/*.test.{ts,tsx}';
/** They analyse commands in a project with POSIX paths and symbolic links. */
const SHELL_TESTS = ['electron/providers/host/shell/**', 'electron/providers/host/offered-rules.test.ts'];
/** A replaced module, and the keychain's connection to a session bus, last as long as the process. */
const ISOLATED_TESTS = globSync(TESTS, { exclude: ['**/node_modules'] })
  .filter((file) => /vi\.mock\(|stubEnv\('DBUS_/.test(readFileSync(file, 'utf8')))
  .map((file) => file.replaceAll('\\', '/'));

export default defineConfig({
  test: {
    exclude: [...configDefaults.exclude, ...(lacksFeatures('a POSIX shell') ? SHELL_TESTS : [])],
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    setupFiles: ['shared/testing/restore-globals.ts'],
    projects: [
      // These files share processes, since loading the gate again for each would take a third of the time.
      { extends: true, test: { name: 'shared', include: [TESTS], exclude: ISOLATED_TESTS, isolate: false } },
      { extends: true, test: { name: 'isolated', include: ISOLATED_TESTS } },
    ],
  },
});
