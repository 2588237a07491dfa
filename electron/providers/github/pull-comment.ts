import type {
  PullCommentPayload,
  ReviewComment,
} from '../../../shared/providers/github/discussion-payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import {
  pullRequestComment,
  type PullCommentInput,
} from '../../../shared/providers/github/pull-capabilities.ts';
import type { Confirmed, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { listComments, listReviewComments } from './comments.ts';
import * as replies from './discussion-replies.ts';
import {
  confirmDiscussion,
  findMarkedEvidence,
  getResultLink,
  pinPull,
  postComment,
  rereadPull,
} from './discussion.ts';
import { createDescription, createWriteMethods } from './operation.ts';
import { appendMarker, createMarkedBody, getPublishedTextFlags } from './published-text.ts';
import type { Remote } from './remote.ts';

/** Searches the pull request's own list, so that an id cannot lead to a pull request outside the bounds. */
async function getReviewComment(remote: Remote, number: number, id: number): Promise<ReviewComment> {
  const found = (await listReviewComments(remote, number)).items.find((comment) => comment.id === id);
  if (found) return found;
  throw new GitHubRefusal(
    'comment_not_found',
    `Pull request #${number} has no review comment ${id}. To answer a comment that is not on the diff, leave out reply_to.`,
  );
}

async function postPullComment(remote: Remote, payload: PullCommentPayload): Promise<number> {
  const { number: pull_number, reply_to } = payload;
  if (!reply_to) return postComment(remote, payload);
  // GitHub accepts a reply only to the first comment of a thread.
  const comment_id = reply_to.in_reply_to ?? reply_to.id;
  const request = { ...remote.address, pull_number, comment_id, body: appendMarker(payload) };
  const reply = await remote.api.sendRequest(replies.comment, (rest) =>
    rest.pulls.createReplyForReviewComment(request),
  );
  return reply.id;
}

function confirmPullComment(payload: PullCommentPayload, comment_id: number, evidence?: string): Confirmed {
  const { number, reply_to } = payload;
  return confirmDiscussion(payload, 'comment_posted', 'pull', {
    summary: `${reply_to ? 'Replied to a review comment' : 'Commented'} on pull request #${number}.`,
    anchor: `#${reply_to ? 'discussion_r' : 'issuecomment-'}${comment_id}`,
    comment_id,
    evidence,
  });
}

export function createPullCommentProvider(account: Account): Provider<PullCommentInput, PullCommentPayload> {
  return {
    capability: pullRequestComment,
    async prepare(input, context) {
      const { remote, pinned } = await pinPull(account, input);
      const reply_to = input.reply_to ? await getReviewComment(remote, input.number, input.reply_to) : null;
      return {
        payload: { ...pinned, ...createMarkedBody(input.body, context), reply_to },
        flags: await getPublishedTextFlags({ 'The comment': input.body }),
      };
    },
    describe(payload) {
      const { number, title, body, reply_to } = payload;
      const headline = `${reply_to ? 'Reply' : 'Comment'} on pull request #${number}: ${title}`;
      return createDescription(payload, headline, [
        number,
        reply_to?.in_reply_to ?? reply_to?.id ?? null,
        body,
      ]);
    },
    getSearchText: ({ body }) => body,
    toEditableInput: ({ repository, number, body, reply_to }) => ({
      repository,
      number,
      body,
      reply_to: reply_to?.id,
    }),
    ...createWriteMethods<PullCommentPayload>(account, {
      async stageWrite(remote, payload) {
        await rereadPull(remote, payload);
        return { sendWrite: async () => confirmPullComment(payload, await postPullComment(remote, payload)) };
      },
      async findEvidence(remote, payload) {
        const comments = await (payload.reply_to ? listReviewComments : listComments)(remote, payload.number);
        return findMarkedEvidence(payload, 'comment', comments, (id, evidence) =>
          confirmPullComment(payload, id, evidence),
        );
      },
    }),
    getLink: getResultLink,
  };
}
