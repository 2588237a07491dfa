import {
  formatCommitCount,
  formatRef,
  type RefReview,
  type ReviewedPush,
} from '../../../../shared/providers/git/review.ts';
import { formatPlural } from '../../../../shared/text/format.ts';

function describeRefUpdate({ ref, kind, commit_count }: RefReview): string {
  const name = formatRef(ref);
  if (kind === 'delete') return `Delete ${name}`;
  const verb = kind === 'force' ? 'Force-push' : 'Push';
  return commit_count > 0 ? `${verb} ${formatCommitCount(commit_count)} to ${name}` : `${verb} ${name}`;
}

/** The headline. It names the most destructive update first. */
export function describePush({ repository, review: { refs } }: ReviewedPush): string {
  const first = refs.find(({ kind }) => kind === 'force' || kind === 'delete') ?? refs[0];
  const verb = refs.every(({ kind }) => kind === 'delete') ? 'delete' : 'update';
  const others = refs.length > 1 ? `, and ${verb} ${formatPlural(refs.length - 1, 'other ref')},` : '';
  return `${first ? describeRefUpdate(first) : 'Push'}${others} in ${repository}`;
}

export function getPushSearchText({ review }: ReviewedPush): string {
  const refWords = review.refs.flatMap(({ ref, new_oid, paths }) => [ref, new_oid ?? '', ...(paths ?? [])]);
  return [...review.subjects, ...refWords].join('\n');
}
