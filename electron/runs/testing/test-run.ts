import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openRun } from '../../../client/runs/open-run.ts';
import { createApiClient } from '../../workspace/testing/harness.ts';

/** An empty repository, alone in a temporary directory. */
export function createTestProject(): string {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-run-')));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const project = join(directory, 'project');
  mkdirSync(join(project, '.git'), { recursive: true });
  writeFileSync(join(project, '.git/HEAD'), 'ref: refs/heads/main\n');
  return project;
}

/** Opens a run as the launcher does, without a sandbox. `client` calls the API with the run's token. */
export async function startTestRun(app, { project = createTestProject(), view = {}, ...options } = {}) {
  const run = await openRun({
    home: app.home,
    token: app.token,
    project,
    command: ['/usr/bin/claude'],
    createView: () => ({ writable_paths: [project], hidden_paths: [app.home], readable_paths: [], ...view }),
    ...options,
  });
  onTestFinished(run.close);
  return { ...run, project, client: createApiClient(app.socket, run.token) };
}
