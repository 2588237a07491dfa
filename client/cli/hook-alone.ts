/**
 * The entry of the `hook` bundle. An agent program starts it twice for each tool call, so it loads commander only to
 * print the help or a usage error.
 */
import { runHook } from '../hook/run.ts';
import { parseHookArguments } from './hook-arguments.ts';

const options = parseHookArguments(process.argv.slice(3));
if (options) void runHook(options);
else
  void import('./run.ts').then(({ runCommandLine }) =>
    runCommandLine({ hook: () => import('./commands/hook.ts') }),
  );
