import { describe, expect, test } from 'vitest';
import { startGitHubHarness } from './testing/harness.ts';

const MERGE = 'pull_request.merge';
const FILES = [{ path: 'b.txt', content: 'B\n' }];

describe('branch protection', () => {
  test.each([false, true])(
    "an administrator's token does not merge past it (ruleset: %s)",
    async (ruleset) => {
      const { github, git, proposeOperation, openPullRequest, approveActions, findFlag, listCalls } =
        await startGitHubHarness();
      github.protectBranch('main', { ruleset, required_reviews: 1, strict: true });
      const input = openPullRequest();
      const expectStopped = async () => {
        const id = await proposeOperation(MERGE, input);
        expect(findFlag(id, 'not_ready').message).toContain('Branch protection');
        expect(await approveActions(id)).toMatchObject({
          status: 'failed_safe',
          ending: { code: 'approval_policy_unmet' },
        });
      };
      await expectStopped();
      github.addReview(1, 'bo', 'APPROVED');
      git.commitFiles('main', { 'c.txt': 'C\n' });
      await expectStopped();
      expect(listCalls('pulls/merge')).toEqual([]);

      github.protectBranch('main', { ruleset, required_reviews: 1 });
      expect((await approveActions(await proposeOperation(MERGE, input))).status).toBe('completed');
    },
  );

  test('a merge state that is not computed yet is awaited, and never passes for clean', async () => {
    const { github, proposeOperation, openPullRequest, approveActions } = await startGitHubHarness();
    github.protectBranch('main', {});
    const input = openPullRequest();
    const first = await proposeOperation(MERGE, input);
    github.overrideNextReply('pulls/get', { mergeable_state: 'unknown' });
    expect((await approveActions(first)).status).toBe('failed_safe');
    const second = await proposeOperation(MERGE, input);
    github.overrideNextReply('pulls/get', { mergeable: null, mergeable_state: 'unknown' });
    expect((await approveActions(second)).status).toBe('completed');
  });

  test('a write to a protected branch is flagged, and stops if the protection is newer than the review', async () => {
    const { github, git, proposeWrite, proposeOperation, approveActions, findFlag } =
      await startGitHubHarness();
    git.commitFiles('release/1', { 'r.txt': 'R\n' });
    const unflagged = await proposeWrite('release/1', FILES);
    github.protectBranch('release/1', { required_reviews: 1 });
    expect(await approveActions(unflagged)).toMatchObject({
      status: 'failed_safe',
      ending: { code: 'branch_protected' },
    });
    const flagged = await proposeWrite('release/1', FILES);
    expect(findFlag(flagged, 'protected_branch').level).toBe('danger');
    expect((await approveActions(flagged)).status).toBe('completed');

    github.protectBranch('release/2', { ruleset: true, restrict_creation: true });
    expect(
      findFlag(
        await proposeOperation('branch.create', { branch: 'release/2', base: 'main' }),
        'protected_branch',
      ),
    ).toBeDefined();
    // A ruleset that only forbids force pushes does not restrict a commit.
    github.protectBranch('main', { ruleset: true });
    expect(findFlag(await proposeWrite('main', FILES), 'protected_branch')).toBeUndefined();
    github.state.forbidden_operations = ['repos/get-branch-rules'];
    expect(findFlag(await proposeWrite('main', FILES), 'protected_branch')).toBeDefined();
  });

  test('the merge method is an allowed one, or is refused before the review', async () => {
    const { app, github, proposeOperation, openPullRequest, approveActions, getDetail } =
      await startGitHubHarness();
    const input = openPullRequest();
    const { payload: earlierPayload } = getDetail(await proposeOperation(MERGE, input));
    for (const [protection, expectedMethod] of [
      [{ linear_history: true }, 'squash'],
      [{ ruleset: true, merge_methods: ['rebase'] }, 'rebase'],
    ]) {
      github.protectBranch('main', protection);
      expect(getDetail(await proposeOperation(MERGE, input)).payload.method).toBe(expectedMethod);
    }
    github.protectBranch('main', {});
    github.state.merge_methods = ['squash'];
    expect((await app.workspace.providers.github.getMergeReadiness(earlierPayload)).obstacles).toHaveLength(
      1,
    );
    await expect(proposeOperation(MERGE, { ...input, method: 'merge' })).rejects.toMatchObject({
      code: 'merge_method_not_allowed',
    });
    expect(await approveActions(await proposeOperation(MERGE, input))).toMatchObject({
      status: 'completed',
      payload: { method: 'squash' },
    });
  });
});

test('what is unsupported or sure to fail is refused by name before the review', async () => {
  const { github, git, proposeWrite, proposeOperation, openPullRequest } = await startGitHubHarness();
  const input = openPullRequest();
  const expectRefusal = (proposal, code) => expect(proposal).rejects.toMatchObject({ code });
  github.protectBranch('main', { ruleset: true, merge_queue: true });
  await expectRefusal(proposeOperation(MERGE, input), 'merge_queue_required');
  for (const ruleset of [true, false]) {
    github.protectBranch('main', { ruleset, required_signatures: true });
    await expectRefusal(proposeWrite('main', FILES), 'signed_commits_required');
  }
  await expectRefusal(proposeOperation(MERGE, { ...input, method: 'rebase' }), 'merge_method_not_allowed');
  github.pulls[0].stacked = true;
  await expectRefusal(proposeOperation(MERGE, input), 'stacked_pull_request');
  await expectRefusal(
    proposeOperation('pull_request.create', { head: 'bo:fix', base: 'main', title: 'Fix' }),
    'fork_unsupported',
  );
  github.state.role = 'read';
  await expectRefusal(proposeWrite('feature', FILES), 'no_write_access');
  Object.assign(github.state, { role: 'admin', archived: true });
  await expectRefusal(proposeWrite('feature', FILES), 'repository_archived');
  github.state.archived = false;
  for (const branch of ['main', 'feature']) git.runGit(['update-ref', '-d', `refs/heads/${branch}`]);
  await expectRefusal(proposeWrite('main', FILES), 'repository_empty');
});

