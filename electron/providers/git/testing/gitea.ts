/** A real Gitea on loopback, from conda-forge. */
import { execFile, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { getCachedDirectory } from '../../../../client/launch/cache.ts';
import { openBareRepository } from './http-backend.ts';

const USERNAME = 'deploy';
const run = promisify(execFile);

/** False in CI, where a missing `micromamba` is a failure. */
export function lacksGitea(): boolean {
  return (
    !process.env.CI && (process.platform !== 'linux' || spawnSync('micromamba', ['--version']).status !== 0)
  );
}

async function findFreePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

/** It has the interface of `startHttpBackend`, without the faults. */
export async function startGitea(directory: string) {
  const prefix = await getCachedDirectory('gitea', async (tempDirectory) => {
    const created = join(tempDirectory, 'environment');
    await run('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      created,
      '--channel',
      'conda-forge',
      'gitea',
    ]);
    return created;
  });
  const port = await findFreePort();
  const origin = `http://127.0.0.1:${port}`;
  const configFile = join(directory, 'app.ini');
  mkdirSync(directory, { recursive: true });
  writeFileSync(
    configFile,
    `RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${directory}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${origin}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[repository]
ROOT = ${join(directory, 'repositories')}
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[cron.update_checker]
ENABLED = false
`,
  );
  const gitea = join(prefix, 'bin/gitea');
  const env = { PATH: process.env.PATH, HOME: directory, USER: userInfo().username };
  const runGitea = (...args: string[]) => run(gitea, ['--config', configFile, ...args], { env });
  await runGitea('migrate');
  const account = ['--username', USERNAME, '--email', 'deploy@example.com', '--password', randomUUID()];
  const { stdout } = await runGitea('admin', 'user', 'create', ...account, '--access-token');
  const token = /\b[0-9a-f]{40}\b/.exec(stdout)![0];

  const child = spawn(gitea, ['--config', configFile, 'web'], { env, stdio: 'ignore' });
  const exited = once(child, 'exit');
  while (!(await fetch(`${origin}/api/healthz`).catch(() => null))?.ok) {
    if (child.exitCode !== null) throw new Error(`Gitea exited with ${child.exitCode}`);
    await sleep(100);
  }

  return {
    settings: { server: origin, username: USERNAME, token },
    async createRepository(name: string) {
      const response = await fetch(`${origin}/api/v1/user/repos`, {
        method: 'POST',
        headers: { authorization: `token ${token}`, 'content-type': 'application/json' },
        body: JSON.stringify({ name, private: true }),
      });
      if (!response.ok) throw new Error(`Gitea did not create ${name}: ${await response.text()}`);
      const path = `${USERNAME}/${name}`;
      // Gitea's own hooks run the scripts in `hooks/NAME.d`.
      return openBareRepository(join(directory, 'repositories', `${path}.git`), origin, path, '.d/test');
    },
    async close() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
