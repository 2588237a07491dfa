import './standing.css';
import { Check, Clock, Minus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  describeUnreadableChecks,
  type Review,
  type PullRequestReviewStatus,
} from '../../../shared/providers/github/approval-policy.ts';
import { Badge, KeyValues, Text } from '../../ui/index.ts';

const CHECKS = {
  passed: { tone: 'success', icon: Check },
  failed: { tone: 'danger', icon: X },
  pending: { tone: 'warning', icon: Clock },
  skipped: { tone: 'neutral', icon: Minus },
} as const;

function describeReview(
  review: Review,
  head: string,
): { label: string; badgeProps: (typeof CHECKS)[keyof typeof CHECKS] } {
  const approved = review.state === 'approved';
  const label = approved ? 'approved' : 'requested changes';
  if (review.can_write === false)
    return { label: `${label}, without write access`, badgeProps: CHECKS.skipped };
  if (!approved) return { label, badgeProps: CHECKS.failed };
  if (review.can_write === null)
    return { label: 'approved, with unknown access', badgeProps: CHECKS.skipped };
  return review.commit_sha === head
    ? { label, badgeProps: CHECKS.passed }
    : { label: 'approved another commit', badgeProps: CHECKS.skipped };
}

function renderBadgeList(badges: readonly ReactNode[]): ReactNode {
  return badges.length > 0 ? (
    <span className="row wrap github-standing">{badges}</span>
  ) : (
    <span className="muted">None</span>
  );
}

export function ReviewStatusView({ standing }: { readonly standing: PullRequestReviewStatus }): ReactNode {
  const { head_sha, reviews, checks } = standing;
  const unreadableMessage = describeUnreadableChecks(standing);
  const reviewBadges = reviews.map((review) => {
    const { label, badgeProps } = describeReview(review, head_sha);
    return (
      <Badge key={review.id} {...badgeProps}>
        <Text>{`${review.user} ${label}`}</Text>
      </Badge>
    );
  });
  const checkBadges = checks.map(({ name, state }, index) => (
    <Badge key={index} {...CHECKS[state]}>
      <Text>{`${name}: ${state}`}</Text>
    </Badge>
  ));
  return (
    <KeyValues
      rows={[
        ['Reviews', renderBadgeList(reviewBadges)],
        [
          'Checks',
          unreadableMessage === null ? (
            renderBadgeList(checkBadges)
          ) : (
            <>
              {checks.length > 0 && renderBadgeList(checkBadges)}
              <p className="muted">{unreadableMessage}</p>
            </>
          ),
        ],
      ]}
    />
  );
}
