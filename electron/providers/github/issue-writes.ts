import type {
  IssueClosePayload,
  IssueCommentPayload,
  IssueCreatePayload,
} from '../../../shared/providers/github/discussion-payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import {
  issueClose,
  issueComment,
  issueCreate,
  type IssueCloseInput,
  type IssueCommentInput,
  type IssueCreateInput,
} from '../../../shared/providers/github/issue-capabilities.ts';
import { getLogin } from '../../../shared/providers/github/payloads.ts';
import type { Confirmed, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { listComments } from './comments.ts';
import * as replies from './discussion-replies.ts';
import {
  confirmDiscussion,
  findMarkedEvidence,
  getIssue,
  getResultLink,
  pinIssue,
  postComment,
} from './discussion.ts';
import { createBadReplyError } from './errors.ts';
import { getHiddenCharacterFlags } from './flags.ts';
import { createDescription, createNoEvidenceEffect, createWriteMethods } from './operation.ts';
import { appendMarker, createMarkedBody, getPublishedTextFlags, isOwnMarkedText } from './published-text.ts';

function confirmIssueOpened(payload: IssueCreatePayload, number: number, evidence?: string): Confirmed {
  const summary = `Opened issue #${number}.`;
  return confirmDiscussion({ ...payload, number }, 'issue_opened', 'issues', { summary, evidence });
}

export function createIssueCreateProvider(account: Account): Provider<IssueCreateInput, IssueCreatePayload> {
  return {
    capability: issueCreate,
    async prepare(input, context) {
      const { title, body = '', labels = [] } = input;
      const remote = await account.openRepository(input);
      // GitHub silently drops the labels of an account without push access.
      remote.checkWritable({ needsPush: labels.length > 0 });
      return {
        payload: { ...remote.pinned, title, labels, ...createMarkedBody(body, context) },
        flags: [
          ...(await getPublishedTextFlags({ 'The title': title, 'The description': body })),
          ...getHiddenCharacterFlags({ 'A label': labels.join('\n') }),
        ],
      };
    },
    describe: (payload) =>
      createDescription(payload, `Open issue: ${payload.title}`, [payload.title, payload.body]),
    getSearchText: ({ body }) => body,
    toEditableInput: ({ repository, title, body, labels }) => ({ repository, title, body, labels }),
    ...createWriteMethods<IssueCreatePayload>(account, {
      stageWrite: async ({ api, address }, payload) => ({
        async sendWrite() {
          const { title, labels } = payload;
          const request = { ...address, title, body: appendMarker(payload), labels: [...labels] };
          const { number } = await api.sendRequest(replies.issue, (rest) => rest.issues.create(request));
          return confirmIssueOpened(payload, number);
        },
      }),
      async findEvidence({ api, address }, payload) {
        const filter = { ...address, state: 'all', creator: getLogin(payload), per_page: 100 } as const;
        const newest = await api.sendRequest(replies.issue.array(), (rest) =>
          rest.issues.listForRepo(filter),
        );
        const found = newest.find(
          ({ user, body, pull_request }) => !pull_request && isOwnMarkedText(payload, user?.login, body),
        );
        if (!found)
          return createNoEvidenceEffect("None of the account's latest issues carries this action's marker.");
        const evidence = `Issue #${found.number} was opened by ${filter.creator}, and carries this action's marker.`;
        return confirmIssueOpened(payload, found.number, evidence);
      },
    }),
    getLink: getResultLink,
  };
}

function confirmIssueComment(payload: IssueCommentPayload, comment_id: number, evidence?: string): Confirmed {
  return confirmDiscussion(payload, 'comment_posted', 'issues', {
    summary: `Commented on issue #${payload.number}.`,
    anchor: `#issuecomment-${comment_id}`,
    comment_id,
    evidence,
  });
}

export function createIssueCommentProvider(
  account: Account,
): Provider<IssueCommentInput, IssueCommentPayload> {
  return {
    capability: issueComment,
    prepare: async (input, context) => ({
      payload: { ...(await pinIssue(account, input)).pinned, ...createMarkedBody(input.body, context) },
      flags: await getPublishedTextFlags({ 'The comment': input.body }),
    }),
    describe(payload) {
      const { number, title, body } = payload;
      return createDescription(payload, `Comment on issue #${number}: ${title}`, [number, body]);
    },
    getSearchText: ({ body }) => body,
    toEditableInput: ({ repository, number, body }) => ({ repository, number, body }),
    ...createWriteMethods<IssueCommentPayload>(account, {
      stageWrite: async (remote, payload) => ({
        sendWrite: async () => confirmIssueComment(payload, await postComment(remote, payload)),
      }),
      findEvidence: async (remote, payload) =>
        findMarkedEvidence(payload, 'comment', await listComments(remote, payload.number), (id, evidence) =>
          confirmIssueComment(payload, id, evidence),
        ),
    }),
    getLink: getResultLink,
  };
}

function checkIssueOpen({ number, state }: replies.Issue): void {
  if (state !== 'open') throw new GitHubRefusal('issue_closed', `Issue #${number} is closed already.`);
}

function formatClosure({ number, state_reason }: IssueClosePayload): string {
  return `issue #${number} as ${state_reason.replace('_', ' ')}`;
}

function confirmIssueClosed(payload: IssueClosePayload, evidence?: string): Confirmed {
  const summary = `Closed ${formatClosure(payload)}.`;
  return confirmDiscussion(payload, 'issue_closed', 'issues', { summary, evidence });
}

export function createIssueCloseProvider(account: Account): Provider<IssueCloseInput, IssueClosePayload> {
  return {
    capability: issueClose,
    async prepare(input) {
      const { issue, pinned } = await pinIssue(account, input);
      checkIssueOpen(issue);
      return { payload: { ...pinned, state_reason: input.state_reason ?? 'completed' } };
    },
    describe: (payload) =>
      createDescription(payload, `Close ${formatClosure(payload)}: ${payload.title}`, payload.number),
    getSearchText: () => '',
    ...createWriteMethods<IssueClosePayload>(account, {
      async stageWrite(remote, payload) {
        const { number: issue_number, state_reason } = payload;
        checkIssueOpen(await getIssue(remote, issue_number));
        const request = { ...remote.address, issue_number, state: 'closed', state_reason } as const;
        return {
          async sendWrite() {
            const { state } = await remote.api.sendRequest(replies.issue, (rest) =>
              rest.issues.update(request),
            );
            if (state !== 'closed') throw createBadReplyError('shows the issue as still open');
            return confirmIssueClosed(payload);
          },
        };
      },
      async findEvidence(remote, payload) {
        const { state, state_reason, closed_by } = await getIssue(remote, payload.number);
        const login = getLogin(payload);
        if (state !== 'closed' || state_reason !== payload.state_reason || closed_by?.login !== login)
          return createNoEvidenceEffect(
            `GitHub does not show that ${login} closed ${formatClosure(payload)}.`,
          );
        return confirmIssueClosed(
          payload,
          `The issue was open just before the call, and ${login} has closed it.`,
        );
      },
    }),
    getLink: getResultLink,
  };
}
