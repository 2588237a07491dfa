import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { startHarness } from '../../../electron/workspace/testing/harness.ts';
import { createAgentEnv } from '../../testing/agent.ts';
import { ensureCliBuilt } from '../../testing/cli.ts';

export function writeFiles(directory: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** An HTTP server on a loopback port or on `socketPath`, which answers `reached`. Returns the port. */
export async function startServer(socketPath?: string): Promise<number> {
  const server = createServer((_request, response) => response.end('reached'));
  await once(socketPath ? server.listen(socketPath) : server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as { port: number }).port;
}

/** A real gate, and a throwaway home with a repository at `code/project`. */
export async function createFixture(harness?) {
  const cli = await ensureCliBuilt();
  const app = harness ?? (await startHarness());
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-sandbox-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const home = join(root, 'home');
  const project = join(home, 'code/project');
  writeFiles(home, {
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n',
    'code/project/README.md': 'text\n',
  });
  const env = { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...createAgentEnv(app) };
  const runGit = (...args: string[]) =>
    execFileSync('git', args, { cwd: project, env, encoding: 'utf8', stdio: 'pipe' });
  runGit('init', '--initial-branch=main');
  runGit('add', '.');
  runGit('commit', '--message=First');

  function startProcess([command, ...args]: string[], options = {}) {
    const child = spawn(command, args, { cwd: project, ...options, env: { ...env, ...options.env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    onTestFinished(() => void child.kill('SIGKILL'));
    return {
      child,
      output,
      result: once(child, 'close').then(([code]) => ({ code, ...output })),
      waitForOutput: (text: string) =>
        vi.waitFor(
          () => {
            if (!output.stdout.includes(text)) throw new Error(`No ${text} in ${JSON.stringify(output)}`);
          },
          { timeout: 15_000, interval: 20 },
        ),
    };
  }

  const launcher = [process.execPath, cli, 'run'];
  const startScript = (script: string, options = {}) =>
    startProcess([...launcher, '--', 'bash', '-c', script], options);
  return { app, root, home, project, launcher, runGit, startProcess, startScript };
}
