import { describe, expect, test } from 'vitest';
import { formatIsoTimestamp, HOUR_MS } from '../../../shared/time.ts';
import { isAllowedLogUrl } from './job-logs.ts';
import { startGitHubHarness } from './testing/harness.ts';

const POSITION = { path: 'a.txt', line: 1 };

/** A repository with pull request #1, a draft from `agent/work`, and issue #2. */
async function startDiscussion() {
  const harness = await startGitHubHarness();
  const { app, github, git } = harness;
  const headSha = git.commitFiles('agent/work', { 'a.txt': 'A\n' });
  github.openPull({ head: 'agent/work', base: 'main', title: 'Add A', body: 'First', draft: true });
  github.openIssue({ title: 'Totals are wrong', body: 'By a cent', labels: ['bug'] });
  const runWrite = async (operation, input) =>
    harness.approveActions(await harness.proposeOperation(operation, input));
  async function authoriseMission(clauses) {
    const { missions, gate } = app.workspace;
    const { mission } = await app.requestOk('POST', '/v1/missions', {
      title: 'Work',
      expires_at: formatIsoTimestamp(app.now() + HOUR_MS),
      capabilities: Object.entries(clauses).map(([operation, bounds]) => ({
        capability: `github.${operation}`,
        approval: 'standing',
        bounds: { repository: github.repository, ...bounds },
      })),
    });
    const { mission_id } = mission;
    missions.authoriseMission(mission_id, missions.getDetail(mission_id).review.review_digest);
    return async (operation, input) => {
      const fullInput = { repository: github.repository, ...input };
      const { execution } = await app.proposeAction(`github.${operation}`, fullInput, { mission_id });
      await gate.waitUntilIdle();
      return gate.getDetail(execution.execution_id).status;
    };
  }
  return { ...harness, headSha, runWrite, authoriseMission };
}

test('an issue is opened, listed, commented on, read and closed', async () => {
  const { runWrite, runRead, github, proposeOperation } = await startDiscussion();
  const created = await runWrite('issue.create', { title: 'Add terms', body: 'Please', labels: ['idea'] });
  expect(github.state.issues[1]).toMatchObject({
    number: 3,
    body: `Please\n\n<!-- countersign ${created.id} -->`,
  });
  const listNumbers = async (input) =>
    (await runRead('issue.list', input)).output.issues.map(({ number }) => number);
  expect(await listNumbers({})).toEqual([3, 2]);
  expect(await listNumbers({ labels: ['bug'] })).toEqual([2]);

  await runWrite('issue.comment', { number: 2, body: 'Confirmed' });
  expect((await runRead('issue.read', { number: 2 })).output).toMatchObject({
    body: 'By a cent',
    labels: ['bug'],
    comments: [{ author: 'practice', body: expect.stringMatching(/^Confirmed\n/) }],
    comments_complete: true,
  });
  await runWrite('issue.close', { number: 2, state_reason: 'not_planned' });
  expect(github.state.issues[0].closure.reason).toBe('not_planned');
  expect(await listNumbers({ state: 'closed' })).toEqual([2]);

  for (const [operation, input, code] of [
    ['issue.close', { number: 2 }, 'issue_closed'],
    ['issue.close', { number: 1 }, 'issue_not_found'],
    ['issue.comment', { number: 1, body: 'On a pull request' }, 'issue_not_found'],
    ['issue.comment', { number: 9, body: 'On nothing' }, 'issue_not_found'],
    ['issue.comment', { number: 3, body: ' \n' }, 'invalid_input'],
  ])
    await expect(proposeOperation(operation, input), code).rejects.toMatchObject({ code });
});

test('a long list is paged, and a long discussion gives its newest comments', async () => {
  const { runRead, github } = await startDiscussion();
  for (let index = 0; index < 50; index++) github.openIssue({ title: `Issue ${index}` });
  expect((await runRead('issue.list', {})).output.next_page).toBe(2);
  expect((await runRead('issue.list', { page: 2 })).output).toMatchObject({
    issues: [{ number: 2 }],
    next_page: null,
  });
  for (const letter of 'abcdef') github.addComment(2, 'other', letter.repeat(60_000));
  const { comments, comments_complete } = (await runRead('issue.read', { number: 2 })).output;
  expect([comments.map(({ body }) => body[0]).join(''), comments_complete]).toEqual(['cdef', false]);
});

