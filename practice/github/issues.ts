import { z } from 'zod';
import { getNextNumber, requireFound, type ServerContext } from './context.ts';
import { createUrlFields, createUserShape, fillFields } from './shapes.ts';
import type { StoredComment, StoredIssue } from './state.ts';

export const newIssueSchema = z.object({
  title: z.string(),
  body: z.string().optional(),
  labels: z.array(z.string()).optional(),
});
export type NewIssue = z.infer<typeof newIssueSchema>;

export const commentSchema = z.object({ body: z.string().max(65_536) });

export function openIssue(
  { state, persistState }: ServerContext,
  input: NewIssue,
  user: string,
): StoredIssue {
  const { title, body = null, labels = [] } = input;
  const created_at = new Date().toISOString();
  const issue = { number: getNextNumber(state), title, body, labels, user, created_at, closure: null };
  state.issues.push(issue);
  persistState();
  return issue;
}

export function addComment(
  { state, persistState }: ServerContext,
  number: number,
  user: string,
  body: string,
  position?: StoredComment['position'],
): StoredComment {
  requireFound([...state.issues, ...state.pulls].find((each) => each.number === number));
  const created_at = new Date().toISOString();
  const comment = { id: 101 + state.comments.length, number, user, body, created_at, position };
  state.comments.push(comment);
  persistState();
  return comment;
}

export function listComments(
  { state }: ServerContext,
  number: number,
  kind: 'conversation' | 'review',
): StoredComment[] {
  return state.comments.filter(
    (comment) => comment.number === number && Boolean(comment.position) === (kind === 'review'),
  );
}

export function createCommentShape({ id, user, body, created_at, position }: StoredComment): object {
  return {
    ...createUrlFields('html'),
    ...fillFields('created_at updated_at', created_at),
    ...position,
    id,
    node_id: `comment-${id}`,
    user: createUserShape(user),
    body,
  };
}
