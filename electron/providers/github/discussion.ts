/** What the operations on issues and on existing pull requests have in common. */
import type {
  DiscussionResult,
  MarkedBody,
  NumberPayload,
  PinnedIssue,
  PinnedPull,
} from '../../../shared/providers/github/discussion-payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import type { Pinned } from '../../../shared/providers/github/payloads.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Confirmed, Effect } from '../provider.ts';
import type { Account } from './account.ts';
import type { CommentList } from './comments.ts';
import * as replies from './discussion-replies.ts';
import { ignoreStatuses } from './errors.ts';
import { buildWebUrl, createConfirmedEffect, createNoEvidenceEffect } from './operation.ts';
import { appendMarker, isOwnMarkedText } from './published-text.ts';
import { formatHeadName } from './pull-fields.ts';
import type { Remote } from './remote.ts';
import type { Pull } from './replies.ts';

type Target = Parameters<Account['openRepository']>[0] & { readonly number: number };

/** Refuses a pull request, which GitHub's issue routes also serve but which has capabilities and bounds of its own. */
export async function getIssue(
  { api, address, pinned }: Remote,
  issue_number: number,
): Promise<replies.Issue> {
  const issue = await api
    .sendRequest(replies.issue, (rest) => rest.issues.get({ ...address, issue_number }))
    // GitHub redirects a transferred issue, and answers 410 for a deleted one.
    .catch(ignoreStatuses(301, 404, 410));
  if (issue && !issue.pull_request) return issue;
  throw new GitHubRefusal(
    'issue_not_found',
    issue
      ? `#${issue_number} is a pull request. Use a github.pull_request capability.`
      : `${pinned.repository} has no issue #${issue_number}. Check the number.`,
  );
}

/** Reads the issue that a write names. */
export async function pinIssue(
  account: Account,
  input: Target,
): Promise<{ issue: replies.Issue; pinned: PinnedIssue }> {
  const remote = await account.openRepository(input);
  remote.checkWritable({ needsPush: false });
  const issue = await getIssue(remote, input.number);
  const { number, title, user } = issue;
  return { issue, pinned: { ...remote.pinned, number, title, author: user?.login ?? null } };
}

/** Reads the pull request that a write names. */
export async function pinPull(
  account: Account,
  input: Target,
): Promise<{ remote: Remote; pull: Pull; pinned: PinnedPull }> {
  const remote = await account.openRepository(input);
  remote.checkWritable({ needsPush: false });
  const pull = await remote.getPull(input.number);
  const pinned = {
    ...remote.pinned,
    number: pull.number,
    title: pull.title,
    author: pull.user?.login ?? null,
    head: formatHeadName(remote.pinned, pull),
    base: pull.base.ref,
    head_sha: pull.head.sha,
  };
  return { remote, pull, pinned };
}

/** Reads the pull request just before a write. Its bounds were checked against `base`, so that must not have changed. */
export async function rereadPull(remote: Remote, { number, base }: PinnedPull): Promise<Pull> {
  const pull = await remote.getPull(number);
  if (pull.base.ref === base) return pull;
  throw new GitHubRefusal(
    'base_changed',
    `Pull request #${number} now targets ${pull.base.ref}, not ${base}. Propose the action again.`,
  );
}

export function checkPullOpen({ number, state }: Pull): void {
  if (state !== 'open') throw new GitHubRefusal('pull_request_closed', `Pull request #${number} is closed.`);
}

export function confirmDiscussion(
  payload: NumberPayload,
  signal: string,
  section: 'issues' | 'pull',
  { anchor = '', ...fields }: Omit<DiscussionResult, keyof Pinned | 'number' | 'url'> & { anchor?: string },
): Confirmed {
  const { number } = payload;
  const url = buildWebUrl(payload, `${section}/${number}`) + anchor;
  return createConfirmedEffect<DiscussionResult>(payload, signal, { ...fields, number, url });
}

export function getResultLink(_payload: Pinned, { url }: JsonObject): string | null {
  return typeof url === 'string' && url.startsWith('https:') ? url : null;
}

/** Adds a comment to the conversation of an issue or a pull request, and returns its id. */
export async function postComment(
  { api, address }: Remote,
  payload: PinnedIssue & MarkedBody,
): Promise<number> {
  const request = { ...address, issue_number: payload.number, body: appendMarker(payload) };
  return (await api.sendRequest(replies.comment, (rest) => rest.issues.createComment(request))).id;
}

/** Confirms the action if one of `items` is its marked text. `noun` names the kind of item. */
export function findMarkedEvidence(
  payload: PinnedIssue & MarkedBody,
  noun: string,
  { items }: CommentList,
  confirmItem: (id: number, evidence: string) => Confirmed,
): Effect {
  const found = items.find(({ author, body }) => isOwnMarkedText(payload, author, body));
  return found
    ? confirmItem(
        found.id,
        `The ${noun} ${found.id} is by ${found.author}, and carries this action's marker.`,
      )
    : createNoEvidenceEffect(`No ${noun} on #${payload.number} carries this action's marker.`);
}
