import { z } from 'zod';

/**
 * What a merge needs beyond the two conditions that always hold: no outstanding change request, and no failing
 * or pending check. Every field can only tighten.
 */
export const approvalPolicySchema = z.strictObject({
  required_reviews: z
    .int()
    .min(0)
    .max(10)
    .optional()
    .describe('Approvals of the expected head commit by people with write access'),
  required_checks: z
    .array(z.string().min(1).max(200))
    .max(50)
    .optional()
    .describe('Names of checks that must have run and passed on the expected head commit'),
});
export type ApprovalPolicyInput = z.infer<typeof approvalPolicySchema>;

export type ApprovalPolicy = {
  readonly required_reviews: number;
  readonly required_checks: readonly string[];
};

/** The least strict policy that is at least as strict as each of `policies`. */
export function combineApprovalPolicies(
  ...policies: readonly (Partial<ApprovalPolicy> | undefined)[]
): ApprovalPolicy {
  return {
    required_reviews: Math.max(0, ...policies.map((policy) => policy?.required_reviews ?? 0)),
    required_checks: [...new Set(policies.flatMap((policy) => policy?.required_checks ?? []))].toSorted(),
  };
}

export type Review = {
  readonly id: number;
  readonly user: string;
  readonly state: 'approved' | 'changes_requested';
  readonly commit_sha: string | null;
  /** Null if GitHub did not report the reviewer's permission. */
  readonly can_write: boolean | null;
};

export type Check = { readonly name: string; readonly state: 'passed' | 'failed' | 'pending' | 'skipped' };

export type CheckSource = 'check_runs' | 'workflow_runs' | 'statuses';

/** Each reviewer's current review, and the checks on one commit. */
export type PullRequestReviewStatus = {
  readonly head_sha: string;
  readonly reviews: readonly Review[];
  readonly checks: readonly Check[];
  /** GitHub's own summary, such as `clean`, `blocked` or `unknown`. Older payloads lack it. */
  readonly mergeable_state?: string;
  /** Sources that the token cannot read. If present, `checks` may be incomplete. */
  readonly unreadable_checks?: readonly CheckSource[];
};

export function describeUnreadableChecks({ unreadable_checks = [] }: PullRequestReviewStatus): string | null {
  if (unreadable_checks.length === 0) return null;
  const sources = unreadable_checks.map((source) => source.replace('_', ' ')).join(' or ');
  return `The token cannot read ${sources}, so there may be checks that are not listed.`;
}

/** An administrator's token would merge in each of these states, so GitHub cannot be relied on to decline. */
function findMergeStateObstacle(reviewStatus: PullRequestReviewStatus): string[] {
  const { mergeable_state = 'unknown' } = reviewStatus;
  if (mergeable_state === 'blocked')
    return [
      'Branch protection blocks it: a review, check or other rule of the base branch is not satisfied.',
    ];
  if (mergeable_state === 'behind') return ['Branch protection requires it to be up to date with its base.'];
  const unreadableMessage = describeUnreadableChecks(reviewStatus);
  return unreadableMessage === null || ['clean', 'has_hooks'].includes(mergeable_state)
    ? []
    : [`${unreadableMessage} GitHub reports the state "${mergeable_state}", not "clean".`];
}

/** One sentence for each unmet condition that blocks the merge. */
export function listUnmetConditions(policy: ApprovalPolicy, reviewStatus: PullRequestReviewStatus): string[] {
  const { head_sha, reviews, checks, unreadable_checks } = reviewStatus;
  const approvals = reviews.filter(
    (review) => review.state === 'approved' && review.can_write === true && review.commit_sha === head_sha,
  ).length;
  const isReported = (name: string): boolean =>
    checks.some((check) => check.name === name && check.state !== 'skipped');
  return [
    ...(approvals < policy.required_reviews
      ? [`This commit has ${approvals} of ${policy.required_reviews} required approvals.`]
      : []),
    ...reviews
      .filter((review) => review.state === 'changes_requested' && review.can_write !== false)
      .map((review) => `${review.user} has requested changes.`),
    ...checks.filter(({ state }) => state === 'failed').map(({ name }) => `The check "${name}" failed.`),
    ...checks
      .filter(({ state }) => state === 'pending')
      .map(({ name }) => `The check "${name}" has not finished.`),
    ...policy.required_checks
      .filter((name) => !isReported(name))
      .map(
        (name) =>
          `The required check "${name}" ${unreadable_checks ? 'has not run, or cannot be read' : 'has not run'}.`,
      ),
    ...findMergeStateObstacle(reviewStatus),
  ];
}
