import pMap from 'p-map';
import type { z } from 'zod';
import type { Review, PullRequestReviewStatus } from '../../../shared/providers/github/approval-policy.ts';
import { requireCompleteList } from './api.ts';
import { readChecks } from './checks.ts';
import { ignoreStatuses } from './errors.ts';
import { CONCURRENCY } from './files.ts';
import type { Remote } from './remote.ts';
import * as replies from './replies.ts';

const REVIEW_STATES: Readonly<Record<string, Review['state']>> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes_requested',
};

/** Oldest first. */
export async function listReviews(
  { api, address }: Remote,
  pull_number: number,
): Promise<z.infer<typeof replies.reviews>> {
  return requireCompleteList(
    'reviews',
    await api.listAllPages(replies.reviews, (rest, page) =>
      rest.pulls.listReviews({ ...address, ...page, pull_number }),
    ),
  );
}

async function canWrite({ api, address }: Remote, username: string): Promise<boolean | null> {
  const reply = await api
    .sendRequest(replies.permission, (rest) =>
      rest.repos.getCollaboratorPermissionLevel({ ...address, username }),
    )
    .catch(ignoreStatuses(403, 404));
  return reply && ['admin', 'write'].includes(reply.permission);
}

/** Each reviewer's latest approval or change request. A comment does not replace it; a dismissal removes it. */
async function listLatestReviews(remote: Remote, pull: replies.Pull): Promise<Review[]> {
  const latest = new Map<string, Omit<Review, 'can_write'>>();
  for (const { id, user, state, commit_id } of await listReviews(remote, pull.number)) {
    if (!user || user.login === pull.user?.login) continue;
    const reviewState = REVIEW_STATES[state];
    if (reviewState)
      latest.set(user.login, { id, user: user.login, state: reviewState, commit_sha: commit_id });
    if (state === 'DISMISSED') latest.delete(user.login);
  }
  return pMap(
    latest.values(),
    async (review) => ({ ...review, can_write: await canWrite(remote, review.user) }),
    CONCURRENCY,
  );
}

export async function getReviewStatus(remote: Remote, pull: replies.Pull): Promise<PullRequestReviewStatus> {
  const [reviews, { checks, unreadableSources }] = await Promise.all([
    listLatestReviews(remote, pull),
    readChecks(remote, pull.head.sha),
  ]);
  return {
    head_sha: pull.head.sha,
    reviews,
    checks,
    mergeable_state: pull.mergeable_state,
    ...(unreadableSources.length > 0 && { unreadable_checks: unreadableSources }),
  };
}
