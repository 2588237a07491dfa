/** The routes that review or change an existing pull request. */
import { z } from 'zod';
import { ACCOUNT, ApiError, getPage, requireFound, type Route } from './context.ts';
import { addComment, commentSchema, createCommentShape, listComments } from './issues.ts';
import { createPullShape, listPullFiles } from './pull-routes.ts';
import { getCurrentPull, newPullSchema } from './pulls.ts';
import { createUserShape } from './shapes.ts';

const REVIEW_STATES = {
  APPROVE: 'APPROVED',
  REQUEST_CHANGES: 'CHANGES_REQUESTED',
  COMMENT: 'COMMENTED',
} as const;

const reviewSchema = commentSchema.extend({
  commit_id: z.string().optional(),
  event: z.enum(['APPROVE', 'REQUEST_CHANGES', 'COMMENT']),
  comments: z.array(commentSchema.extend({ path: z.string(), line: z.int() })).default([]),
});

const updateSchema = newPullSchema
  .pick({ title: true, body: true, base: true })
  .extend({ state: z.enum(['open', 'closed']) })
  .partial();

/** The one mutation that the stand-in knows. */
const markReadySchema = z.object({
  query: z.string().includes('markPullRequestReadyForReview'),
  variables: z.object({ id: z.string() }),
});

/** Keyed by GitHub's operation ids. */
export const reviewRoutes = {
  'pulls/update': {
    method: 'PATCH',
    path: '/repos/:owner/:repo/pulls/:number',
    handleRequest(site, { params, body }) {
      const pull = getCurrentPull(site, Number(params.number));
      const { state, ...fields } = updateSchema.parse(body);
      if (fields.base && site.repository.getHead(fields.base) === null)
        throw new ApiError(422, 'Validation Failed');
      Object.assign(pull, fields, state && { closed_at: state === 'open' ? null : new Date().toISOString() });
      site.persistState();
      return createPullShape(site, getCurrentPull(site, pull.number));
    },
  },
  'pulls/create-review': {
    method: 'POST',
    path: '/repos/:owner/:repo/pulls/:number/reviews',
    status: 200,
    isOpenToReaders: true,
    handleRequest(site, request) {
      const pull = getCurrentPull(site, Number(request.params.number));
      const { event, body, comments, commit_id = pull.head_sha } = reviewSchema.parse(request.body);
      if (event !== 'COMMENT' && pull.user === ACCOUNT)
        throw new ApiError(422, 'Can not review your own pull request');
      const { files } = listPullFiles(site, pull);
      if (comments.some(({ path }) => !files.some(({ filename }) => filename === path)))
        throw new ApiError(422, 'Path could not be resolved');
      for (const { body: text, ...position } of comments)
        addComment(site, pull.number, ACCOUNT, text, position);
      const submitted_at = new Date().toISOString();
      const review = { user: ACCOUNT, state: REVIEW_STATES[event], commit_id, body, submitted_at };
      const id = pull.reviews.push(review);
      site.persistState();
      return { ...review, id, user: createUserShape(ACCOUNT) };
    },
  },
  'pulls/list-review-comments': {
    method: 'GET',
    path: '/repos/:owner/:repo/pulls/:number/comments',
    handleRequest: (site, { params, query }) =>
      getPage(listComments(site, Number(params.number), 'review'), query).map(createCommentShape),
  },
  'pulls/create-reply-for-review-comment': {
    method: 'POST',
    path: '/repos/:owner/:repo/pulls/:number/comments/:id/replies',
    isOpenToReaders: true,
    handleRequest(site, { params, body }) {
      const [number, in_reply_to_id] = [Number(params.number), Number(params.id)];
      const parent = listComments(site, number, 'review').find(({ id }) => id === in_reply_to_id);
      const position = requireFound(parent?.position);
      if (position.in_reply_to_id) throw new ApiError(422, 'Replies to replies are not supported');
      const text = commentSchema.parse(body).body;
      return createCommentShape(addComment(site, number, ACCOUNT, text, { ...position, in_reply_to_id }));
    },
  },
  graphql: {
    method: 'POST',
    path: '/graphql',
    status: 200,
    isOpenToReaders: true,
    handleRequest({ state, persistState }, { body }) {
      const { id } = markReadySchema.parse(body).variables;
      const pull = state.pulls.find(({ number }) => id === `pull-${number}`);
      if (!pull || state.role === 'read') {
        const error = { type: pull ? 'FORBIDDEN' : 'NOT_FOUND', message: `Cannot update ${id}` };
        return { data: { markPullRequestReadyForReview: null }, errors: [error] };
      }
      pull.draft = false;
      persistState();
      return { data: { markPullRequestReadyForReview: { pullRequest: { isDraft: false } } } };
    },
  },
} satisfies Record<string, Route>;
