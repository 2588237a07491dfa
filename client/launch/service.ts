import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Refusal } from '../../shared/refusal.ts';

/** A helper process, such as a display server. `env` holds the variables that connect a client to it. */
export interface Service {
  readonly env: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

export const NOOP_SERVICE: Service = { env: {}, close: async () => {} };

/** Sends SIGTERM to `child` and waits for it to exit. */
export async function stopChild(child: ChildProcess): Promise<void> {
  if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, 'exit');
}

/**
 * Starts a Linux daemon in this process group, and waits for the first line that it prints, which says where it listens.
 * SIGINT is blocked in it: Ctrl+C signals the whole group, and Electron aborts if its bus or display exits first.
 */
export function startDaemon(
  command: string,
  args: readonly string[],
): Promise<{ child: ChildProcess; line: string }> {
  const child = spawn('env', ['--block-signal=INT', command, ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
  let lastStderr = '';
  child.stderr.on('data', (chunk: Buffer) => (lastStderr = chunk.toString().trim()));
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).once('line', (line) => resolve({ child, line }));
    child.on('error', reject);
    child.on('close', () => reject(new Refusal('not_started', `${command} did not start: ${lastStderr}`)));
  });
}

/**
 * Runs a child in this process group and terminal, and returns its exit code. SIGINT, SIGTERM or SIGHUP terminates
 * it.
 */
export async function runChild(command: string, args: readonly string[], env = process.env): Promise<number> {
  const child = spawn(command, args, { env, stdio: 'inherit' });
  // A second SIGTERM would kill Electron in the middle of its shutdown.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => child.killed || child.kill());
  await once(child, 'exit');
  return child.exitCode ?? 1;
}