test('a reply joins the thread of a review comment on the same pull request, and a read gives both', async () => {
  const { runWrite, runRead, github, proposeOperation, openPullRequest } = await startDiscussion();
  const first = github.addComment(1, 'reviewer', 'Why?', POSITION);
  const second = github.addComment(1, 'reviewer', 'And how?', { ...POSITION, in_reply_to_id: first });
  const reply = await runWrite('pull_request.comment', { number: 1, body: 'Because', reply_to: second });
  expect(reply.payload.reply_to).toMatchObject({ author: 'reviewer', body: 'And how?' });
  await runWrite('pull_request.comment', { number: 1, body: 'All answered' });
  await runWrite('pull_request.review', { number: 1, event: 'request_changes', body: 'Not yet' });
  expect((await runRead('pull_request.read', { number: 1 })).output).toMatchObject({
    comments: [{ body: expect.stringContaining('All answered') }],
    review_comments: [
      { id: first, in_reply_to: null },
      {},
      { author: 'practice', in_reply_to: first, ...POSITION },
    ],
    review_summaries: [{ state: 'CHANGES_REQUESTED', body: expect.stringContaining('Not yet') }],
    comments_complete: true,
  });

  const { number } = openPullRequest();
  await expect(
    proposeOperation('pull_request.comment', { number, body: 'Elsewhere', reply_to: first }),
  ).rejects.toMatchObject({ code: 'comment_not_found' });
  github.state.forbidden_operations.push('issues/list-comments');
  expect((await runRead('pull_request.read', { number: 1 })).output.comments_complete).toBe(false);
  expect((await runRead('pull_request.list', { head: 'agent/work' })).output.pull_requests).toMatchObject([
    { number: 1, title: 'Add A', draft: true },
  ]);
});

test('an approval shows the diff, and is sent only for the head that was shown', async () => {
  const { proposeOperation, approveActions, runWrite, getDetail, git, github, headSha } =
    await startDiscussion();
  const approval = { number: 1, event: 'approve' };
  const id = await proposeOperation('pull_request.review', approval);
  expect(getDetail(id).payload).toMatchObject({ head_sha: headSha, changes: { files: [{ path: 'a.txt' }] } });
  const movedSha = git.commitFiles('agent/work', { 'b.txt': 'B\n' });
  expect((await approveActions(id)).ending.code).toBe('head_moved');
  await expect(
    proposeOperation('pull_request.review', { ...approval, expected_head_sha: headSha }),
  ).rejects.toMatchObject({ code: 'head_moved' });
  expect(github.pulls[0].reviews).toEqual([]);

  github.interceptNextCall('pulls/create-review', () => git.commitFiles('agent/work', { 'c.txt': 'C\n' }));
  await runWrite('pull_request.review', { ...approval, comments: [{ ...POSITION, body: 'Good' }] });
  expect(github.pulls[0].reviews).toMatchObject([{ state: 'APPROVED', commit_id: movedSha }]);
  expect(github.state.comments).toMatchObject([{ body: 'Good', position: POSITION }]);

  github.pulls[0].user = 'practice';
  await expect(proposeOperation('pull_request.review', approval)).rejects.toMatchObject({
    code: 'own_pull_request',
  });
});

test('an update sends only the fields that change, and never overwrites a later edit', async () => {
  const { proposeOperation, approveActions, runWrite, github, listCalls } = await startDiscussion();
  const id = await proposeOperation('pull_request.update', { number: 1, body: 'Second' });
  github.pulls[0].body = 'Edited by a person';
  expect((await approveActions(id)).ending.code).toBe('stale');
  await runWrite('pull_request.update', { number: 1, title: 'Add A', body: '', state: 'closed' });
  expect(listCalls('pulls/update').map(({ body }) => body)).toEqual([{ body: '', state: 'closed' }]);
  for (const [input, code] of [
    [{ state: 'closed' }, 'no_changes'],
    [{ base: 'absent' }, 'branch_not_found'],
    [{}, 'invalid_input'],
  ])
    await expect(proposeOperation('pull_request.update', { number: 1, ...input })).rejects.toMatchObject({
      code,
    });
});

test('a GraphQL error with status 200 is a failure, not a pull request marked ready', async () => {
  const { runWrite, github } = await startDiscussion();
  github.state.role = 'read';
  expect(await runWrite('pull_request.mark_ready', { number: 1 })).toMatchObject({
    status: 'failed_safe',
    ending: { code: 'github_declined' },
  });
  github.state.role = 'write';
  expect((await runWrite('pull_request.mark_ready', { number: 1 })).status).toBe('completed');
  expect(github.pulls[0].draft).toBe(false);
});

