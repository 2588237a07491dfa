/** The constraint types for read refs and merge conditions. */
import { combineApprovalPolicies, type ApprovalPolicy, type ApprovalPolicyInput } from './approval-policy.ts';
import { parseRefGlob, refGlobType } from '../../git/bounds.ts';
import type { ConstraintType } from '../../policy/constraint.ts';
import { containsGlob, createGlobType } from '../../policy/constraints/glob.ts';
import type { PatternListType } from '../../policy/constraints/pattern-list.ts';

/** In a `ref` bound, the repository's default branch. Git allows no branch with this name. */
export const DEFAULT_BRANCH = 'HEAD';

/** The default branch may have any name, so the only glob that is certain to match it is `**`. */
function containsReadRef(outer: string, inner: string): boolean {
  return inner === DEFAULT_BRANCH ? outer === DEFAULT_BRANCH || outer === '**' : containsGlob(outer, inner);
}

/** Ref globs that may include `DEFAULT_BRANCH`. */
export const readRefType: PatternListType<{ readonly ref: string; readonly default_branch?: string }> = {
  ...createGlobType(parseRefGlob, containsReadRef),
  matchesValue(globs, { ref, default_branch }) {
    if (globs.includes(DEFAULT_BRANCH)) {
      if (default_branch === undefined) return undefined;
      if (ref === default_branch) return true;
    }
    return refGlobType.matchesValue(globs, ref);
  },
  createExactConstraint: (values) => refGlobType.createExactConstraint(values.map(({ ref }) => ref)),
  describeMismatch: (globs, { ref }) => refGlobType.describeMismatch(globs, ref),
};

function isMinimumMet(minimum: ApprovalPolicy, policy: ApprovalPolicy): boolean {
  return (
    policy.required_reviews >= minimum.required_reviews &&
    minimum.required_checks.every((name) => policy.required_checks.includes(name))
  );
}

/** Matches a policy that is at least as strict. */
export const approvalPolicyType: ConstraintType<ApprovalPolicyInput, ApprovalPolicy, ApprovalPolicy> = {
  parseConstraint: (written) => combineApprovalPolicies(written),
  matchesValue: isMinimumMet,
  containsConstraint: isMinimumMet,
  createExactConstraint: ([policy, ...others]) =>
    policy && others.length === 0 ? { ...policy, required_checks: [...policy.required_checks] } : undefined,
  describeConstraint: (policy) => policy.required_checks,
  describeMismatch: () => 'the merge demands less than it does',
};
