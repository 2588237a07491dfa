import type { Flag } from '../../actions/action.ts';
import { contentWrite, pullRequestMerge } from './capabilities.ts';
import { containsGlob, hasWildcard } from '../../policy/constraints/glob.ts';
import { createWarnings } from '../../policy/descriptor.ts';
import type { PolicyClause } from '../../policy/rule.ts';
import type { GitHubBounds } from './bounds.ts';
import { looksLikeDirectory } from './directory-paths.ts';
import { pullRequestReview } from './pull-capabilities.ts';

type GitHubClause = PolicyClause<GitHubBounds>;

export function listWarnings(clauses: readonly GitHubClause[]): Flag[] {
  const standing = clauses.filter(({ approval }) => approval === 'standing');
  const commits = standing
    .filter(({ capability }) => capability === contentWrite.id)
    .map(({ bounds }) => bounds);
  const exactPaths = findMisleadingPaths(clauses);
  return createWarnings([
    [
      commits.some(({ paths }) => matchesEverything(paths)),
      'any_path',
      'Commits to any file run without a click.',
    ],
    [
      commits.some(({ branches }) => matchesEverything(branches)),
      'any_branch',
      'Commits to any branch but the default run without a click.',
    ],
    [
      commits.some(({ content }) => content !== undefined),
      'pinned_content',
      'Pinned content is written without a click, even to the default branch or a workflow file.',
    ],
    [
      standing.some(({ capability }) => capability === pullRequestMerge.id),
      'standing_merge',
      'A pull request can be merged without a click.',
    ],
    [
      standing.some(
        ({ capability, bounds }) => capability === pullRequestReview.id && bounds.expected_head_sha,
      ),
      'standing_approval',
      'A pull request can be approved in your name without a click.',
    ],
    [
      exactPaths.length > 0,
      'exact_path',
      `${exactPaths.map((path) => JSON.stringify(path)).join(', ')} allows only one file of exactly that name, and no directory or list. Write a directory as docs/**, and each pattern by itself.`,
    ],
  ]);
}

/** Literal paths that look like a list, or like a directory whose contents no other pattern of the clause covers. */
function findMisleadingPaths(clauses: readonly GitHubClause[]): string[] {
  const misleading = clauses.flatMap(({ bounds: { paths = [], content } }) =>
    paths.filter((path) => {
      if (content || hasWildcard(path)) return false;
      return (looksLikeDirectory(path) && !paths.includes(`${path}/**`)) || path.includes(', ');
    }),
  );
  return [...new Set(misleading)];
}

function matchesEverything(globs: readonly string[] | undefined): boolean {
  return globs?.some((glob) => containsGlob(glob, '**')) ?? true;
}