describe('checks', () => {
  test('unreadable check runs are read through Actions, and are never taken for none', async () => {
    const { github, proposeOperation, openPullRequest, approveActions, runRead, findFlag } =
      await startGitHubHarness();
    github.state.forbidden_operations = ['checks/list-for-ref'];
    const input = { ...openPullRequest(), approval_policy: { required_checks: ['test'] } };
    const sha = input.expected_head_sha;
    github.setCheck(sha, 'test', 'cancelled', 'run', { suite_id: 1 });
    github.setCheck(sha, 'test', 'success', 'run', { suite_id: 2 });
    github.setCheck(sha, 'scanner', 'failure', 'run', { suite_id: 3, workflow_id: null });
    expect((await runRead('pull_request.read', { number: 1 })).output).toMatchObject({
      checks: [{ name: 'test', state: 'passed' }],
      unreadable_checks: ['check_runs'],
      mergeable_state: 'unstable',
    });
    const id = await proposeOperation(MERGE, input);
    expect(findFlag(id, 'checks_unreadable')).toBeDefined();
    expect((await approveActions(id)).ending.code).toBe('approval_policy_unmet');

    github.setCheck(sha, 'scanner', 'success', 'run', { suite_id: 3, workflow_id: null });
    github.state.forbidden_operations.push(
      'actions/list-workflow-runs-for-repo',
      'repos/get-combined-status-for-ref',
    );
    expect((await approveActions(await proposeOperation(MERGE, input))).ending.code).toBe(
      'approval_policy_unmet',
    );
    github.state.forbidden_operations = ['checks/list-for-ref'];
    expect((await approveActions(await proposeOperation(MERGE, input))).status).toBe('completed');
  });

  test('the latest run for each workflow and name counts', async () => {
    const { github, openPullRequest, runRead } = await startGitHubHarness();
    const { expected_head_sha: sha } = openPullRequest();
    const readStates = async () =>
      (await runRead('pull_request.read', { number: 1 })).output.checks.map(({ state }) => state);
    github.setCheck(sha, 'test', 'cancelled', 'run', { suite_id: 1 });
    github.setCheck(sha, 'test', 'failure', 'run', { suite_id: 2 });
    github.setCheck(sha, 'test', 'success', 'run', { suite_id: 3 });
    expect(await readStates()).toEqual(['passed']);

    github.setCheck(sha, 'test', 'failure', 'run', { suite_id: 2, workflow_id: 2 });
    github.setCheck(sha, 'test', 'skipped', 'run', { suite_id: 4, workflow_id: 2 });
    expect(await readStates()).toEqual(['failed', 'passed', 'skipped']);
    github.state.forbidden_operations = ['actions/list-workflow-runs-for-repo'];
    expect(await readStates()).toEqual(['failed', 'passed', 'skipped']);
  });
});

describe('calls to GitHub', () => {
  test('a second preview of a 400-file merge makes at most 10 calls, and each is a free 304', async () => {
    const { app, github, git, proposeOperation, getDetail, exchanges } = await startGitHubHarness();
    const fileCommands = Array.from(
      { length: 400 },
      (_, index) => `M 100644 inline src/d${index % 20}/f${index}.txt\ndata <<END\n${index}\nEND\n`,
    );
    git.runGit(
      ['fast-import', '--quiet'],
      `commit refs/heads/feature\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom ${git.getHead('main')}\n${fileCommands.join('')}`,
    );
    const input = {
      number: github.openPull({ head: 'feature', base: 'main', title: 'Large' }),
      expected_head_sha: git.getHead('feature'),
    };
    github.protectBranch('main', { required_reviews: 1 });
    github.addReview(1, 'bo', 'APPROVED');
    const first = getDetail(await proposeOperation(MERGE, input)).payload;
    expect(first.changes.files).toHaveLength(400);

    const firstCallCount = exchanges.length;
    expect(getDetail(await proposeOperation(MERGE, input)).payload.changes).toEqual(first.changes);
    expect(exchanges.length - firstCallCount).toBeLessThanOrEqual(10);
    await app.workspace.providers.github.getMergeReadiness(first);
    expect(exchanges.slice(firstCallCount).filter(({ isNotModified }) => !isNotModified)).toEqual([]);

    github.addReview(1, 'bo', 'CHANGES_REQUESTED');
    expect((await app.workspace.providers.github.getMergeReadiness(first)).obstacles).not.toEqual([]);
    github.state.rate_limit = 1;
    await expect(proposeOperation(MERGE, input)).rejects.toMatchObject({ code: 'github_rate_limited' });
  }, 120_000);

  test('stale reads after our own ref updates do not end an approved set', async () => {
    const { github, proposeWrite, proposeOperation, approveActions, readFileBytes } =
      await startGitHubHarness();
    const ids = [await proposeOperation('branch.create', { branch: 'work', base: 'main' })];
    for (const content of ['one\n', 'two\n'])
      ids.push(await proposeWrite('work', [{ path: 'a.txt', content }], { stack: true }));
    ids.push(await proposeOperation('pull_request.create', { head: 'work', base: 'main', title: 'Work' }));
    github.state.stale_read_count = 1;
    github.interceptNextCall('git/create-ref', () => github.injectFault('git/get-ref', 'not_found'));
    expect((await approveActions(...ids)).status).toBe('completed');
    expect(String(readFileBytes('work', 'a.txt'))).toBe('two\n');
  });
});
