/** Branch protection and rulesets. GitHub lets an administrator's token bypass both without notice, so they are read first. */
import type { Flag } from '../../../shared/actions/action.ts';
import type { MergeMethod } from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { GitHubError, ignoreStatuses } from './errors.ts';
import { createFlagIf } from './flags.ts';
import type { Remote } from './remote.ts';
import * as replies from './replies.ts';

/** In order of preference. */
const MERGE_METHODS: readonly MergeMethod[] = ['merge', 'squash', 'rebase'];
/** Rule types that no fast-forward update of an existing branch can violate. */
const NON_UPDATE_RULES = new Set(['creation', 'deletion', 'non_fast_forward']);

export interface Protection {
  /** Null if the branch does not exist. */
  readonly headSha: string | null;
  /** Updates are restricted, or GitHub would not say whether they are. */
  readonly isProtected: boolean;
  readonly isReadable: boolean;
  /** Ruleset rule types. Classic protection is translated to them. */
  readonly ruleTypes: ReadonlySet<string>;
  /** The methods that every `pull_request` rule allows. */
  readonly mergeMethods: readonly MergeMethod[];
}

/** Null if the rules are unreadable. A server or plan that has no rulesets has no rules. */
async function listRules({ api, address }: Remote, branch: string): Promise<replies.Rule[] | null> {
  try {
    const { items, isComplete } = await api.listAllPages(replies.rule.array(), (rest, page) =>
      rest.repos.getBranchRules({ ...address, ...page, branch }),
    );
    return isComplete ? items : null;
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    if (error.declinedStatus === 404) return [];
    if (error.declinedStatus === 403) return /upgrade to github/i.test(error.message) ? [] : null;
    throw error;
  }
}

/** The details need the Administration permission. Without it, the branch is only known to be protected. */
async function listClassicRuleTypes({ api, address }: Remote, branch: string): Promise<string[]> {
  const settings = await api
    .sendRequest(replies.classicProtection, (rest) => rest.repos.getBranchProtection({ ...address, branch }))
    .catch(ignoreStatuses(403, 404));
  return Object.entries({
    pull_request: settings?.required_pull_request_reviews,
    required_status_checks: settings?.required_status_checks,
    required_signatures: settings?.required_signatures?.enabled,
    required_linear_history: settings?.required_linear_history?.enabled,
    update: settings?.lock_branch?.enabled,
  }).flatMap(([type, isEnabled]) => (isEnabled ? type : []));
}

export async function readProtection(remote: Remote, branch: string): Promise<Protection> {
  const [details, rules] = await Promise.all([remote.getBranch(branch), listRules(remote, branch)]);
  // `protected` is also true under any ruleset; `protection.enabled` is true only under classic protection.
  const isClassic = Boolean(details?.protected && (details.protection?.enabled !== false || !rules?.length));
  const ruleTypes = new Set([
    ...(rules ?? []).map(({ type }) => type),
    ...(isClassic ? await listClassicRuleTypes(remote, branch) : []),
  ]);
  return {
    headSha: details?.commit.sha ?? null,
    isProtected: isClassic || rules === null || !ruleTypes.isSubsetOf(NON_UPDATE_RULES),
    isReadable: isClassic || rules !== null,
    ruleTypes,
    mergeMethods: MERGE_METHODS.filter((method) =>
      (rules ?? []).every(({ parameters }) => parameters?.allowed_merge_methods?.includes(method) ?? true),
    ),
  };
}

/** Refuses a direct commit that could land only by bypassing a rule which its reviewer cannot satisfy. */
export function checkCommitSupported({ ruleTypes }: Protection, branch: string): void {
  if (ruleTypes.has('required_signatures')) {
    throw new GitHubRefusal(
      'signed_commits_required',
      `${branch} requires signed commits, and a commit made through the Git data API is unsigned. Write to another branch and open a pull request, or push a signed commit with git.`,
    );
  }
  checkNoMergeQueue(ruleTypes, branch);
}

function checkNoMergeQueue(ruleTypes: Protection['ruleTypes'], branch: string): void {
  if (!ruleTypes.has('merge_queue')) return;
  throw new GitHubRefusal(
    'merge_queue_required',
    `${branch} accepts changes only through its merge queue, and merge queues are not supported. Add the pull request to the queue on GitHub.`,
  );
}

export function createProtectionFlags(protection: Protection, branch: string): Flag[] {
  const ruleList = protection.ruleTypes.size > 0 ? ` (${[...protection.ruleTypes].join(', ')})` : '';
  const subject = protection.isReadable
    ? `${branch} is a protected branch${ruleList}.`
    : `The token cannot read the rules of ${branch}, so it may be a protected branch.`;
  return createFlagIf(
    protection.isProtected,
    'protected_branch',
    'danger',
    `${subject} With an administrator's token this bypasses the protection; with another, GitHub may decline it.`,
  );
}

/** `requestedMethod`, or the first allowed method if it is undefined. Refuses a merge that the base cannot accept. */
export function selectMergeMethod(
  { settings }: Remote,
  { ruleTypes, mergeMethods }: Protection,
  base: string,
  requestedMethod: MergeMethod | undefined,
): MergeMethod {
  checkNoMergeQueue(ruleTypes, base);
  const isAllowed = {
    merge: settings.allow_merge_commit && !ruleTypes.has('required_linear_history'),
    squash: settings.allow_squash_merge,
    // GitHub cannot sign the commits that it rebases.
    rebase: settings.allow_rebase_merge && !ruleTypes.has('required_signatures'),
  };
  const allowedMethods = mergeMethods.filter((method) => isAllowed[method]);
  const method = requestedMethod ?? allowedMethods[0];
  if (method && allowedMethods.includes(method)) return method;
  throw new GitHubRefusal(
    'merge_method_not_allowed',
    allowedMethods.length > 0
      ? `${base} does not allow method "${method}". Allowed: ${allowedMethods.join(', ')}. Name one of those, or omit method.`
      : `The repository's settings and the rules of ${base} have no merge method in common.`,
  );
}
