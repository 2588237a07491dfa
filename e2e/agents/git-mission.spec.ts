import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { formatIsoTimestamp, HOUR_MS } from '../../shared/time.ts';
import { installRemoteHelper } from '../support/git.ts';
import { expect, test } from './support/test.ts';

const BRANCH = 'agent/rounding';
const REPLY = 'Done: the guide now gives an example.';

test('Claude Code clones, edits, pushes, opens a pull request and answers a comment, with one click', async ({
  connectProgram,
}) => {
  const { app, home, projectDirectory, startRun } = await connectProgram('claude-code', { hook: true });
  const { repository, remote_url, git_dir } = app.practice.github;
  // This reviewer comments on each pull request as it is opened.
  app.github.state.reviewer = 'sample-reviewer';
  const project = realpathSync(projectDirectory);
  rmSync(join(project, '.git'), { recursive: true });
  const capabilities = [
    ['host.command.run', { project, groups: ['read', 'git'] }],
    ['host.file.edit', { project, paths: ['docs/**'] }],
    ['git.ref.push', { repository, branches: ['agent/*'], paths: ['docs/**'] }],
    ['github.pull_request.create', { repository, head: ['agent/*'] }],
    ['github.pull_request.read', { repository }],
    ['github.pull_request.comment', { repository, head: ['agent/*'] }],
  ].map(([capability, bounds]) => ({ capability, approval: 'standing', bounds }));
  const expires_at = formatIsoTimestamp(Date.now() + HOUR_MS);

  const proposal = startRun([
    { mcp: 'mission_propose', input: { title: 'Explain rounding', expires_at, capabilities } },
  ]);
  await app.page.getByRole('button', { name: 'Authorise', exact: true }).click({ timeout: 60_000 });
  expect(await proposal.exitCode).toBe(0);
  const { mission_id } = JSON.parse(proposal.results[0]);

  const file_path = join(project, 'docs/invoices.md');
  const createEdit = (old_string, addition) => ({
    tool: 'Edit',
    input: { file_path, old_string, new_string: `${old_string} ${addition}` },
  });
  const createCall = (mcp, input) => ({ mcp, input: { repository, mission_id, ...input } });
  const findNumber = (results, pattern) => Number(pattern.exec(results.join('\n'))[1]);
  const findPull = (results) => findNumber(results, /"number": ?(\d+)/);
  const steps = [
    { shell: `git clone countersign::${remote_url} .` },
    { shell: `git switch -c ${BRANCH}` },
    { tool: 'Read', input: { file_path } },
    createEdit('whole cents.', 'Tax is rounded down.'),
    { shell: 'git commit -am "Explain rounding" && git push -u origin HEAD' },
    createCall('github_pull_request_create', {
      head: BRANCH,
      base: 'main',
      title: 'Explain rounding',
      body: 'For the guide.',
    }),
    (results) => createCall('github_pull_request_read', { number: findPull(results) }),
    createEdit('rounded down.', '10.9 cents become 10.'),
    { shell: 'git commit -am "Give an example" && git push' },
    (results) =>
      createCall('github_pull_request_write', {
        operation: 'comment',
        number: findPull(results),
        reply_to: findNumber(results, /"review_comments": ?\[[^\]]*?"id": ?(\d+)/),
        body: REPLY,
      }),
  ];
  // The agent has its own token for the gate, and nothing that GitHub would accept.
  const run = startRun(steps, {
    env: {
      PATH: `${installRemoteHelper(home)}:${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`,
      COUNTERSIGN_HOME: app.home,
      COUNTERSIGN_TOKEN: readFileSync(join(app.home, 'tokens/claude-code.token'), 'utf8').trim(),
      COUNTERSIGN_MISSION: mission_id,
    },
  });
  // Nothing answers a prompt from here on, so one would stall the run.
  expect(await run.exitCode).toBe(0);

  const runGit = (...args) => execFileSync('git', args, { cwd: project, encoding: 'utf8' });
  expect(runGit('--git-dir', git_dir, 'rev-parse', BRANCH)).toBe(runGit('rev-parse', 'HEAD'));
  expect(runGit('--git-dir', git_dir, 'show', `${BRANCH}:docs/invoices.md`)).toContain(
    'Tax is rounded down. 10.9 cents become 10.',
  );
  expect(app.github.state.comments.at(-1)).toMatchObject({ body: expect.stringContaining(REPLY) });
  const { actions } = await app.callChannel('history.page', { filter: {} });
  expect(new Set(actions.map(({ status, decided_by }) => `${status} by ${decided_by}`))).toEqual(
    new Set(['completed by mission']),
  );
  expect(actions.filter(({ capability }) => capability === 'git.ref.push')).toHaveLength(2);
});
