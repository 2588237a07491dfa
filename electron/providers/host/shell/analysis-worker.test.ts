import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyseCommand } from './analyse.ts';
import { AnalysisWorker } from './analysis-worker.ts';

const environment = {
  homeDirectory: join(tmpdir(), 'home'),
  workspaceDirectory: join(tmpdir(), 'workspace'),
};
const requests = ['ls | wc -l', 'rm -rf $(pwd)', 'echo "open'].map((command) => ({
  command,
  cwd: import.meta.dirname,
}));

test('concurrent jobs get the analyses that the main thread gives, and an error fails only its job', async () => {
  const worker = new AnalysisWorker(join(import.meta.dirname, 'worker.ts'));
  const analyseAll = (analyse) => Promise.all(requests.map((request) => analyse(request, environment)));
  const failure = expect(worker.analyseCommand(requests[0], null)).rejects.toThrow(TypeError);
  expect(await analyseAll(worker.analyseCommand)).toEqual(await analyseAll(analyseCommand));
  await failure;
});

test('a job is rejected when its thread crashes, and the next job starts another thread', async () => {
  const worker = new AnalysisWorker(join(import.meta.dirname, 'missing.js'));
  for (const request of requests.slice(0, 2))
    await expect(worker.analyseCommand(request, environment)).rejects.toMatchObject({
      code: 'MODULE_NOT_FOUND',
    });
});
