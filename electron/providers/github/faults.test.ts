import { describe, expect, test, vi } from 'vitest';
import { referenceMissing } from '../../../shared/testing/reference.ts';
import { MINUTE_MS, SECOND_MS } from '../../../shared/time.ts';
import { getRateLimitResetMs } from './errors.ts';
import { getApiBaseUrl, parseServerOrigin } from './server.ts';
import { checkExchange, startGitHubHarness } from './testing/harness.ts';

/** Each write: its one call, an input, a differently worded input with the same effect, and a count of effects. */
const WRITES = {
  'branch.create': {
    call: 'git/create-ref',
    createInput: () => ({ branch: 'work', base: 'main' }),
    reworded: { branch: 'refs/heads/work' },
    countEffects: ({ git }) => Number(git.getHead('work') !== null),
  },
  'content.write': {
    call: 'git/update-ref',
    createInput: () => ({ branch: 'main', message: 'Add', files: [{ path: 'a.txt', content: 'A\n' }] }),
    reworded: { message: 'Again', files: [{ path: './a.txt', content: btoa('A\n'), encoding: 'base64' }] },
    countEffects: ({ git }) => Number(git.runGit(['rev-list', '--count', 'main'])) - 1,
  },
  'pull_request.create': {
    call: 'pulls/create',
    createInput({ git }) {
      git.commitFiles('work', { 'a.txt': 'A\n' });
      return { head: 'work', base: 'main', title: 'Add' };
    },
    reworded: { title: 'Again' },
    countEffects: ({ github }) => github.pulls.length,
  },
  'pull_request.merge': {
    call: 'pulls/merge',
    createInput: ({ openPullRequest }) => openPullRequest(),
    reworded: { method: 'squash' },
    countEffects: ({ git }) => Number(git.runGit(['rev-list', '--count', '--merges', 'main'])),
  },
};

describe.each(Object.entries(WRITES))('%s', (operation, { call, createInput, reworded, countEffects }) => {
  test('a lost reply is unknown and blocks a retry, until evidence completes it by itself', async () => {
    const harness = await startGitHubHarness();
    const { app, github, proposeOperation, approveActions, getDetail, listCalls } = harness;
    const input = createInput(harness);
    const id = await proposeOperation(operation, input);
    github.injectFault(call, 'lose_reply');
    expect(await approveActions(id)).toMatchObject({
      status: 'outcome_unknown',
      authority: { receipt: null },
    });
    await expect(proposeOperation(operation, input, app.pairAgent('Other agent'))).rejects.toMatchObject({
      code: 'outcome_unknown',
    });
    await expect(proposeOperation(operation, { ...input, ...reworded })).rejects.toMatchObject({
      status: 409,
    });

    await app.advanceClockAndRunTasks(10 * SECOND_MS);
    expect(getDetail(id).authority.receipt.result).toMatchObject({
      confirmed_by: 'evidence',
      evidence: expect.any(String),
    });
    expect([countEffects(harness), listCalls(call).length]).toEqual([1, 1]);
  });

  test('a 503 without evidence of an effect stays unknown, and blocks a reworded retry', async () => {
    const harness = await startGitHubHarness();
    const { app, github, proposeOperation, approveActions, getDetail } = harness;
    const input = createInput(harness);
    const id = await proposeOperation(operation, input);
    github.injectFault(call, 'unavailable');
    await approveActions(id);
    expect(await app.workspace.gate.reconciler.reconcileAction(id)).toEqual({
      settled: false,
      message: expect.stringContaining('does not prove'),
    });
    await expect(proposeOperation(operation, { ...input, ...reworded })).rejects.toMatchObject({
      code: 'outcome_unknown',
    });
    expect([getDetail(id).status, countEffects(harness)]).toEqual(['outcome_unknown', 0]);
  });
});

