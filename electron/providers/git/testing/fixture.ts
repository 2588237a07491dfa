import { mkdtempSync, readdirSync, rmSync, existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startHarness } from '../../../workspace/testing/harness.ts';
import { commitFile } from './agent-git.ts';
import { runGit, startHttpBackend } from './http-backend.ts';

/** A workspace that is connected to `git http-backend`, and a checkout of a repository there with one commit on `main`. */
export async function startGitFixture() {
  const directory = mkdtempSync(join(tmpdir(), 'countersign-git-'));
  const server = await startHttpBackend(directory);
  onTestFinished(() => {
    server.close();
    rmSync(directory, { recursive: true, force: true });
  });
  const remote = server.createRepository('team/app');
  const checkout = join(directory, 'checkout');
  runGit(directory, ['init', '--quiet', '--template=', '--initial-branch=main', checkout]);
  runGit(checkout, ['remote', 'add', 'origin', `countersign::${remote.url}`]);
  const base = commitFile(checkout, 'README.md');
  /** Pushes as somebody else would, without the gate. */
  const pushDirectly = (...refspecs: string[]) =>
    runGit(checkout, ['push', '--quiet', remote.directory, ...refspecs]);
  pushDirectly('main');

  const app = await startHarness();
  app.workspace.providers.git.hosts.connectHost(server.settings);
  const listFiles = (name: string) =>
    existsSync(join(app.home, 'git', name)) ? readdirSync(join(app.home, 'git', name)) : [];
  return { app, server, remote, directory, checkout, base, pushDirectly, listFiles };
}
