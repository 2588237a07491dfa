/** Observes the outcomes of opened pull requests: reviews, closure, and the merge that ends the watch. */
import {
  getLogin,
  type PullRequestCreatePayload,
  type PullRequestResult,
} from '../../../shared/providers/github/payloads.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { observeByAccount } from '../observe-by-account.ts';
import type { Observation, WatchedAction } from '../provider.ts';
import type { Account } from './account.ts';
import { getPullResultFields } from './pull-fields.ts';
import { listReviews } from './review-status.ts';

const REVIEW_VERBS: Readonly<Record<string, string>> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'requested changes to',
  COMMENTED: 'commented on',
};
const TERMINAL_ERROR_CODES = new Set([
  'repository_not_found',
  'repository_replaced',
  'pull_request_not_found',
  'server_changed',
  'account_changed',
  'github_redirected',
]);

type PullObservation = Omit<Observation, 'action_id'>;

async function observePull(
  account: Account,
  { payload, result }: WatchedAction<PullRequestCreatePayload>,
): Promise<PullObservation[]> {
  const { number } = result as PullRequestResult;
  const remote = await account.reopenRepository(payload);
  const pull = await remote.getPull(number);
  const commonEvidence = { detector: 'github', repository: payload.repository, number };
  const reviews = (await listReviews(remote, number)).flatMap(
    ({ id, user, state, commit_id }): PullObservation[] => {
      if (!REVIEW_VERBS[state] || !user || user.login === getLogin(payload)) return [];
      const summary = `${user.login} ${REVIEW_VERBS[state]} pull request #${number}.`;
      const evidence = {
        ...commonEvidence,
        summary,
        review_id: id,
        reviewer: user.login,
        state,
        commit_sha: commit_id,
      };
      return [{ key: `review-${id}`, signal: 'responded', evidence }];
    },
  );
  if (pull.state === 'open') return reviews;

  const merged_by = pull.merged_by?.login ?? null;
  const pullFields = { ...commonEvidence, ...getPullResultFields(payload, pull) };
  const evidence = pull.merged
    ? {
        ...pullFields,
        merged_by,
        merge_commit_sha: pull.merge_commit_sha,
        summary: `${merged_by ?? 'Someone'} merged pull request #${number} into ${pull.base.ref}.`,
      }
    : { ...pullFields, summary: `Pull request #${number} was closed without being merged.` };
  // A pull request that was only closed may be reopened.
  return [
    ...reviews,
    { key: pull.merged ? 'merged' : 'closed', signal: 'responded', evidence, final: pull.merged },
  ];
}

/** A deleted or forbidden pull request must neither fail the whole poll nor be recorded as `no_response`. */
function observeAccessError(error: unknown): PullObservation[] {
  if (!(error instanceof Refusal)) throw error;
  const final = TERMINAL_ERROR_CODES.has(error.code);
  if (!final && error.code !== 'github_declined') throw error;
  const evidence = {
    detector: 'github',
    summary: `The pull request can no longer be watched. ${error.message}`,
  };
  return [{ key: 'out-of-sight', signal: 'unknown', evidence, final, unseen: !final }];
}

export function observePulls(
  account: Account,
  watched: readonly WatchedAction<PullRequestCreatePayload>[],
): Promise<Observation[]> {
  return observeByAccount(watched, async (actions) => {
    const observations: Observation[] = [];
    for (const action of actions) {
      const pullObservations = await observePull(account, action).catch(observeAccessError);
      observations.push(...pullObservations.map((observation) => ({ ...observation, action_id: action.id })));
    }
    return observations;
  });
}
