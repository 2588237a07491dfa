import type { PinnedPull } from '../../../shared/providers/github/discussion-payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { pullRequestMarkReady, type PullInput } from '../../../shared/providers/github/pull-capabilities.ts';
import type { Confirmed, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { readyForReview } from './discussion-replies.ts';
import { checkPullOpen, confirmDiscussion, getResultLink, pinPull, rereadPull } from './discussion.ts';
import { createBadReplyError, createHttpError } from './errors.ts';
import { createDescription, createNoEvidenceEffect, createWriteMethods } from './operation.ts';
import type { Remote } from './remote.ts';
import type { Pull } from './replies.ts';
import { getApiBaseUrl } from './server.ts';

/** The REST API cannot change `draft`. */
const MUTATION = `mutation ($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { isDraft } }
}`;

/** GraphQL answers 200 with `errors`. These types prove that the mutation did not run, as their REST statuses do. */
const STATUS_BY_ERROR_TYPE = new Map([
  ['FORBIDDEN', 403],
  ['INSUFFICIENT_SCOPES', 403],
  ['NOT_FOUND', 404],
  ['UNPROCESSABLE', 422],
  ['RATE_LIMITED', 429],
]);

function checkDraft(pull: Pull): void {
  checkPullOpen(pull);
  if (!pull.draft) throw new GitHubRefusal('no_changes', `Pull request #${pull.number} is not a draft.`);
}

async function sendMutation({ api, pinned }: Remote, id: string): Promise<void> {
  const url = `${getApiBaseUrl(pinned.server).replace(/\/v3$/, '')}/graphql`;
  const { data, errors } = await api.sendRequest(readyForReview, (_rest, request) =>
    request({ method: 'POST', url, query: MUTATION, variables: { id } }),
  );
  const outcome = data?.markPullRequestReadyForReview;
  if (outcome?.pullRequest.isDraft === false) return;
  const status = STATUS_BY_ERROR_TYPE.get(errors[0]?.type ?? '');
  throw status && !outcome
    ? createHttpError(status, errors[0]?.message ?? '')
    : createBadReplyError('does not show the pull request as ready');
}

function confirmReady(payload: PinnedPull, evidence?: string): Confirmed {
  const summary = `Marked pull request #${payload.number} as ready for review.`;
  return confirmDiscussion(payload, 'pull_request_ready', 'pull', { summary, evidence });
}

export function createPullMarkReadyProvider(account: Account): Provider<PullInput, PinnedPull> {
  return {
    capability: pullRequestMarkReady,
    async prepare(input) {
      const { pull, pinned } = await pinPull(account, input);
      checkDraft(pull);
      return { payload: pinned };
    },
    describe: (payload) =>
      createDescription(
        payload,
        `Mark pull request #${payload.number} ready: ${payload.title}`,
        payload.number,
      ),
    getSearchText: () => '',
    ...createWriteMethods<PinnedPull>(account, {
      async stageWrite(remote, payload) {
        const pull = await rereadPull(remote, payload);
        checkDraft(pull);
        return { sendWrite: () => sendMutation(remote, pull.node_id).then(() => confirmReady(payload)) };
      },
      async findEvidence(remote, payload) {
        if ((await remote.getPull(payload.number)).draft)
          return createNoEvidenceEffect('The pull request is a draft.');
        return confirmReady(
          payload,
          'The pull request was a draft just before the call, and was then read back as ready. That does not show who marked it.',
        );
      },
    }),
    getLink: getResultLink,
  };
}
