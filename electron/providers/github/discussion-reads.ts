/** Lists issues and pull requests, and reads one issue. */
import type { ListPayload, NumberPayload } from '../../../shared/providers/github/discussion-payloads.ts';
import {
  issueList,
  issueRead,
  type IssueListInput,
  type IssueReadInput,
} from '../../../shared/providers/github/issue-capabilities.ts';
import { normaliseBranch } from '../../../shared/providers/github/names.ts';
import type { Result } from '../../../shared/providers/github/payloads.ts';
import { pullRequestList, type PullListInput } from '../../../shared/providers/github/pull-capabilities.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { formatPlural } from '../../../shared/text/format.ts';
import type { Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { listComments, selectNewest } from './comments.ts';
import * as replies from './discussion-replies.ts';
import { confirmDiscussion, getIssue, getResultLink } from './discussion.ts';
import { createConfirmedEffect, createDescription } from './operation.ts';
import { getPullResultFields } from './pull-fields.ts';
import type { Remote } from './remote.ts';
import { pullSummary } from './replies.ts';

const PAGE_SIZE = 50;

type ListInput = IssueListInput & PullListInput;

interface ListOperation extends Pick<Provider<ListInput>, 'capability'> {
  readonly noun: string;
  /** The field of the output that holds the items. */
  readonly field: string;
  /** One page, with null for each entry of GitHub's that is not of this kind. */
  fetchPage(remote: Remote, payload: ListPayload): Promise<(JsonObject | null)[]>;
}

function createListProvider(account: Account, operation: ListOperation): Provider<ListInput, ListPayload> {
  const { capability, noun, field } = operation;
  return {
    capability,
    async prepare(input) {
      const { state = 'open', page = 1, labels } = input;
      const [head, base] = [input.head, input.base].map((name) => name && normaliseBranch(name));
      return {
        payload: { ...(await account.openRepository(input)).pinned, state, page, labels, head, base },
      };
    },
    describe(payload) {
      const { state, page, labels = [], head = null, base = null } = payload;
      return createDescription(payload, `List ${state} ${noun}s`, [state, page, labels, head, base]);
    },
    getSearchText: () => '',
    async execute(payload) {
      const entries = await operation.fetchPage(await account.reopenRepository(payload), payload);
      const items = entries.filter((entry) => entry !== null);
      const summary = `Listed ${formatPlural(items.length, noun)}.`;
      return {
        ...createConfirmedEffect<Result>(payload, `${field}_listed`, { summary }),
        output: { [field]: items, next_page: entries.length === PAGE_SIZE ? payload.page + 1 : null },
      };
    },
  };
}

function summariseIssue({
  number,
  title,
  state,
  user,
  labels,
  comments,
  updated_at,
}: replies.Issue): JsonObject {
  return { number, title, state, author: user?.login ?? null, labels, comment_count: comments, updated_at };
}

export function createIssueListProvider(account: Account): Provider<ListInput, ListPayload> {
  return createListProvider(account, {
    capability: issueList,
    noun: 'issue',
    field: 'issues',
    async fetchPage({ api, address }, { state, page, labels }) {
      const filter = { ...address, state, page, per_page: PAGE_SIZE, labels: labels?.join() || undefined };
      const issues = await api.sendRequest(replies.issue.array(), (rest) => rest.issues.listForRepo(filter));
      return issues.map((issue) => (issue.pull_request ? null : summariseIssue(issue)));
    },
  });
}

export function createPullListProvider(account: Account): Provider<ListInput, ListPayload> {
  return createListProvider(account, {
    capability: pullRequestList,
    noun: 'pull request',
    field: 'pull_requests',
    async fetchPage({ api, address, pinned }, { state, page, head, base }) {
      const filter = {
        ...address,
        state,
        page,
        per_page: PAGE_SIZE,
        base,
        head: head && `${address.owner}:${head}`,
      };
      const pulls = await api.sendRequest(pullSummary.array(), (rest) => rest.pulls.list(filter));
      return pulls.map((pull) => ({
        ...getPullResultFields(pinned, pull),
        title: pull.title,
        state: pull.state,
        draft: pull.draft,
        author: pull.user?.login ?? null,
      }));
    },
  });
}

export function createIssueReadProvider(account: Account): Provider<IssueReadInput, NumberPayload> {
  return {
    capability: issueRead,
    prepare: async (input) => ({
      payload: { ...(await account.openRepository(input)).pinned, number: input.number },
    }),
    describe: (payload) => createDescription(payload, `Read issue #${payload.number}`, payload.number),
    getSearchText: () => '',
    async execute(payload) {
      const remote = await account.reopenRepository(payload);
      const issue = await getIssue(remote, payload.number);
      const { items: comments, isComplete } = await selectNewest(listComments(remote, payload.number));
      return {
        ...confirmDiscussion(payload, 'issue_read', 'issues', { summary: `Read issue #${payload.number}.` }),
        output: { ...summariseIssue(issue), body: issue.body, comments, comments_complete: isComplete },
      };
    },
    getLink: getResultLink,
  };
}
