import { join } from 'node:path';
import { runChild } from '../client/launch/service.ts';
import { installSystemPackages } from './apt.ts';
import { buildBundles } from './bundle.ts';
import { ROOT } from './root.ts';

const runTool = (tool: string, command: string): Promise<number> =>
  runChild(process.execPath, [join(ROOT, 'node_modules', tool), command]);

installSystemPackages(['electron', 'git', 'unzip', 'display', 'keychain', 'sandbox', 'tests']);
await buildBundles();
process.exitCode =
  (await runTool('vitest/vitest.mjs', 'run')) || (await runTool('playwright/cli.js', 'test'));
