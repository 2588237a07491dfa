import { z } from 'zod';
import { checkRefUpdate } from './protection.ts';
import {
  listChangedFiles,
  createCommitShape,
  createDiffEntryShape,
  fillFields,
  FILLER_TIME,
  FILLER_URL,
  createGitCommitShape,
  createRepositoryShape,
  createUrlFields,
  createUserShape,
} from './shapes.ts';
import {
  ACCOUNT,
  ApiError,
  requireFound,
  getPage,
  readReplicatedHead,
  type Route,
  type ServerContext,
} from './context.ts';

const MAX_COMPARED_FILES = 300;
const sha = z.string().regex(/^[0-9a-f]{40}$/);

const newTree = z.object({
  base_tree: sha.optional(),
  tree: z.array(
    z.object({ path: z.string(), mode: z.string(), sha: sha.nullish(), content: z.string().optional() }),
  ),
});

function createRefShape(ref: string, target: string, type = 'commit'): object {
  return { ref, node_id: ref, url: FILLER_URL, object: { type, sha: target, url: FILLER_URL } };
}

function createTreeShape({ repository }: ServerContext, tree: string): object {
  const listing = requireFound(repository.tryRunGit(['ls-tree', '-z', '--long', tree]));
  const entries = [...listing.matchAll(/(\d+) (\w+) (\w+) +(\S+)\t([^\0]+)\0/g)].map(
    ([, mode, type, object, size, path]) => ({
      path,
      mode,
      type,
      sha: object,
      size: type === 'blob' ? Number(size) : undefined,
    }),
  );
  return { sha: tree, tree: entries, truncated: false };
}

function updateBranch(site: ServerContext, branch: string, newSha: string, previousSha: string | null): void {
  checkRefUpdate(site, branch, newSha, previousSha);
  site.repository.moveBranch(branch, newSha, previousSha);
  site.staleHeads.set(branch, { sha: previousSha, remainingReads: site.state.stale_read_count });
}

