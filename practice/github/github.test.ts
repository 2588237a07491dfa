import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { githubSamples, startPracticeGitHub } from './index.ts';

test('it resumes with its address and pull requests, and serves a push from outside at once', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'countersign-github-'));
  const first = await startPracticeGitHub({ dir: directory });
  const samples = githubSamples(first);
  await first.close();
  const github = await startPracticeGitHub({ dir: directory });
  onTestFinished(async () => {
    await github.close();
    rmSync(directory, { recursive: true });
  });
  expect(github.settings).toEqual(first.settings);
  expect(githubSamples(github)).toEqual(samples);

  const clone = join(directory, 'clone');
  const runGit = (...args: string[]) =>
    execFileSync('git', ['-C', clone, '-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args])
      .toString()
      .trim();
  execFileSync('git', ['clone', '--quiet', '--branch=fix/tax-rounding', github.git_dir, clone]);
  writeFileSync(join(clone, 'README.md'), 'Pushed\n');
  runGit('commit', '--all', '--message=Push');
  runGit('push', '--quiet');

  const url = `${github.settings.server}/api/v3/repos/${github.repository}/pulls/1`;
  const reply = await fetch(url, { headers: { authorization: `token ${github.settings.token}` } });
  expect(await reply.json()).toMatchObject({ head: { sha: runGit('rev-parse', 'HEAD') }, changed_files: 3 });
  expect((await fetch(url)).status).toBe(401);
});
