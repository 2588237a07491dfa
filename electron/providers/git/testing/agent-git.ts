/** The real git as an agent runs it: with the built helper on `PATH`, a Countersign token and no other credential. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { resolveBuiltFile } from '../../../../client/built-file.ts';
import { GIT_ENVIRONMENT, runGit } from './http-backend.ts';

/** The `git` bundle must have been built. `directory` gets a `bin` directory. */
export function createAgentGit(directory: string, { home, token }: { home: string; token: string }) {
  const bin = join(directory, 'bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(resolveBuiltFile('git/git-remote-countersign.cjs'), join(bin, 'git-remote-countersign'));
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
  const environment = { ...GIT_ENVIRONMENT, PATH, COUNTERSIGN_HOME: home, COUNTERSIGN_TOKEN: token };

  /** The promise also has the `child`. `output` is stdout followed by stderr. */
  return function startGit(cwd: string, args: readonly string[], env: NodeJS.ProcessEnv = {}) {
    const child = spawn('git', args, {
      cwd,
      env: { ...environment, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return Object.assign(
      ended.then(([stdout, stderr]) => ({ code: child.exitCode, output: stdout + stderr })),
      { child },
    );
  };
}

/** Returns the new commit's id. */
export function commitFile(
  checkout: string,
  path: string,
  content: string | Uint8Array = `${path}\n`,
): string {
  mkdirSync(dirname(join(checkout, path)), { recursive: true });
  writeFileSync(join(checkout, path), content);
  runGit(checkout, ['add', path]);
  runGit(checkout, ['commit', '--quiet', '--message', `Change ${path}`]);
  return runGit(checkout, ['rev-parse', 'HEAD']);
}
