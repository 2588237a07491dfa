import { join } from 'node:path';
import { runChild } from '../client/launch/service.ts';
import { Refusal } from '../shared/refusal.ts';
import { installPrograms } from '../e2e/agents/support/install.ts';
import { installSystemPackages } from './apt.ts';
import { ROOT } from './root.ts';

if (process.platform !== 'linux') {
  throw new Refusal(
    'unsupported_platform',
    `The agent programs run only in a Linux network namespace, and this platform is ${process.platform}.`,
  );
}
installSystemPackages(['electron', 'git', 'unzip', 'display', 'keychain', 'sandbox', 'agents']);
await installPrograms();
process.exitCode = await runChild(process.execPath, [
  join(ROOT, 'node_modules/playwright/cli.js'),
  'test',
  `--config=${join(ROOT, 'e2e/agents')}`,
  ...process.argv.slice(2),
]);
