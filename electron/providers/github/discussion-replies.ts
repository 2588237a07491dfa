/** The parts of GitHub's replies about issues, comments and reviews that are relied on. */
import { z } from 'zod';
import { text, user } from './replies.ts';

const body = text.nullish().transform((value) => value ?? '');
const label = z.union([text, z.object({ name: text }).transform(({ name }) => name)]);

export const comment = z.object({ id: z.int(), user: user.nullable(), body, created_at: z.string() });
export type Comment = z.infer<typeof comment>;

export const reviewComment = comment.extend({
  path: text,
  line: z.int().nullish(),
  in_reply_to_id: z.int().nullish(),
});

export const review = z.object({
  id: z.int(),
  user: user.nullable(),
  body,
  state: z.string(),
  submitted_at: z.string().nullish(),
});

export const issue = z.object({
  number: z.int(),
  title: text,
  body,
  state: z.string(),
  state_reason: z.string().nullish(),
  user: user.nullable(),
  closed_by: user.nullish(),
  labels: z.array(label),
  comments: z.int(),
  updated_at: z.string(),
  /** Present if the issue is a pull request. */
  pull_request: z.object({}).nullish(),
});
export type Issue = z.infer<typeof issue>;

export const readyForReview = z.object({
  data: z
    .object({
      markPullRequestReadyForReview: z.object({ pullRequest: z.object({ isDraft: z.boolean() }) }).nullable(),
    })
    .nullish(),
  errors: z.array(z.object({ type: z.string().optional(), message: text })).default([]),
});
