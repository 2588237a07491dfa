import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { Repository } from './git.ts';
import { checkMergeAllowed } from './protection.ts';
import { ApiError, getNextNumber, requireFound, type ServerContext } from './context.ts';
import type { StoredPull } from './state.ts';

export const newPullSchema = z.object({
  title: z.string(),
  head: z.string(),
  base: z.string(),
  body: z.string().optional(),
  draft: z.boolean().optional(),
});
export type NewPull = z.infer<typeof newPullSchema>;

export const mergeSchema = z.object({
  sha: z.string().optional(),
  merge_method: z.enum(['merge', 'squash', 'rebase']).optional(),
});

/** The pull request, brought up to date with its branches. */
export function getCurrentPull({ state, repository }: ServerContext, number: number): StoredPull {
  const pull = requireFound(state.pulls.find((each) => each.number === number));
  if (pull.closed_at === null) {
    pull.head_sha = repository.getHead(pull.head) ?? pull.head_sha;
    pull.base_sha = repository.getHead(pull.base) ?? pull.base_sha;
  }
  return pull;
}

export function openPull(
  { state, repository, persistState }: ServerContext,
  input: NewPull,
  user: string,
): StoredPull {
  const { title, head, base, body = null, draft = false } = input;
  const [head_sha, base_sha] = [repository.getHead(head), repository.getHead(base)];
  if (head_sha === null || base_sha === null) throw new ApiError(422, 'Validation Failed: no such branch');
  if (repository.isAncestor(head_sha, base_sha))
    throw new ApiError(422, `No commits between ${base} and ${head}`);
  if (state.pulls.some((pull) => pull.head === head && pull.base === base && pull.closed_at === null)) {
    throw new ApiError(422, `A pull request already exists for ${head}.`);
  }
  const pull = {
    number: getNextNumber(state),
    title,
    body,
    user,
    head,
    base,
    draft,
    head_sha,
    base_sha,
    created_at: new Date().toISOString(),
    closed_at: null,
    merge: null,
    reviews: [],
  };
  state.pulls.push(pull);
  persistState();
  return pull;
}

/** Null when the branches conflict. */
export function writeMergedTree(repository: Repository, pull: StoredPull): string | null {
  return repository.tryRunGit(['merge-tree', '--write-tree', pull.base_sha, pull.head_sha]);
}

export function mergePull(
  site: ServerContext,
  number: number,
  input: z.infer<typeof mergeSchema>,
  by: string,
): string {
  const { repository } = site;
  const pull = getCurrentPull(site, number);
  if (pull.closed_at !== null || pull.draft) throw new ApiError(405, 'Pull Request is not mergeable');
  if (input.sha !== undefined && input.sha !== pull.head_sha) {
    throw new ApiError(409, 'Head branch was modified. Review and try the merge again.');
  }
  checkMergeAllowed(site, pull, input.merge_method ?? 'merge');
  const sha = writeMergeCommit(repository, pull, input.merge_method);
  if (sha === null) throw new ApiError(405, 'Pull Request is not mergeable');
  repository.moveBranch(pull.base, sha, pull.base_sha);
  pull.merge = { sha, by };
  pull.closed_at = new Date().toISOString();
  site.persistState();
  return sha;
}

function writeMergeCommit(repository: Repository, pull: StoredPull, method = 'merge'): string | null {
  if (method === 'rebase') return rebaseHead(repository, pull);
  const tree = writeMergedTree(repository, pull);
  if (tree === null) return null;
  return method === 'squash'
    ? repository.writeCommit(tree, [pull.base_sha], `${pull.title} (#${pull.number})`)
    : repository.writeCommit(tree, [pull.base_sha, pull.head_sha], `Merge pull request #${pull.number}`);
}

function rebaseHead(repository: Repository, pull: StoredPull): string | null {
  const worktreeDirectory = mkdtempSync(join(tmpdir(), 'countersign-rebase-'));
  try {
    repository.runGit(['worktree', 'add', '--detach', worktreeDirectory, pull.head_sha]);
    if (repository.tryRunGit(['-C', worktreeDirectory, 'rebase', '--force-rebase', pull.base_sha]) === null)
      return null;
    return repository.runGit(['-C', worktreeDirectory, 'rev-parse', 'HEAD']);
  } finally {
    rmSync(worktreeDirectory, { recursive: true, force: true });
    repository.runGit(['worktree', 'prune']);
  }
}
