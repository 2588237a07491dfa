import type { Flag } from '../../../shared/actions/action.ts';
import type { PullReviewPayload } from '../../../shared/providers/github/discussion-payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { abbreviateSha, normalisePath } from '../../../shared/providers/github/names.ts';
import { getLogin } from '../../../shared/providers/github/payloads.ts';
import {
  pullRequestReview,
  type PullReviewInput,
} from '../../../shared/providers/github/pull-capabilities.ts';
import type { Confirmed, PrepareContext, Prepared, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { computeProposedChanges, type FlaggedChanges } from './changes.ts';
import { listReviewBodies } from './comments.ts';
import * as replies from './discussion-replies.ts';
import {
  checkPullOpen,
  confirmDiscussion,
  findMarkedEvidence,
  getResultLink,
  pinPull,
  rereadPull,
} from './discussion.ts';
import { createDescription, createWriteMethods } from './operation.ts';
import { appendMarker, createMarkedBody, getPublishedTextFlags } from './published-text.ts';
import type { Remote } from './remote.ts';
import type { Pull } from './replies.ts';

const EVENTS = {
  approve: { name: 'APPROVE', verb: 'Approve', past: 'Approved' },
  request_changes: { name: 'REQUEST_CHANGES', verb: 'Request changes to', past: 'Requested changes to' },
  comment: { name: 'COMMENT', verb: 'Review', past: 'Reviewed' },
} as const;

const APPROVAL_FLAG: Flag = {
  code: 'approving_review',
  level: 'warning',
  message: 'This counts as your approval on GitHub, and may be all that a merge still needs.',
};

function checkHead({ number, head }: Pull, expectedSha: string): void {
  if (head.sha === expectedSha) return;
  throw new GitHubRefusal(
    'head_moved',
    `The head of pull request #${number} is ${head.sha}, not ${expectedSha}. Read it again, and propose a new review.`,
  );
}

async function computeApprovedChanges(
  remote: Remote,
  { base, head }: Pull,
  { storeBlob }: PrepareContext,
): Promise<FlaggedChanges> {
  // GitHub does not update `base.sha` when the base branch moves.
  return computeProposedChanges(remote, (await remote.getHead(base.ref)) ?? base.sha, head.sha, storeBlob);
}

async function previewReview(
  account: Account,
  input: PullReviewInput,
  context: PrepareContext,
): Promise<Prepared<PullReviewPayload>> {
  const { event, body = '' } = input;
  const comments = (input.comments ?? []).map((comment) => ({
    ...comment,
    path: normalisePath(comment.path),
  }));
  const { remote, pull, pinned } = await pinPull(account, input);
  checkPullOpen(pull);
  // A replacement must not move the review to a head that its agent never read.
  const replacedSha = (context.replaced?.payload as PullReviewPayload | undefined)?.head_sha;
  checkHead(pull, input.expected_head_sha?.toLowerCase() ?? replacedSha ?? pull.head.sha);
  if (event !== 'comment' && pinned.author === getLogin(pinned)) {
    throw new GitHubRefusal(
      'own_pull_request',
      `${pinned.author} opened pull request #${pull.number}, so GitHub accepts only the event "comment".`,
    );
  }
  const diff = event === 'approve' ? await computeApprovedChanges(remote, pull, context) : null;
  const texts = comments.map((comment, index) => [`Line comment ${index + 1}`, comment.body] as const);
  return {
    payload: {
      ...pinned,
      ...createMarkedBody(body, context),
      event,
      comments,
      changes: diff?.changes ?? null,
    },
    flags: [
      ...(diff ? [APPROVAL_FLAG, ...diff.flags] : []),
      ...(await getPublishedTextFlags({ 'The review': body, ...Object.fromEntries(texts) })),
    ],
  };
}

function formatSubject({ number, head_sha }: PullReviewPayload): string {
  return `pull request #${number} at ${abbreviateSha(head_sha)}`;
}

function confirmReview(payload: PullReviewPayload, review_id: number, evidence?: string): Confirmed {
  return confirmDiscussion(payload, 'review_submitted', 'pull', {
    summary: `${EVENTS[payload.event].past} ${formatSubject(payload)}.`,
    anchor: `#pullrequestreview-${review_id}`,
    review_id,
    head_sha: payload.head_sha,
    evidence,
  });
}

export function createPullReviewProvider(account: Account): Provider<PullReviewInput, PullReviewPayload> {
  return {
    capability: pullRequestReview,
    prepare: (input, context) => previewReview(account, input, context),
    describe(payload) {
      const { number, head_sha, event, body, comments, title } = payload;
      const headline = `${EVENTS[event].verb} ${formatSubject(payload)}: ${title}`;
      return createDescription(payload, headline, [number, head_sha, event, body, comments]);
    },
    getSearchText: ({ body, comments }) => [body, ...comments.map((comment) => comment.body)].join('\n'),
    toEditableInput: ({ repository, number, event, body, comments, head_sha }) => ({
      repository,
      number,
      event,
      body,
      comments,
      expected_head_sha: head_sha,
    }),
    ...createWriteMethods<PullReviewPayload>(account, {
      async stageWrite(remote, payload) {
        const pull = await rereadPull(remote, payload);
        checkPullOpen(pull);
        // GitHub counts an approval of an earlier commit, unless the branch dismisses stale reviews.
        if (payload.event === 'approve') checkHead(pull, payload.head_sha);
        const request = {
          ...remote.address,
          pull_number: payload.number,
          commit_id: payload.head_sha,
          event: EVENTS[payload.event].name,
          body: appendMarker(payload),
          comments: payload.comments.map(({ path, line, body }) => ({ path, line, body, side: 'RIGHT' })),
        };
        return {
          async sendWrite() {
            const { id } = await remote.api.sendRequest(replies.review, (rest) =>
              rest.pulls.createReview(request),
            );
            return confirmReview(payload, id);
          },
        };
      },
      findEvidence: async (remote, payload) =>
        findMarkedEvidence(
          payload,
          'review',
          await listReviewBodies(remote, payload.number),
          (id, evidence) => confirmReview(payload, id, evidence),
        ),
    }),
    getLink: getResultLink,
  };
}
