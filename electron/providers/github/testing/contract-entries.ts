import type { Operation } from '../../../../practice/github/server.ts';
import type { ContractEntries } from '../../testing/contract.ts';
import { startGitHubHarness } from './harness.ts';

const BRANCH = ['agent/*', 'other/*'];
const BASE = ['main', 'release'];
const PATHS = ['docs/**', 'src/**'];
const FILE = { path: 'docs/a.md', content: 'A\n' };

/** `createCase` returns the input and bounds without those that every GitHub capability has. */
function defineEntry(operation: Operation, createCase) {
  return async () => {
    const harness = await startGitHubHarness();
    const { app, github, exchanges, listCalls } = harness;
    const { input, bounds } = createCase(harness);
    const [{ account }] = app.workspace.providers.github.getStatus().accounts;
    return {
      app,
      input: { repository: github.repository, ...input },
      imposedBounds: ['approval_policy'],
      secrets: [github.settings.token],
      countCalls: () => listCalls(operation).length,
      countWrites: () => exchanges.filter(({ request }) => request.method !== 'GET').length,
      // More than one, since a read may be retried.
      loseReply() {
        for (let count = 0; count < 5; count++) github.injectFault(operation, 'lose_reply');
      },
      bounds: { repository: [github.repository, 'other/repository'], account: [account, 'other'], ...bounds },
    };
  };
}

function defineIssueEntry(operation: Operation, fields = {}) {
  return defineEntry(operation, ({ github }) => {
    const number = github.openIssue({ title: 'Totals are wrong' });
    return { input: { number, ...fields }, bounds: { number: [number, number + 1] } };
  });
}

function definePullEntry(operation: Operation, fields = {}, createBounds = (_headSha) => ({})) {
  return defineEntry(operation, ({ github, git }) => {
    const headSha = git.commitFiles('agent/work', { [FILE.path]: FILE.content });
    const number = github.openPull({ head: 'agent/work', base: 'main', title: 'Add', draft: true });
    return {
      input: { number, ...fields },
      bounds: { number: [number, number + 1], head: BRANCH, base: BASE, ...createBounds(headSha) },
    };
  });
}

export const contractEntries: ContractEntries = {
  'github.content.read': defineEntry('repos/get', ({ git }) => {
    git.commitFiles('agent/work', { [FILE.path]: FILE.content });
    return { input: { path: FILE.path, ref: 'agent/work' }, bounds: { paths: PATHS, ref: BRANCH } };
  }),
  'github.branch.create': defineEntry('git/create-ref', () => ({
    input: { branch: 'agent/work', base: 'main' },
    bounds: { branches: BRANCH, base: BASE },
  })),
  'github.content.write': defineEntry('git/update-ref', ({ git }) => {
    git.commitFiles('agent/work', { 'b.txt': 'B\n' });
    return {
      input: { branch: 'agent/work', message: 'Add', files: [FILE] },
      bounds: { branches: BRANCH, paths: PATHS, content: [[FILE], [{ ...FILE, content: 'Other\n' }]] },
    };
  }),
  'github.pull_request.read': defineEntry('pulls/list-files', ({ openPullRequest }) => {
    const { number } = openPullRequest();
    return { input: { number }, bounds: { number: [number, number + 1] } };
  }),
  'github.pull_request.create': defineEntry('pulls/create', ({ git }) => {
    git.commitFiles('agent/work', { [FILE.path]: FILE.content });
    return {
      input: { head: 'agent/work', base: 'main', title: 'Add' },
      bounds: { head: BRANCH, base: BASE, paths: PATHS },
    };
  }),
  'github.pull_request.merge': defineEntry('pulls/merge', ({ openPullRequest }) => {
    const input = openPullRequest({ [FILE.path]: FILE.content }, 'agent/work');
    return {
      input,
      bounds: {
        number: [input.number, input.number + 1],
        expected_head_sha: [input.expected_head_sha, '0'.repeat(40)],
        head: BRANCH,
        base: BASE,
        paths: PATHS,
        approval_policy: [{ required_reviews: 0 }, { required_reviews: 2 }],
      },
    };
  }),
  'github.pull_request.list': defineEntry('pulls/list', () => ({})),
  'github.pull_request.read_logs': defineEntry('checks/list-for-ref', ({ openPullRequest }) => {
    const { number } = openPullRequest();
    return { input: { number }, bounds: { number: [number, number + 1] } };
  }),
  'github.pull_request.update': definePullEntry('pulls/update', { title: 'Add a page' }),
  'github.pull_request.comment': definePullEntry('issues/create-comment', { body: 'Done.' }),
  'github.pull_request.review': definePullEntry('pulls/create-review', { event: 'approve' }, (headSha) => ({
    expected_head_sha: [headSha, '0'.repeat(40)],
  })),
  'github.pull_request.mark_ready': definePullEntry('graphql'),
  'github.issue.list': defineEntry('issues/list-for-repo', () => ({})),
  'github.issue.read': defineIssueEntry('issues/get'),
  'github.issue.create': defineEntry('issues/create', () => ({ input: { title: 'Totals are wrong' } })),
  'github.issue.comment': defineIssueEntry('issues/create-comment', { body: 'Confirmed.' }),
  'github.issue.close': defineIssueEntry('issues/update'),
};
