/** The bounds of the capabilities for issues and for existing pull requests. */
import type { GitHubAttributes } from './attributes.ts';
import {
  baseBound,
  headBound,
  headShaBound,
  NUMBER_FIELD,
  numberBound,
  type GitHubBounds,
} from './bounds.ts';
import { defineCapability, deriveHeadBound, type GitHubCapability } from './define-capability.ts';
import type {
  NumberPayload,
  PinnedPull,
  PullReviewPayload,
  PullUpdatePayload,
} from './discussion-payloads.ts';
import { issueClose, issueComment, issueCreate, issueList, issueRead } from './issue-capabilities.ts';
import {
  pullRequestComment,
  pullRequestList,
  pullRequestMarkReady,
  pullRequestReadLogs,
  pullRequestReview,
  pullRequestUpdate,
} from './pull-capabilities.ts';

const unbounded = { bounds: [], extractAttributes: () => ({}) };

const byIssueNumber = {
  bounds: [{ ...numberBound, form: { ...NUMBER_FIELD, label: 'Issue number' } }],
  extractAttributes: ({ number }: NumberPayload) => ({ number }),
};

const PULL_BOUNDS = [numberBound, headBound, baseBound];

function extractPullAttributes({ number, head, base }: PinnedPull): GitHubAttributes {
  return { number, head, base };
}

const byPull = { bounds: PULL_BOUNDS, extractAttributes: extractPullAttributes };

/** An approval can satisfy a branch's protection in the principal's name, so a contract must name the commit. */
function findReviewApprovalReason({ is_approval }: GitHubAttributes, bounds: GitHubBounds): string | null {
  return is_approval && bounds.expected_head_sha === undefined
    ? 'it approves a pull request, and the contract does not pin its head commit'
    : null;
}

export const discussionDescriptors: readonly GitHubCapability[] = [
  defineCapability(pullRequestList, { ...unbounded, clause: { verb: 'List pull requests' } }),
  defineCapability<NumberPayload>(pullRequestReadLogs, {
    ...byIssueNumber,
    bounds: [numberBound],
    clause: { verb: 'Read the failed checks of pull requests' },
  }),
  defineCapability<PullUpdatePayload>(pullRequestUpdate, {
    bounds: PULL_BOUNDS,
    clause: { verb: 'Update pull requests', deriveBounds: deriveHeadBound },
    extractAttributes: (payload) => ({ ...extractPullAttributes(payload), new_base: payload.after.base }),
  }),
  defineCapability<PinnedPull>(pullRequestComment, {
    ...byPull,
    clause: { verb: 'Comment on pull requests', deriveBounds: deriveHeadBound },
  }),
  defineCapability<PullReviewPayload>(pullRequestReview, {
    bounds: [...PULL_BOUNDS, headShaBound],
    clause: {
      verb: 'Review pull requests',
      deriveBounds: deriveHeadBound,
      standingException: 'An approving review still asks, unless its head commit is pinned here.',
    },
    extractAttributes: (payload) => ({
      ...extractPullAttributes(payload),
      expected_head_sha: payload.head_sha,
      is_approval: payload.event === 'approve',
    }),
    findApprovalReason: findReviewApprovalReason,
  }),
  defineCapability<PinnedPull>(pullRequestMarkReady, {
    ...byPull,
    clause: { verb: 'Mark as ready the pull requests', deriveBounds: deriveHeadBound },
  }),
  defineCapability(issueList, { ...unbounded, clause: { verb: 'List issues' } }),
  defineCapability<NumberPayload>(issueRead, { ...byIssueNumber, clause: { verb: 'Read issues' } }),
  defineCapability(issueCreate, { ...unbounded, clause: { verb: 'Open issues' } }),
  defineCapability<NumberPayload>(issueComment, { ...byIssueNumber, clause: { verb: 'Comment on issues' } }),
  defineCapability<NumberPayload>(issueClose, { ...byIssueNumber, clause: { verb: 'Close issues' } }),
];
