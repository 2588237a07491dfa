import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import {
  combineApprovalPolicies,
  listUnmetConditions,
  type ApprovalPolicy,
} from '../../../shared/providers/github/approval-policy.ts';
import { abbreviateSha } from '../../../shared/providers/github/names.ts';
import type { PullRequestMergePayload } from '../../../shared/providers/github/payloads.ts';
import type { MergeReadiness } from '../../../shared/providers/github/channels.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Ports, RecordSet } from '../ports.ts';
import { readProtection, type Protection } from './protection.ts';
import { RETRY_DELAYS_MS, type Remote } from './remote.ts';
import type { Pull } from './replies.ts';
import { getReviewStatus } from './review-status.ts';

const storedPolicySchema = z.object({ required_reviews: z.number(), required_checks: z.array(z.string()) });

const POLICY_RECORD_ID = 'merge';

type ReviewedPullRequest = Pick<PullRequestMergePayload, 'expected_head_sha' | 'base'>;

/** A refusal if `pull` is closed or stacked, or differs from `expected_head_sha` or `base`; otherwise null. */
export function findPullRequestMismatch(
  pull: Pull,
  { expected_head_sha, base }: ReviewedPullRequest,
): Refusal | null {
  const name = `Pull request #${pull.number}`;
  if (pull.state !== 'open')
    return new GitHubRefusal(
      'pull_request_closed',
      `${name} is already ${pull.merged ? 'merged' : 'closed'}.`,
    );
  if (pull.head.sha !== expected_head_sha) {
    const message = `${name} has moved: it is at ${pull.head.sha}, not at ${abbreviateSha(expected_head_sha)}. Read it again, and propose a merge of its new head.`;
    return new GitHubRefusal('head_moved', message);
  }
  if (pull.base.ref !== base)
    return new GitHubRefusal(
      'base_changed',
      `${name} now targets ${pull.base.ref}, not ${base}. Propose the merge again.`,
    );
  if (pull.stack)
    return new GitHubRefusal(
      'stacked_pull_request',
      `${name} is part of a stack, and stacked pull requests are not supported. Merge it on GitHub.`,
    );
  return null;
}

/** The conditions that a merge must meet, the principal's own among them. */
export class MergeRules {
  readonly #records: RecordSet<ApprovalPolicy>;

  constructor(ports: Ports) {
    this.#records = ports.openRecords('github-approval-policy', storedPolicySchema);
  }

  requireReviews(required_reviews: number): void {
    this.#records.put(POLICY_RECORD_ID, combineApprovalPolicies({ required_reviews }));
  }

  /** The stricter of the principal's current policy and `requestedPolicy`. */
  getPolicy(requestedPolicy?: Partial<ApprovalPolicy>): ApprovalPolicy {
    return combineApprovalPolicies(this.#records.get(POLICY_RECORD_ID), requestedPolicy);
  }

  /** `knownProtection` is that of the base branch, if the caller has just read it. */
  async evaluateReadiness(
    remote: Remote,
    pull: Pull,
    requestedPolicy: ApprovalPolicy,
    knownProtection?: Protection,
  ): Promise<MergeReadiness> {
    const [reviewStatus, protection] = await Promise.all([
      getReviewStatus(remote, pull),
      knownProtection ?? readProtection(remote, pull.base.ref),
    ]);
    const obstacles = [
      ...(pull.draft ? ['It is still a draft.'] : []),
      ...(pull.mergeable === false ? [`It conflicts with ${pull.base.ref}.`] : []),
      ...(protection.isProtected && pull.mergeable_state === 'unknown'
        ? [`GitHub has not yet computed whether the protection of ${pull.base.ref} allows it.`]
        : []),
      ...listUnmetConditions(this.getPolicy(requestedPolicy), reviewStatus),
    ];
    return { standing: reviewStatus, obstacles };
  }
}

/** GitHub computes mergeability in the background, starting at the first read after a push. */
export async function waitForMergeability(remote: Remote, pullNumber: number): Promise<Pull> {
  for (const delayMs of RETRY_DELAYS_MS) {
    const pull = await remote.getPull(pullNumber);
    if (pull.state !== 'open' || pull.mergeable !== null) return pull;
    await sleep(delayMs);
  }
  return remote.getPull(pullNumber);
}
