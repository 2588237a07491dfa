/** Reads the comments of issues and pull requests. */
import type { Comment, ReviewComment } from '../../../shared/providers/github/discussion-payloads.ts';
import type { JsonObject } from '../../../shared/json.ts';
import * as replies from './discussion-replies.ts';
import { ignoreStatuses } from './errors.ts';
import type { Remote } from './remote.ts';

/** For each kind of comment in one answer. */
const MAX_COMMENT_CHARACTERS = 256 * 1024;

export interface CommentList<Item = Comment> {
  readonly items: readonly Item[];
  readonly isComplete: boolean;
}

function toComment({ id, user, body, created_at }: replies.Comment): Comment {
  return { id, author: user?.login ?? null, body, created_at };
}

/** The comments in the conversation of an issue or a pull request, oldest first. */
export function listComments({ api, address }: Remote, issue_number: number): Promise<CommentList> {
  return api.listAllPages(replies.comment.transform(toComment).array(), (rest, page) =>
    rest.issues.listComments({ ...address, ...page, issue_number }),
  );
}

/** The comments on the diff of a pull request, oldest first. */
export function listReviewComments(
  { api, address }: Remote,
  pull_number: number,
): Promise<CommentList<ReviewComment>> {
  const schema = replies.reviewComment.transform((comment) => ({
    ...toComment(comment),
    path: comment.path,
    line: comment.line ?? null,
    in_reply_to: comment.in_reply_to_id ?? null,
  }));
  return api.listAllPages(schema.array(), (rest, page) =>
    rest.pulls.listReviewComments({ ...address, ...page, pull_number }),
  );
}

/** The submitted reviews that have text, oldest first. */
export async function listReviewBodies(
  { api, address }: Remote,
  pull_number: number,
): Promise<CommentList<Comment & { readonly state: string }>> {
  const { items, isComplete } = await api.listAllPages(replies.review.array(), (rest, page) =>
    rest.pulls.listReviews({ ...address, ...page, pull_number }),
  );
  return {
    isComplete,
    items: items.flatMap(({ submitted_at: created_at, ...review }) =>
      created_at && review.body !== ''
        ? { ...toComment({ ...review, created_at }), state: review.state }
        : [],
    ),
  };
}

/** The newest comments that fit in `MAX_COMMENT_CHARACTERS`. A list that the token cannot read is incomplete. */
export async function selectNewest<Item extends Comment>(
  pendingList: Promise<CommentList<Item>>,
): Promise<CommentList<Item>> {
  const list = await pendingList.catch(ignoreStatuses(403, 404));
  if (!list) return { items: [], isComplete: false };
  let characterCount = 0;
  const lastOmittedIndex = list.items.findLastIndex(
    ({ body }) => (characterCount += body.length) > MAX_COMMENT_CHARACTERS,
  );
  return {
    items: list.items.slice(lastOmittedIndex + 1),
    isComplete: list.isComplete && lastOmittedIndex < 0,
  };
}

/** What people have written on a pull request, for the output of a read. */
export async function readPullComments(remote: Remote, number: number): Promise<JsonObject> {
  const lists = await Promise.all([
    selectNewest(listComments(remote, number)),
    selectNewest(listReviewComments(remote, number)),
    selectNewest(listReviewBodies(remote, number)),
  ]);
  const [comments, review_comments, review_summaries] = lists.map(({ items }) => items);
  return {
    comments,
    review_comments,
    review_summaries,
    comments_complete: lists.every(({ isComplete }) => isComplete),
  };
}
