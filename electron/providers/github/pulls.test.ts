import { describe, expect, test } from 'vitest';
import { githubSamples } from '../../../practice/github/index.ts';
import { DAY_MS, MINUTE_MS } from '../../../shared/time.ts';
import { createNumberedLines, startGitHubHarness } from './testing/harness.ts';

const MERGE = 'pull_request.merge';

describe('merging', () => {
  test.each([
    ['merge', 2],
    ['squash', 1],
    ['rebase', 1],
  ])('%s needs no review or check by default', async (method, parents) => {
    const { git, proposeOperation, openPullRequest, approveActions, readFileBytes } =
      await startGitHubHarness();
    const id = await proposeOperation(MERGE, { ...openPullRequest(), method });
    git.commitFiles('main', { 'b.txt': 'B\n' });
    const { authority, flags } = await approveActions(id);
    expect(flags).toEqual([]);
    expect(authority.receipt.result).toMatchObject({ merged: true, merge_commit_sha: git.getHead('main') });
    expect(git.runGit(['log', '-1', '--format=%P', 'main']).split(' ')).toHaveLength(parents);
    expect(readFileBytes('main', 'a.txt').toString()).toBe('A\n');
  });

  test('a head that moves after review is never merged, and a new review shows the move', async () => {
    const { github, git, proposeOperation, openPullRequest, approveActions, getDetail, listCalls, findFlag } =
      await startGitHubHarness();
    const main = git.getHead('main');
    const atA = openPullRequest();
    const first = await proposeOperation(MERGE, atA);
    const b = git.commitFiles('feature', { 'b.txt': 'B\n' });
    expect(await approveActions(first)).toMatchObject({
      status: 'failed_safe',
      ending: { code: 'head_moved' },
    });
    await expect(proposeOperation(MERGE, atA)).rejects.toMatchObject({ code: 'head_moved' });

    const second = await proposeOperation(MERGE, { ...atA, expected_head_sha: b });
    expect(getDetail(second).payload.since_earlier).toMatchObject({
      from_sha: atA.expected_head_sha,
      to_sha: b,
      files: [{ path: 'b.txt' }],
    });
    expect(findFlag(second, 'head_moved')).toBeDefined();
    github.interceptNextCall('pulls/merge', () => git.commitFiles('feature', { 'c.txt': 'C\n' }));
    expect(await approveActions(second)).toMatchObject({
      status: 'failed_safe',
      ending: { code: 'head_moved' },
    });
    expect(listCalls('pulls/merge').map(({ body }) => body.sha)).toEqual([b]);
    expect(git.getHead('main')).toBe(main);
  });

  test('a base that was changed or rewound after review stops the merge', async () => {
    const { github, git, proposeOperation, openPullRequest, approveActions, listCalls } =
      await startGitHubHarness();
    const start = git.getHead('main');
    git.commitFiles('main', { 'secret.txt': 'Removed later\n' });
    const input = openPullRequest();
    const rewound = await proposeOperation(MERGE, input);
    git.moveBranch('main', start, git.getHead('main'));
    expect((await approveActions(rewound)).ending.code).toBe('base_changed');

    const retargeted = await proposeOperation(MERGE, input);
    git.commitFiles('release', { 'r.txt': 'R\n' });
    github.pulls[0].base = 'release';
    expect((await approveActions(retargeted)).ending.code).toBe('base_changed');
    expect(listCalls('pulls/merge')).toEqual([]);
  });

  test('the approval policy is evaluated again just before the call', async () => {
    const { app, github, proposeOperation, openPullRequest, approveActions, listCalls } =
      await startGitHubHarness();
    const input = openPullRequest();
    const sha = input.expected_head_sha;
    const id = await proposeOperation(MERGE, input);
    github.addReview(1, 'bo', 'CHANGES_REQUESTED');
    github.addReview(1, 'bo', 'COMMENTED');
    github.setCheck(sha, 'test', 'failure');
    github.setCheck(sha, 'deploy', 'pending', 'status');
    app.workspace.providers.github.requireReviews(1);
    const { status, ending } = await approveActions(id);
    expect(status).toBe('failed_safe');
    expect(ending.message).toContain(
      'This commit has 0 of 1 required approvals. bo has requested changes. The check "test" failed. The check "deploy" has not finished.',
    );
    expect(listCalls('pulls/merge')).toEqual([]);

    const again = await proposeOperation(MERGE, {
      ...input,
      approval_policy: { required_reviews: 0, required_checks: ['test'] },
    });
    github.addReview(1, 'bo', 'APPROVED');
    github.setCheck(sha, 'test', 'success');
    github.setCheck(sha, 'deploy', 'success', 'status');
    expect(await approveActions(again)).toMatchObject({
      status: 'completed',
      payload: { approval_policy: { required_reviews: 1 } },
    });
  });

  test('approvals by the author, by readers, of an older commit or since dismissed do not count', async () => {
    const { app, github, git, proposeOperation, openPullRequest, getDetail, findFlag } =
      await startGitHubHarness();
    const { number } = openPullRequest();
    github.addReview(number, 'early', 'APPROVED');
    const expected_head_sha = git.commitFiles('feature', { 'b.txt': 'B\n' });
    github.state.readers.push('reader');
    for (const user of ['sample-contributor', 'reader', 'dismissed'])
      github.addReview(number, user, 'APPROVED');
    github.addReview(number, 'dismissed', 'DISMISSED');
    for (let count = 0; count < 100; count += 1) github.addReview(number, 'talker', 'COMMENTED');
    github.addReview(number, 'on-page-two', 'APPROVED');

    const id = await proposeOperation(MERGE, {
      number,
      expected_head_sha,
      approval_policy: { required_reviews: 2, required_checks: ['e2e'] },
    });
    expect(findFlag(id, 'not_ready').message).toContain(
      '1 of 2 required approvals. The required check "e2e" has not run.',
    );
    app.workspace.gate.reportObstacles(id, ['1 of 2 required approvals.']);
    expect([findFlag(id, 'would_fail')?.level, findFlag(id, 'not_ready')]).toEqual(['warning', undefined]);
    app.workspace.gate.reportObstacles(id, []);
    github.addReview(number, 'early', 'APPROVED');
    github.setCheck(expected_head_sha, 'e2e', 'success');
    expect((await app.workspace.providers.github.getMergeReadiness(getDetail(id).payload)).obstacles).toEqual(
      [],
    );
  });

  test("the diff is the head's own, with renames, modes and kinds of file", async () => {
    const { app, git, proposeOperation, openPullRequest, getDetail, findFlag } = await startGitHubHarness();
    git.commitFiles('main', { 'old.txt': createNumberedLines(40), thing: 'A file\n' });
    const input = openPullRequest({
      'old.txt': null,
      'new.txt': createNumberedLines(41),
      thing: null,
      'thing/inside.txt': 'Now a folder\n',
      link: { content: '../outside', mode: '120000' },
      vendor: { content: git.getHead('main'), mode: '160000' },
    });
    git.commitFiles('main', { 'unrelated.txt': 'Not part of it\n' });
    const id = await proposeOperation(MERGE, input);
    const { files, incomplete } = getDetail(id).payload.changes;
    expect(
      files.map(({ path, previous_path, lines }) => [path, previous_path, lines.added, lines.removed]),
    ).toEqual([
      ['link', undefined, 1, 0],
      ['new.txt', 'old.txt', 1, 0],
      ['thing', undefined, 0, 1],
      ['thing/inside.txt', undefined, 1, 0],
      ['vendor', undefined, 1, 0],
    ]);
    expect(incomplete).toBeNull();
    expect(Buffer.from(app.workspace.actions.readBlob(files[1].after.digest)).toString()).toBe(
      createNumberedLines(41),
    );
    expect(findFlag(id, 'mode_changed').message).toBe(
      'link: mode 120000, a symlink. Likewise in 1 other file.',
    );
  });

  test('an incomplete diff is flagged', async () => {
    const { github, proposeOperation, openPullRequest, findFlag } = await startGitHubHarness();
    const input = openPullRequest({ 'huge.bin': Buffer.alloc(26 * 2 ** 20) });
    github.overrideNextReply('git/get-tree', { truncated: true });
    expect(findFlag(await proposeOperation(MERGE, input), 'incomplete_diff')).toMatchObject({
      level: 'danger',
      message: expect.stringMatching(
        /listing of the root folder is incomplete.*content of 1 file is past the limits/,
      ),
    });
  });

  test('thousands of other files cannot push a workflow out of the review', async () => {
    const { git, proposeOperation, openPullRequest, getDetail, findFlag } = await startGitHubHarness();
    const link = { mode: '160000', sha: git.getHead('main') };
    const padding = Array.from({ length: 3001 }, (_, index) => ({ ...link, path: `.a${index}` }));
    const { number, expected_head_sha: first } = openPullRequest({ '.github/workflows/x.yml': 'on: push\n' });
    const expected_head_sha = git.writeCommit(git.writeTree(first, padding), [first], 'Pad');
    git.moveBranch('feature', expected_head_sha, first);

    const id = await proposeOperation(MERGE, { number, expected_head_sha });
    const { files, incomplete } = getDetail(id).payload.changes;
    expect(incomplete).toMatch(/Only 3,000 of the changed files.*content of 2,600 files/);
    expect(files.filter((file) => file.after.digest !== null)).toHaveLength(400);
    expect(findFlag(id, 'workflow_file').message).toContain('x.yml');
  });

  test('a conflict is flagged and stops the merge', async () => {
    const { git, proposeOperation, openPullRequest, approveActions, findFlag } = await startGitHubHarness();
    const input = openPullRequest();
    git.commitFiles('main', { 'a.txt': 'Other\n' });
    const id = await proposeOperation(MERGE, input);
    expect(findFlag(id, 'not_ready').message).toContain('It conflicts with main.');
    expect((await approveActions(id)).status).toBe('failed_safe');
  });
});