/** Keyed by GitHub's operation ids. */
export const gitRoutes = {
  'users/get-authenticated': {
    method: 'GET',
    path: '/user',
    handleRequest: () => ({
      ...createUserShape(ACCOUNT),
      ...fillFields('bio blog company email hireable location name', null),
      ...fillFields('followers following public_gists public_repos', 0),
      ...fillFields('created_at updated_at', FILLER_TIME),
    }),
  },
  'repos/get': { method: 'GET', path: '/repos/:owner/:repo', handleRequest: createRepositoryShape },
  'repos/get-commit': {
    method: 'GET',
    path: '/repos/:owner/:repo/commits/:ref',
    handleRequest(site, { params: { ref = '' } }) {
      const commit = site.repository.resolveCommit(ref);
      if (commit === null) throw new ApiError(422, `No commit found for SHA: ${ref}`);
      return createCommitShape(site, commit);
    },
  },
  'repos/compare-commits': {
    method: 'GET',
    path: '/repos/:owner/:repo/compare/:range',
    handleRequest(site, { params: { range = '' }, query }) {
      const { repository } = site;
      const [base = '', head = ''] = range
        .split('...')
        .map((ref) => requireFound(repository.resolveCommit(ref)));
      const mergeBase = requireFound(repository.tryRunGit(['merge-base', base, head]));
      const sides = repository.runGit(['rev-list', '--reverse', '--left-right', `${base}...${head}`]);
      const ahead = sides.match(/(?<=>)\w+/g) ?? [];
      const behind = sides.match(/</g)?.length ?? 0;
      const statuses = ahead.length > 0 ? ['ahead', 'diverged'] : ['identical', 'behind'];
      return {
        ...createUrlFields('html permalink diff patch'),
        base_commit: createCommitShape(site, base),
        merge_base_commit: createCommitShape(site, mergeBase),
        status: statuses[Math.sign(behind)],
        ahead_by: ahead.length,
        behind_by: behind,
        total_commits: ahead.length,
        commits: getPage(ahead, query).map((commit) => createCommitShape(site, commit)),
        files: listChangedFiles(site, mergeBase, head)
          .slice(0, MAX_COMPARED_FILES)
          .map((file) => createDiffEntryShape(file)),
      };
    },
  },
  'git/get-ref': {
    method: 'GET',
    path: '/repos/:owner/:repo/git/ref/*',
    handleRequest(site, { params }) {
      const { repository } = site;
      const ref = `refs/${params['*']}`;
      const target = ref.startsWith('refs/heads/')
        ? readReplicatedHead(site, ref.replace('refs/heads/', ''))
        : repository.tryRunGit(['show-ref', '--verify', '--hash', ref]);
      if (target === null) {
        const isEmpty = repository.tryRunGit(['show-ref']) === null;
        throw isEmpty ? new ApiError(409, 'Git Repository is empty.') : new ApiError(404, 'Not Found');
      }
      return createRefShape(
        ref,
        target,
        ref.startsWith('refs/tags/') ? repository.runGit(['cat-file', '-t', target]) : 'commit',
      );
    },
  },
  'git/create-ref': {
    method: 'POST',
    path: '/repos/:owner/:repo/git/refs',
    handleRequest(site, { body }) {
      const input = z.object({ ref: z.string().startsWith('refs/heads/'), sha }).parse(body);
      const branch = input.ref.replace('refs/heads/', '');
      if (site.repository.getHead(branch) !== null) throw new ApiError(422, 'Reference already exists');
      updateBranch(site, branch, input.sha, null);
      return createRefShape(input.ref, input.sha);
    },
  },
  'git/update-ref': {
    method: 'PATCH',
    path: '/repos/:owner/:repo/git/refs/*',
    handleRequest(site, { params, body }) {
      const { repository } = site;
      const input = z.object({ sha, force: z.boolean().optional() }).parse(body);
      const branch = (params['*'] ?? '').replace(/^heads\//, '');
      const head = repository.getHead(branch);
      if (head === null) throw new ApiError(422, 'Reference does not exist');
      if (!input.force && !repository.isAncestor(head, input.sha)) {
        throw new ApiError(422, 'Update is not a fast forward');
      }
      updateBranch(site, branch, input.sha, head);
      return createRefShape(`refs/heads/${branch}`, input.sha);
    },
  },
  'git/get-commit': {
    method: 'GET',
    path: '/repos/:owner/:repo/git/commits/:sha',
    handleRequest: (site, { params }) =>
      createGitCommitShape(site, requireFound(site.repository.resolveCommit(sha.parse(params.sha)))),
  },
  'git/create-commit': {
    method: 'POST',
    path: '/repos/:owner/:repo/git/commits',
    handleRequest(site, { body }) {
      const input = z
        .object({ message: z.string(), tree: sha, parents: z.array(sha).default([]) })
        .parse(body);
      return createGitCommitShape(
        site,
        site.repository.writeCommit(input.tree, input.parents, input.message),
      );
    },
  },
  'git/get-tree': {
    method: 'GET',
    path: '/repos/:owner/:repo/git/trees/:sha',
    handleRequest: (site, { params }) => createTreeShape(site, sha.parse(params.sha)),
  },
  'git/create-tree': {
    method: 'POST',
    path: '/repos/:owner/:repo/git/trees',
    handleRequest(site, { body }) {
      const input = newTree.parse(body);
      const entries = input.tree.map(({ content, ...entry }) => ({
        ...entry,
        sha: content === undefined ? (entry.sha ?? null) : site.repository.writeBlob(content),
      }));
      return createTreeShape(site, site.repository.writeTree(input.base_tree ?? null, entries));
    },
  },
  'git/get-blob': {
    method: 'GET',
    path: '/repos/:owner/:repo/git/blobs/:sha',
    handleRequest({ repository }, { params }) {
      const bytes = repository.runGitBytes(['cat-file', 'blob', sha.parse(params.sha)]);
      const content = bytes.toString('base64').replace(/.{1,60}/g, '$&\n');
      return {
        sha: params.sha,
        node_id: params.sha,
        url: FILLER_URL,
        size: bytes.length,
        content,
        encoding: 'base64',
      };
    },
  },
  'git/create-blob': {
    method: 'POST',
    path: '/repos/:owner/:repo/git/blobs',
    handleRequest({ repository }, { body }) {
      const input = z
        .object({ content: z.string(), encoding: z.enum(['utf-8', 'base64']).optional() })
        .parse(body);
      return { url: FILLER_URL, sha: repository.writeBlob(Buffer.from(input.content, input.encoding)) };
    },
  },
} satisfies Record<string, Route>;
