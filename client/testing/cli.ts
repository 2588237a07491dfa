import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { buildBundles } from '../../scripts/bundle.ts';
import { resolveBuiltFile } from '../built-file.ts';

let built: Promise<void> | undefined;

/** The path of the built `countersign`, rebuilt first (with its worker and the report script) if it is stale. */
export async function ensureCliBuilt(): Promise<string> {
  await (built ??= buildBundles(['bin', 'cli', 'hook', 'git', 'report']));
  return resolveBuiltFile('cli/main.js');
}

export interface CliOptions {
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  cwd?: string;
}

/** Runs the built `countersign` to its end. `env` is added to this process's own. */
export async function runCli(args: readonly string[], { env, input, cwd }: CliOptions = {}) {
  await ensureCliBuilt();
  const child = spawn(process.execPath, [resolveBuiltFile('bin/countersign.cjs'), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  // A command may end without reading its input.
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, stdout, stderr };
}