describe('classifying failures', () => {
  const file = [{ path: 'a.txt', content: 'A\n' }];

  test.each([
    ['git/update-ref', 'cut_reply', 'outcome_unknown', 'github_bad_reply'],
    ['git/update-ref', 'redirect', 'failed_safe', 'github_redirected'],
    ['git/update-ref', 'forbidden', 'failed_safe', 'github_declined'],
    ['git/create-commit', 'lose_reply', 'failed_safe', 'github_no_reply'],
    ['git/create-tree', 'bad_gateway', 'failed_safe', 'github_error'],
  ])('%s with %s is %s', async (call, fault, status, code) => {
    const { github, git, proposeWrite, approveActions, listCalls } = await startGitHubHarness();
    const before = git.getHead('main');
    const id = await proposeWrite('main', file);
    github.injectFault(call, fault);
    expect(await approveActions(id)).toMatchObject({ status, ending: { code } });
    expect(listCalls(call)).toHaveLength(1);
    expect(git.getHead('main') === before).toBe(status === 'failed_safe');
  });

  test('a merge that answers 502 is unknown, and a read of the approved head settles it', async () => {
    const { app, github, git, proposeOperation, openPullRequest, approveActions, getDetail, listCalls } =
      await startGitHubHarness();
    const id = await proposeOperation('pull_request.merge', openPullRequest());
    github.injectFault('pulls/merge', 'bad_gateway');
    expect((await approveActions(id)).status).toBe('outcome_unknown');
    expect((await app.workspace.gate.reconciler.reconcileAction(id)).settled).toBe(true);
    expect(getDetail(id).authority.receipt.result).toMatchObject({
      merge_commit_sha: git.getHead('main'),
      evidence: expect.stringContaining('practice merged pull request #1'),
    });
    expect(listCalls('pulls/merge')).toHaveLength(1);
  });

  test("someone else's merge, pull request, branch or identical content yields no receipt", async () => {
    const { app, github, git, proposeOperation, proposeWrite, openPullRequest, approveActions, getDetail } =
      await startGitHubHarness();
    git.commitFiles('other', { 'o.txt': 'O\n' });
    const ids = [
      await proposeOperation('pull_request.merge', openPullRequest({ 'f.txt': 'F\n' })),
      await proposeOperation('pull_request.create', { head: 'other', base: 'main', title: 'Ours' }),
      await proposeOperation('branch.create', { branch: 'work', base: 'main' }),
      await proposeWrite('main', file),
    ];
    for (const { call } of Object.values(WRITES)) github.injectFault(call, 'unavailable');
    for (const id of ids) await approveActions(id);
    github.mergePull(1, 'bo');
    github.openPull({ head: 'other', base: 'main', title: 'Ours', body: getDetail(ids[1]).payload.marker });
    git.commitFiles('work', { 'w.txt': 'W\n' });
    git.commitFiles('main', { 'a.txt': 'A\n' });
    await app.advanceClockAndRunTasks(MINUTE_MS);
    expect(ids.map((id) => getDetail(id).status)).toEqual([
      'failed_safe',
      'outcome_unknown',
      'outcome_unknown',
      'outcome_unknown',
    ]);
  });

  test.each([
    ['git/update-ref', 'completed'],
    ['git/create-commit', 'failed_safe'],
  ])('a kill while %s holds its reply is unknown, then %s', async (call, status) => {
    const { app, github, git, proposeWrite, getDetail, listCalls } = await startGitHubHarness();
    const id = await proposeWrite('main', file);
    github.injectFault(call, 'hold_reply');
    app.clickApprove(id);
    await vi.waitFor(() => expect(listCalls(call)).toHaveLength(1), 20_000);
    await app.restartWorkspace({ kill: true });
    expect(getDetail(id).status).toBe('outcome_unknown');
    git.commitFiles('main', { 'a.txt': 'Changed since\n' });
    await app.advanceClockAndRunTasks(MINUTE_MS);
    expect(getDetail(id).status).toBe(status);
  });

  test('a rate-limited write has no effect, and no request is sent until the limit resets', async () => {
    const { app, github, proposeWrite, approveActions, listCalls } = await startGitHubHarness();
    const id = await proposeWrite('main', file);
    github.injectFault('git/update-ref', 'rate_limit');
    expect(await approveActions(id)).toMatchObject({
      status: 'failed_safe',
      ending: { code: 'github_rate_limited' },
    });
    const callCount = listCalls('repos/get').length;
    await expect(proposeWrite('main', file)).rejects.toMatchObject({
      code: 'github_rate_limited',
      status: 429,
    });
    expect(listCalls('repos/get')).toHaveLength(callCount);
    expect(app.workspace.providers.github.getStatus().accounts[0].problem).toContain('rate limit');

    app.advanceClock(MINUTE_MS);
    expect((await approveActions(await proposeWrite('main', file))).status).toBe('completed');
    expect(app.workspace.providers.github.getStatus().accounts[0].problem).toBeNull();
  });

  test.each([
    [403, { 'retry-after': '7', 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '900' }, '', 7000],
    [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '900' }, '', 900_000],
    [403, {}, 'You have exceeded a secondary rate limit', 60_000],
    [429, {}, '', 60_000],
    [403, { 'x-ratelimit-remaining': '12', 'x-ratelimit-reset': '900' }, 'Forbidden', null],
  ])('%i with %j lifts when GitHub says', (status, headers, message, until) => {
    expect(getRateLimitResetMs({ status, headers }, message, 0)).toBe(until);
  });

  test('another repository under the same name is not written to', async () => {
    const { github, proposeWrite, approveActions } = await startGitHubHarness();
    const id = await proposeWrite('main', file);
    github.state.repository_id += 1;
    expect(await approveActions(id)).toMatchObject({
      status: 'failed_safe',
      ending: { code: 'repository_replaced' },
    });
  });
});

