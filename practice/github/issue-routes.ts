import { z } from 'zod';
import { ACCOUNT, getPage, requireFound, type Route, type ServerContext } from './context.ts';
import {
  addComment,
  commentSchema,
  createCommentShape,
  listComments,
  newIssueSchema,
  openIssue,
} from './issues.ts';
import { createUrlFields, createUserShape, fillFields } from './shapes.ts';
import type { StoredIssue } from './state.ts';

const closureSchema = z.object({ state: z.literal('closed'), state_reason: z.string().default('completed') });

type IssueOrPull = StoredIssue & { readonly isPull?: true };

/** Newest first. As on GitHub, every pull request is also an issue. */
function listIssues({ state }: ServerContext): IssueOrPull[] {
  const pulls = state.pulls.map((pull): IssueOrPull => {
    const closure = pull.closed_at === null ? null : { reason: 'completed', by: pull.merge?.by ?? ACCOUNT };
    return { ...pull, labels: [], closure, isPull: true };
  });
  return [...state.issues, ...pulls].toSorted((a, b) => b.number - a.number);
}

function getIssue(site: ServerContext, number: string | undefined): IssueOrPull {
  return requireFound(listIssues(site).find((issue) => issue.number === Number(number)));
}

function createIssueShape(site: ServerContext, issue: IssueOrPull): object {
  const { number, title, body, closure } = issue;
  return {
    ...createUrlFields('html comments events labels repository'),
    ...fillFields('id number', number),
    ...fillFields('created_at updated_at', issue.created_at),
    node_id: `issue-${number}`,
    title,
    body,
    user: createUserShape(issue.user),
    labels: issue.labels.map((name) => ({ name })),
    comments: listComments(site, number, 'conversation').length,
    state: closure ? 'closed' : 'open',
    state_reason: closure?.reason ?? null,
    closed_by: closure && createUserShape(closure.by),
    pull_request: issue.isPull && createUrlFields('html diff patch'),
  };
}

/** Keyed by GitHub's operation ids. */
export const issueRoutes = {
  'issues/list-for-repo': {
    method: 'GET',
    path: '/repos/:owner/:repo/issues',
    handleRequest(site, { query }) {
      const state = query.get('state') ?? 'open';
      const issues = listIssues(site)
        .filter(({ closure }) => state === 'all' || (state === 'open') === (closure === null))
        .filter(({ user }) => user === (query.get('creator') ?? user))
        .filter(({ labels }) =>
          (query.get('labels')?.split(',') ?? []).every((name) => labels.includes(name)),
        );
      return getPage(issues, query).map((issue) => createIssueShape(site, issue));
    },
  },
  'issues/create': {
    method: 'POST',
    path: '/repos/:owner/:repo/issues',
    isOpenToReaders: true,
    handleRequest: (site, { body }) =>
      createIssueShape(site, openIssue(site, newIssueSchema.parse(body), ACCOUNT)),
  },
  'issues/get': {
    method: 'GET',
    path: '/repos/:owner/:repo/issues/:number',
    handleRequest: (site, { params }) => createIssueShape(site, getIssue(site, params.number)),
  },
  'issues/update': {
    method: 'PATCH',
    path: '/repos/:owner/:repo/issues/:number',
    handleRequest(site, { params, body }) {
      const issue = getIssue(site, params.number);
      issue.closure = { reason: closureSchema.parse(body).state_reason, by: ACCOUNT };
      site.persistState();
      return createIssueShape(site, issue);
    },
  },
  'issues/list-comments': {
    method: 'GET',
    path: '/repos/:owner/:repo/issues/:number/comments',
    handleRequest: (site, { params, query }) =>
      getPage(listComments(site, getIssue(site, params.number).number, 'conversation'), query).map(
        createCommentShape,
      ),
  },
  'issues/create-comment': {
    method: 'POST',
    path: '/repos/:owner/:repo/issues/:number/comments',
    isOpenToReaders: true,
    handleRequest: (site, { params, body }) =>
      createCommentShape(addComment(site, Number(params.number), ACCOUNT, commentSchema.parse(body).body)),
  },
} satisfies Record<string, Route>;
