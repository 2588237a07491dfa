/** Replies in the shapes of GitHub's OpenAPI description. Fields that the app never reads hold filler. */
import { ACCOUNT, REPOSITORY, type ServerContext } from './context.ts';

export const FILLER_URL = 'https://github.example/';
export const FILLER_TIME = '2027-01-01T00:00:00Z';

/** Gives each of the space-separated fields the same value. */
export function fillFields<T>(fields: string, value: T): Record<string, T> {
  return Object.fromEntries(fields.split(/\s+/).map((field) => [field, value]));
}

export function createUrlFields(names: string): Record<string, string> {
  return { url: FILLER_URL, ...fillFields(names.replace(/\S+/g, '$&_url'), FILLER_URL) };
}

export function createUserShape(login: string): object {
  return {
    ...createUrlFields(
      'avatar events followers following gists html organizations received_events repos starred subscriptions',
    ),
    login,
    id: 1,
    node_id: login,
    gravatar_id: null,
    site_admin: false,
    type: 'User',
  };
}

export function createRepositoryShape({ state, repository }: ServerContext): object {
  return {
    ...createUrlFields(`archive assignees blobs branches clone collaborators comments commits compare contents contributors
      deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment issue_events
      issues keys labels languages merges milestones notifications pulls releases ssh stargazers statuses
      subscribers subscription svn tags teams trees`),
    ...fillFields('description homepage language license mirror_url', null),
    ...fillFields(
      'disabled fork has_discussions has_downloads has_issues has_pages has_projects has_wiki',
      false,
    ),
    ...fillFields('forks forks_count network_count open_issues open_issues_count size', 0),
    ...fillFields('stargazers_count subscribers_count watchers watchers_count', 0),
    ...fillFields('created_at pushed_at updated_at', FILLER_TIME),
    id: state.repository_id,
    node_id: REPOSITORY,
    name: REPOSITORY.split('/')[1],
    full_name: REPOSITORY,
    owner: createUserShape(ACCOUNT),
    private: true,
    archived: state.archived,
    permissions: { admin: state.role === 'admin', push: state.role !== 'read', pull: true },
    allow_merge_commit: state.merge_methods.includes('merge'),
    allow_squash_merge: state.merge_methods.includes('squash'),
    allow_rebase_merge: state.merge_methods.includes('rebase'),
    default_branch: repository.defaultBranch,
  };
}

interface GitCommitShape {
  readonly sha: string;
  readonly parents: readonly object[];
}

export function createGitCommitShape({ repository }: ServerContext, sha: string): GitCommitShape {
  const [tree, parents = '', name, email, date, message] = repository
    .runGit(['show', '--no-patch', '--format=%T%x00%P%x00%an%x00%ae%x00%aI%x00%B', sha])
    .split('\0');
  const rest = {
    ...createUrlFields('html'),
    ...fillFields('author committer', { name, email, date }),
    node_id: sha,
    message,
    tree: { sha: tree, url: FILLER_URL },
    verification: {
      verified: false,
      reason: 'unsigned',
      ...fillFields('signature payload verified_at', null),
    },
  };
  return {
    ...rest,
    sha,
    parents: (parents.match(/\S+/g) ?? []).map((parent) => ({ ...createUrlFields('html'), sha: parent })),
  };
}

export function createCommitShape(site: ServerContext, sha: string): object {
  const commit = createGitCommitShape(site, sha);
  return {
    ...createUrlFields('html comments'),
    ...fillFields('author committer', null),
    sha,
    node_id: sha,
    commit: { ...commit, comment_count: 0 },
    parents: commit.parents,
  };
}

const STATUSES: Record<string, string> = {
  A: 'added',
  D: 'removed',
  M: 'modified',
  R: 'renamed',
  T: 'changed',
};
/** A record of `git diff --raw -z`: the new blob, the status, and one path or, for a rename, two. */
const RAW_RECORD = /:\d+ \d+ \w+ (\w+) (?:R\d+\0([^\0]+)|([ADMT]))\0([^\0]+)\0/g;

export interface FileChange {
  readonly sha: string;
  readonly status: string;
  readonly filename: string;
  readonly previous_filename?: string;
}

export function listChangedFiles({ repository }: ServerContext, from: string, to: string): FileChange[] {
  const raw = repository.runGit(['diff', '--raw', '-z', '--no-abbrev', '--find-renames', from, to]);
  return [...raw.matchAll(RAW_RECORD)].map(([, sha = '', previous, letter = 'R', filename = '']) => ({
    sha,
    status: STATUSES[letter] ?? 'changed',
    filename,
    previous_filename: previous,
  }));
}

export function createDiffEntryShape(file: FileChange, patch?: string): object {
  const additions = patch?.match(/^\+/gm)?.length ?? 0;
  const deletions = patch?.match(/^-/gm)?.length ?? 0;
  return {
    ...createUrlFields('blob contents raw'),
    ...file,
    patch,
    additions,
    deletions,
    changes: additions + deletions,
  };
}
