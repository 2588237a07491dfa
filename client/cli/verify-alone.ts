import * as verify from './commands/verify.ts';
import { runCommandLine } from './run.ts';

// Exiting once the output is flushed is several milliseconds sooner than when the event loop drains.
void runCommandLine({ verify: () => Promise.resolve(verify) }).then(() =>
  process.stderr.write('', () => process.stdout.write('', () => process.exit())),
);
