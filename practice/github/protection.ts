/** How GitHub enforces branch protection and rulesets, including an administrator's silent bypass. */
import { listChangedFiles } from './shapes.ts';
import { ApiError, type ServerContext } from './context.ts';
import type { BranchProtection, MergeMethod, StoredCheck, StoredPull } from './state.ts';

export function getProtection({ state }: ServerContext, branch: string): BranchProtection | undefined {
  return Object.hasOwn(state.protections, branch) ? state.protections[branch] : undefined;
}

/** Undefined if the branch is unprotected, or the token's account bypasses its protection. */
function getEnforcedProtection(site: ServerContext, branch: string): BranchProtection | undefined {
  const protection = getProtection(site, branch);
  return site.state.role === 'admin' && !protection?.enforce_admins ? undefined : protection;
}

/** The latest check for each workflow and name. */
function listLatestChecks({ state }: ServerContext, sha: string): StoredCheck[] {
  const checks = state.checks
    .filter((check) => check.sha === sha)
    .toSorted((a, b) => (a.suite_id ?? 1) - (b.suite_id ?? 1));
  return [...new Map(checks.map((check) => [`${check.workflow_id} ${check.name}`, check])).values()];
}

function isPassing({ state }: StoredCheck): boolean {
  return state === 'success' || state === 'skipped';
}

export function getMergeableState(
  site: ServerContext,
  pull: StoredPull,
  isMergeable: boolean | null,
): string {
  if (isMergeable === null) return 'unknown';
  if (!isMergeable) return 'dirty';
  if (pull.draft) return 'draft';
  const { required_reviews = 0, required_checks = [], strict } = getProtection(site, pull.base) ?? {};
  const checks = listLatestChecks(site, pull.head_sha);
  const verdicts = new Map(
    pull.reviews
      .filter(
        ({ user, state }) =>
          state !== 'COMMENTED' && user !== pull.user && !site.state.readers.includes(user),
      )
      .map(({ user, state }) => [user, state]),
  );
  const approvalCount = [...verdicts.values()].filter((state) => state === 'APPROVED').length;
  const hasPassed = (name: string): boolean =>
    checks.some((check) => check.name === name && isPassing(check));
  if (approvalCount < required_reviews || !required_checks.every(hasPassed)) return 'blocked';
  if (strict && !site.repository.isAncestor(pull.base_sha, pull.head_sha)) return 'behind';
  return checks.every(isPassing) ? 'clean' : 'unstable';
}

export function checkMergeAllowed(site: ServerContext, pull: StoredPull, method: MergeMethod): void {
  const protection = getEnforcedProtection(site, pull.base);
  const isMethodAllowed =
    site.state.merge_methods.includes(method) &&
    (protection?.merge_methods?.includes(method) ?? true) &&
    !(method === 'merge' && protection?.linear_history) &&
    !(method === 'rebase' && protection?.required_signatures);
  if (!isMethodAllowed) throw new ApiError(405, `The method ${method} is not allowed on this repository.`);
  if (pull.stacked) throw new ApiError(405, 'A stacked pull request cannot be merged with this endpoint.');
  if (protection?.merge_queue) throw new ApiError(405, 'Changes must be made through the merge queue.');
  if (protection && ['blocked', 'behind'].includes(getMergeableState(site, pull, true)))
    throw new ApiError(405, 'Repository rule violations found');
}

/** `previousSha` is null for a creation. */
export function checkRefUpdate(
  site: ServerContext,
  branch: string,
  newSha: string,
  previousSha: string | null,
): void {
  const protection = getEnforcedProtection(site, branch);
  if (previousSha === null) {
    if (protection?.restrict_creation) throw new ApiError(422, 'Reference update failed');
    return;
  }
  if (protection?.required_signatures) throw new ApiError(422, 'Commits must have verified signatures.');
  if (
    protection?.required_reviews !== undefined ||
    protection?.required_checks?.length ||
    protection?.merge_queue
  )
    throw new ApiError(422, 'Changes must be made through a pull request.');
  if (site.state.workflow_scope) return;
  if (
    listChangedFiles(site, previousSha, newSha).some(({ filename }) =>
      filename.startsWith('.github/workflows/'),
    )
  )
    throw new ApiError(422, 'A token without the workflow scope cannot change a workflow.');
}
