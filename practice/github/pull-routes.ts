import { addComment } from './issues.ts';
import { getMergeableState } from './protection.ts';
import { getCurrentPull, writeMergedTree, mergePull, mergeSchema, newPullSchema, openPull } from './pulls.ts';
import {
  listChangedFiles,
  createDiffEntryShape,
  fillFields,
  FILLER_URL,
  createRepositoryShape,
  createUrlFields,
  createUserShape,
  type FileChange,
} from './shapes.ts';
import { ACCOUNT, getPage, type Route, type ServerContext } from './context.ts';
import type { StoredPull } from './state.ts';

const MAX_LISTED_FILES = 3000;

function createPullSummaryShape(site: ServerContext, pull: StoredPull): object {
  const side = { repo: createRepositoryShape(site), user: createUserShape(ACCOUNT) };
  return {
    ...createUrlFields('comments commits diff html issue patch review_comment review_comments statuses'),
    ...fillFields('assignee auto_merge milestone', null),
    _links: fillFields('comments commits html issue review_comment review_comments self statuses', {
      href: FILLER_URL,
    }),
    ...fillFields('id number', pull.number),
    ...fillFields('created_at updated_at', pull.created_at),
    node_id: `pull-${pull.number}`,
    title: pull.title,
    body: pull.body,
    draft: pull.draft,
    state: pull.closed_at === null ? 'open' : 'closed',
    user: createUserShape(pull.user),
    head: { ...side, label: `${ACCOUNT}:${pull.head}`, ref: pull.head, sha: pull.head_sha },
    base: { ...side, label: `${ACCOUNT}:${pull.base}`, ref: pull.base, sha: pull.base_sha },
    closed_at: pull.closed_at,
    merged_at: pull.merge && pull.closed_at,
    merge_commit_sha: pull.merge?.sha ?? null,
    labels: [],
    locked: false,
    author_association: 'COLLABORATOR',
  };
}

export function listPullFiles(site: ServerContext, pull: StoredPull): { from: string; files: FileChange[] } {
  const from = site.repository.runGit(['merge-base', pull.base_sha, pull.head_sha]);
  return { from, files: listChangedFiles(site, from, pull.head_sha) };
}

export function createPullShape(site: ServerContext, pull: StoredPull): object {
  const mergeable = pull.closed_at === null ? writeMergedTree(site.repository, pull) !== null : null;
  return {
    ...createPullSummaryShape(site, pull),
    ...fillFields('additions comments commits deletions review_comments', 0),
    changed_files: listPullFiles(site, pull).files.length,
    mergeable,
    mergeable_state: getMergeableState(site, pull, mergeable),
    stack: pull.stacked ? { base: { ref: pull.base, sha: pull.base_sha } } : null,
    merged: pull.merge !== null,
    merged_by: pull.merge && createUserShape(pull.merge.by),
    maintainer_can_modify: false,
  };
}

/** Keyed by GitHub's operation ids. */
export const pullRoutes = {
  'pulls/list': {
    method: 'GET',
    path: '/repos/:owner/:repo/pulls',
    handleRequest(site, { query }) {
      const matchesQuery = (name: string, value: string): boolean => (query.get(name) ?? value) === value;
      const state = query.get('state') ?? 'open';
      const pulls = site.state.pulls
        .filter((pull) => matchesQuery('head', `${ACCOUNT}:${pull.head}`) && matchesQuery('base', pull.base))
        .filter((pull) => state === 'all' || (state === 'open') === (pull.closed_at === null))
        .toReversed();
      return getPage(pulls, query).map(({ number }) =>
        createPullSummaryShape(site, getCurrentPull(site, number)),
      );
    },
  },
  'pulls/create': {
    method: 'POST',
    path: '/repos/:owner/:repo/pulls',
    isOpenToReaders: true,
    handleRequest(site, { body }) {
      const pull = openPull(site, newPullSchema.parse(body), ACCOUNT);
      const { reviewer } = site.state;
      const path = reviewer && listPullFiles(site, pull).files[0]?.filename;
      if (path)
        addComment(site, pull.number, reviewer, 'Is this change covered by a test?', { path, line: 1 });
      return createPullShape(site, pull);
    },
  },
  'pulls/get': {
    method: 'GET',
    path: '/repos/:owner/:repo/pulls/:number',
    handleRequest: (site, { params }) => createPullShape(site, getCurrentPull(site, Number(params.number))),
  },
  'pulls/list-files': {
    method: 'GET',
    path: '/repos/:owner/:repo/pulls/:number/files',
    handleRequest(site, { params, query }) {
      const pull = getCurrentPull(site, Number(params.number));
      const { from, files } = listPullFiles(site, pull);
      return getPage(files.slice(0, MAX_LISTED_FILES), query).map((file) => {
        const paths = [file.filename, file.previous_filename ?? file.filename];
        const diff = site.repository.runGit(['diff', '--find-renames', from, pull.head_sha, '--', ...paths]);
        return createDiffEntryShape(file, /^@@.*/ms.exec(diff)?.[0]);
      });
    },
  },
  'pulls/merge': {
    method: 'PUT',
    path: '/repos/:owner/:repo/pulls/:number/merge',
    handleRequest(site, { params, body }) {
      const sha = mergePull(site, Number(params.number), mergeSchema.parse(body ?? {}), ACCOUNT);
      return { sha, merged: true, message: 'Pull Request successfully merged' };
    },
  },
  'pulls/list-reviews': {
    method: 'GET',
    path: '/repos/:owner/:repo/pulls/:number/reviews',
    handleRequest(site, { params, query }) {
      const reviews = getCurrentPull(site, Number(params.number)).reviews.map((review, index) => ({
        ...createUrlFields('html pull_request'),
        ...review,
        id: index + 1,
        node_id: `review-${index + 1}`,
        user: createUserShape(review.user),
        body: review.body ?? '',
        _links: fillFields('html pull_request', { href: FILLER_URL }),
        author_association: 'COLLABORATOR',
      }));
      return getPage(reviews, query);
    },
  },
  'repos/get-collaborator-permission-level': {
    method: 'GET',
    path: '/repos/:owner/:repo/collaborators/:user/permission',
    handleRequest: ({ state }, { params: { user = '' } }) => ({
      ...fillFields('permission role_name', state.readers.includes(user) ? 'read' : 'write'),
      user: null,
    }),
  },
} satisfies Record<string, Route>;