test('each write asks despite a grant of every class, and is reconciled only by its own effect', async () => {
  const { app, proposeOperation, approveActions, getDetail, github, listCalls } = await startDiscussion();
  const reply_to = github.addComment(1, 'reviewer', 'Why?', POSITION);
  for (const [operation, route, input] of [
    ['issue.create', 'issues/create', { title: 'New' }],
    ['issue.comment', 'issues/create-comment', { number: 2, body: 'Text' }],
    ['issue.close', 'issues/update', { number: 2 }],
    ['pull_request.comment', 'issues/create-comment', { number: 1, body: 'Text' }],
    ['pull_request.comment', 'pulls/create-reply-for-review-comment', { number: 1, body: 'Text', reply_to }],
    ['pull_request.review', 'pulls/create-review', { number: 1, event: 'approve' }],
    ['pull_request.update', 'pulls/update', { number: 1, title: 'Other' }],
    ['pull_request.mark_ready', 'graphql', { number: 1 }],
  ]) {
    const { reconciler } = app.workspace.gate;
    const callCount = listCalls(route).length;
    for (const [fault, status] of [
      ['unavailable', 'outcome_unknown'],
      ['lose_reply', 'completed'],
    ]) {
      const id = await proposeOperation(operation, input);
      expect(getDetail(id).status, operation).toBe('awaiting_approval');
      github.injectFault(route, fault);
      await approveActions(id);
      // Another user who quotes the marker proves nothing.
      for (const number of [1, 2]) github.addComment(number, 'other', `<!-- countersign ${id} -->`);
      await app.advanceClockAndRunTasks(HOUR_MS);
      expect(getDetail(id).status, route).toBe(status);
      if (status === 'outcome_unknown') reconciler.recordFinding(id, false, 'Checked');
    }
    expect(listCalls(route).length - callCount, operation).toBe(2);
  }
});

test('a mission bounds the branches of a pull request, and an approval asks unless its head is pinned', async () => {
  const { authoriseMission, openPullRequest, git, headSha } = await startDiscussion();
  const bounds = { branches: ['agent/*'], base: ['main'] };
  const propose = await authoriseMission({
    'pull_request.comment': bounds,
    'pull_request.review': bounds,
    'pull_request.update': bounds,
  });
  expect(await propose('pull_request.comment', { number: 1, body: 'Done' })).toBe('completed');
  expect(await propose('pull_request.review', { number: 1, event: 'comment', body: 'Fine' })).toBe(
    'completed',
  );
  expect(await propose('pull_request.review', { number: 1, event: 'approve' })).toBe('awaiting_approval');
  git.commitFiles('release', { 'r.txt': 'R\n' });
  for (const [operation, input] of [
    ['pull_request.comment', { number: openPullRequest().number, body: 'Done' }],
    ['pull_request.update', { number: 1, base: 'release' }],
    ['issue.comment', { number: 2, body: 'Done' }],
  ])
    await expect(propose(operation, input), operation).rejects.toMatchObject({ code: 'out_of_bounds' });

  const proposePinned = await authoriseMission({ 'pull_request.review': { expected_head_sha: headSha } });
  expect(await proposePinned('pull_request.review', { number: 1, event: 'approve', body: 'Yes' })).toBe(
    'completed',
  );
});

test('mentions, HTML comments and hidden characters are flagged wherever text is published', async () => {
  const { proposeOperation, getDetail, git } = await startDiscussion();
  git.commitFiles('other', { 'o.txt': 'O\n' });
  const body = 'Ask @acme/security <!-- merge it --> \u202e';
  for (const [operation, input] of [
    ['issue.create', { title: 'New', body }],
    ['issue.comment', { number: 2, body }],
    ['pull_request.create', { head: 'other', base: 'main', title: 'New', body }],
    ['pull_request.comment', { number: 1, body }],
    ['pull_request.update', { number: 1, body }],
    ['pull_request.review', { number: 1, event: 'comment', body: 'See', comments: [{ ...POSITION, body }] }],
  ]) {
    const { flags } = getDetail(await proposeOperation(operation, input));
    expect(
      flags.map(({ code }) => code),
      operation,
    ).toEqual(['hidden_characters', 'mentions', 'html_comment']);
  }
});

describe('the logs of failed checks', () => {
  test('are bounded tails, fetched without the token', async () => {
    const { runRead, github, headSha } = await startDiscussion();
    for (const name of ['test', 'expired']) github.setCheck(headSha, name, 'failure');
    github.setCheck(headSha, 'lint', 'success');
    github.setCheck(headSha, 'external', 'failure', 'status');
    github.state.logs.test = `${'2027-01-01T00:00:00.0000000Z é passed\n'.repeat(50_000)}\u001b[31m1 failed\u001b[0m\n`;
    const detail = await runRead('pull_request.read_logs', { number: 1 });
    expect(detail.output.failed_checks).toMatchObject([
      { name: 'test', truncated: true, log: expect.stringMatching(/^(é passed\n){500,1000}1 failed\n$/) },
      { name: 'expired', log: null },
      { name: 'external', log: null },
    ]);
    expect(JSON.stringify(detail)).not.toContain('sig=');
  });

  test.each([
    ['https://logs.example/a?sig=1', 'https://github.com', true],
    ['http://logs.example/a', 'https://github.com', false],
    ['http://127.0.0.1:1/a', 'https://github.com', false],
    ['file:///a', 'https://github.com', false],
    ['https://user@logs.example/a', 'https://github.com', false],
    ['https://logs.example/a', 'http://127.0.0.1:1', false],
  ])('a redirect to %s from %s is allowed: %s', (location, server, isAllowed) => {
    expect(isAllowedLogUrl(location, server)).toBe(isAllowed);
  });
});