describe('the connection', () => {
  test('a changed credential sends pending actions back for review; the same one does not', async () => {
    const { app, github, proposeWrite, getDetail, approveActions } = await startGitHubHarness();
    const connection = app.workspace.providers.github;
    const id = await proposeWrite('main', [{ path: 'a.txt', content: 'A\n' }]);
    await connection.connect(github.settings);
    await expect(connection.connect({ ...github.settings, token: 'wrong' })).rejects.toMatchObject({
      code: 'github_token_rejected',
    });
    expect(getDetail(id).hold).toBeNull();

    const { account } = getDetail(id).payload;
    github.state.token = 'rotated';
    await expect(connection.testConnection(account)).rejects.toMatchObject({ code: 'github_token_rejected' });
    await connection.connect({ ...github.settings, token: 'rotated' });
    expect(() => app.clickApprove(id)).toThrow(expect.objectContaining({ code: 'credential_changed' }));
    await vi.waitFor(() => expect(getDetail(id).superseded_by).not.toBeNull(), 20_000);
    expect(getDetail(getDetail(id).superseded_by).status).toBe('awaiting_approval');
    const done = await approveActions(getDetail(id).superseded_by);
    expect(done.status).toBe('completed');
    expect(JSON.stringify([done, app.logged, connection.getStatus()])).not.toContain('rotated');

    connection.disconnect(account);
    expect(connection.getStatus().accounts).toEqual([]);
    await expect(proposeWrite('main', [{ path: 'b.txt', content: 'B\n' }])).rejects.toMatchObject({
      code: 'not_connected',
    });
  });

  test.each([
    ['github.com', 'https://api.github.com'],
    ['https://api.github.com/', 'https://api.github.com'],
    ['https://www.GitHub.com/some/repo', 'https://api.github.com'],
    ['git.example.com:8443/api/v3/', 'https://git.example.com:8443/api/v3'],
    ['https://api.firm.ghe.com', 'https://api.firm.ghe.com'],
    ['firm.ghe.com', 'https://api.firm.ghe.com'],
    ['http://127.0.0.1:9', 'http://127.0.0.1:9/api/v3'],
  ])('%s is served at %s', (address, root) => {
    expect(getApiBaseUrl(parseServerOrigin(address))).toBe(root);
  });

  test.each([
    'http://git.example.com',
    'http://127.0.0.1.example.com',
    'https://me:pw@git.example.com',
    'file:///a',
    'a b',
  ])('a token is never sent to %s', (address) =>
    expect(() => parseServerOrigin(address)).toThrow(expect.objectContaining({ code: 'invalid_server' })),
  );
});

test.skipIf(referenceMissing)('the OpenAPI check notices a faulty request and a faulty reply', () => {
  const request = { method: 'POST', url: '/api/v3/repos/a/b/git/refs?page=1', headers: {} };
  const faults = checkExchange({
    operation: 'git/create-ref',
    request,
    body: { ref: 'a', force: true },
    reply: { status: 201, body: {} },
  });
  expect(faults.join()).toMatch(
    /API version.*parameter page.*field force.*request: .*sha.*reply: .*required/,
  );
});