describe('reading and opening', () => {
  test('a read gives the head, patches, reviews and checks, and says when files are missing', async () => {
    const { github, git, openPullRequest, runRead } = await startGitHubHarness();
    const { number, expected_head_sha } = openPullRequest();
    github.addReview(number, 'bo', 'APPROVED');
    github.setCheck(expected_head_sha, 'test', 'success');
    expect((await runRead('pull_request.read', { number })).output).toMatchObject({
      head_sha: expected_head_sha,
      files: [{ filename: 'a.txt', patch: '@@ -0,0 +1 @@\n+A' }],
      files_complete: true,
      reviews: [{ user: 'bo', state: 'approved' }],
      checks: [{ name: 'test', state: 'passed' }],
    });

    github.overrideNextReply('pulls/get', { changed_files: 3001 });
    expect((await runRead('pull_request.read', { number })).output.files_complete).toBe(false);
    github.interceptNextCall('pulls/list-files', () => git.commitFiles('feature', { 'b.txt': 'B\n' }));
    expect(await runRead('pull_request.read', { number })).toMatchObject({
      status: 'failed',
      ending: { code: 'head_moved' },
    });
    expect((await runRead('pull_request.read', { number: 9 })).ending.code).toBe('pull_request_not_found');
  });

  test('a second pull request for the same branches is refused, naming the first', async () => {
    const { proposeOperation, openPullRequest } = await startGitHubHarness();
    openPullRequest();
    await expect(
      proposeOperation('pull_request.create', { head: 'feature', base: 'main', title: 'Again' }),
    ).rejects.toMatchObject({ code: 'pull_request_exists', message: expect.stringContaining('#1') });
  });

  test('reviews and the merge become signed outcomes, once each, and no activity is recorded as no_response', async () => {
    const { app, github, git, proposeOperation, approveActions, getDetail } = await startGitHubHarness();
    const ids = [];
    for (const head of ['heard', 'ignored']) {
      git.commitFiles(head, { [head]: 'Text\n' });
      ids.push(
        await proposeOperation('pull_request.create', { head, base: 'main', title: head, body: 'Why' }),
      );
    }
    await approveActions(...ids);
    const { receipt } = getDetail(ids[0]).authority;
    expect(github.pulls[0].body).toBe(`Why\n\n<!-- countersign ${ids[0]} -->`);
    github.addReview(1, 'bo', 'APPROVED');
    await app.advanceClockAndRunTasks(5 * MINUTE_MS);
    github.mergePull(1, 'bo');
    await app.advanceClockAndRunTasks(5 * MINUTE_MS);
    await app.advanceClockAndRunTasks(7 * DAY_MS);

    expect(getDetail(ids[0]).outcomes).toMatchObject([
      { signal: 'responded', evidence: { summary: 'bo approved pull request #1.' } },
      {
        signal: 'responded',
        evidence: {
          merged: true,
          number: 1,
          head: 'heard',
          base: 'main',
          merge_commit_sha: git.getHead('main'),
        },
      },
    ]);
    expect(getDetail(ids[0]).authority.receipt).toEqual(receipt);
    expect(getDetail(ids[1]).outcomes).toMatchObject([{ signal: 'no_response' }]);
  });

  test("a forbidden pull request hides no other's outcome, and is not recorded as no_response", async () => {
    const { app, github, git, proposeOperation, approveActions, getDetail } = await startGitHubHarness();
    const ids = [];
    for (const head of ['merged', 'forbidden']) {
      git.commitFiles(head, { [head]: 'Text\n' });
      ids.push(await proposeOperation('pull_request.create', { head, base: 'main', title: head }));
    }
    await approveActions(...ids);
    github.mergePull(1, 'bo');
    github.interceptNextCall('pulls/list-reviews', () => github.injectFault('pulls/get', 'forbidden'));
    await app.advanceClockAndRunTasks(5 * MINUTE_MS);
    expect(ids.map((id) => getDetail(id).outcomes.length)).toEqual([1, 0]);

    github.injectFault('pulls/get', 'forbidden');
    await app.advanceClockAndRunTasks(7 * DAY_MS);
    expect(getDetail(ids[1]).outcomes).toMatchObject([
      { signal: 'unknown', evidence: { summary: expect.stringContaining('403') } },
    ]);
  });
});

test("the practice workspace's samples run", async () => {
  const { app, github, approveActions, listCalls } = await startGitHubHarness();
  for (const { capability, input } of githubSamples(github)) {
    const { execution } = await app.proposeAction(capability, input);
    expect(await approveActions(execution.execution_id)).toMatchObject({ status: 'completed', flags: [] });
  }
  expect(listCalls('pulls/merge')).toHaveLength(1);
});
