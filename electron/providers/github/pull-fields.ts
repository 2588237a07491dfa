import type { Pinned, PullRequestResult } from '../../../shared/providers/github/payloads.ts';
import { buildWebUrl } from './operation.ts';
import type { PullSummary } from './replies.ts';

/** A fork's branch is named with its owner, so that it cannot pass for one of the repository's own. */
export function formatHeadName({ repository_id }: Pinned, { head }: PullSummary): string {
  if (head.repo?.id === repository_id) return head.ref;
  return head.label?.includes(':') ? head.label : `unknown:${head.ref}`;
}

/** The fields of a pull request that receipts and outcomes record. */
export function getPullResultFields(
  pinned: Pinned,
  pull: PullSummary,
): Omit<PullRequestResult, 'summary' | 'account' | 'repository'> {
  return {
    number: pull.number,
    head: formatHeadName(pinned, pull),
    base: pull.base.ref,
    head_sha: pull.head.sha,
    merged: pull.merged_at !== null,
    url: buildWebUrl(pinned, `pull/${pull.number}`),
  };
}
