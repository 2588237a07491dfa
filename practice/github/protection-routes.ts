import { getProtection } from './protection.ts';
import { createCommitShape, FILLER_URL } from './shapes.ts';
import { ApiError, requireFound, getPage, readReplicatedHead, type Route } from './context.ts';
import type { BranchProtection } from './state.ts';

function listRules(protection: BranchProtection): object[] {
  const { required_reviews, merge_methods, required_checks, strict = false } = protection;
  const parametersByType = {
    non_fast_forward: true,
    creation: protection.restrict_creation,
    required_signatures: protection.required_signatures,
    required_linear_history: protection.linear_history,
    merge_queue: protection.merge_queue,
    pull_request: (required_reviews !== undefined || merge_methods !== undefined) && {
      required_approving_review_count: required_reviews ?? 0,
      allowed_merge_methods: merge_methods,
    },
    required_status_checks: required_checks && {
      required_status_checks: required_checks.map((context) => ({ context })),
      strict_required_status_checks_policy: strict,
    },
  };
  return Object.entries(parametersByType).flatMap(([type, parameters]) =>
    parameters ? { type, ruleset_id: 1, parameters: parameters === true ? undefined : parameters } : [],
  );
}

/** Keyed by GitHub's operation ids. */
export const protectionRoutes = {
  'repos/get-branch': {
    method: 'GET',
    path: '/repos/:owner/:repo/branches/:branch',
    handleRequest(site, { params: { branch = '' } }) {
      const protection = getProtection(site, branch);
      return {
        name: branch,
        commit: createCommitShape(site, requireFound(readReplicatedHead(site, branch))),
        _links: { html: FILLER_URL, self: FILLER_URL },
        protected: protection !== undefined,
        protection: { enabled: protection !== undefined && !protection.ruleset },
        protection_url: FILLER_URL,
      };
    },
  },
  'repos/get-branch-protection': {
    method: 'GET',
    path: '/repos/:owner/:repo/branches/:branch/protection',
    handleRequest(site, { params: { branch = '' } }) {
      const protection = getProtection(site, branch);
      if (site.state.role !== 'admin' || !protection || protection.ruleset)
        throw new ApiError(404, 'Branch not protected');
      const { required_reviews, required_checks, strict = false } = protection;
      return {
        enforce_admins: { enabled: protection.enforce_admins ?? false },
        required_signatures: { enabled: protection.required_signatures ?? false },
        required_linear_history: { enabled: protection.linear_history ?? false },
        required_pull_request_reviews:
          required_reviews === undefined ? undefined : { required_approving_review_count: required_reviews },
        required_status_checks: required_checks && { strict, contexts: required_checks },
      };
    },
  },
  'repos/get-branch-rules': {
    method: 'GET',
    path: '/repos/:owner/:repo/rules/branches/:branch',
    handleRequest(site, { params: { branch = '' }, query }) {
      const protection = getProtection(site, branch);
      return getPage(protection?.ruleset ? listRules(protection) : [], query);
    },
  },
} satisfies Record<string, Route>;
