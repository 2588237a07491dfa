import { pullRequestRead, type PullRequestReadInput } from '../../../shared/providers/github/capabilities.ts';
import { abbreviateSha } from '../../../shared/providers/github/names.ts';
import type {
  PullRequestReadOutput,
  PullRequestReadPayload,
  PullRequestResult,
} from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import type { Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { readPullComments } from './comments.ts';
import { createConfirmedEffect, createDescription, buildHttpsLink } from './operation.ts';
import { getPullResultFields } from './pull-fields.ts';
import * as replies from './replies.ts';
import { getReviewStatus } from './review-status.ts';

export function createPullReadProvider(
  account: Account,
): Provider<PullRequestReadInput, PullRequestReadPayload> {
  return {
    capability: pullRequestRead,
    prepare: async (input) => ({
      payload: { ...(await account.openRepository(input)).pinned, number: input.number },
    }),
    describe: (payload) => createDescription(payload, `Read pull request #${payload.number}`, payload.number),
    getSearchText: () => '',
    async execute(payload) {
      const remote = await account.reopenRepository(payload);
      const pull = await remote.getPull(payload.number);
      const [reviewStatus, { items: files }] = await Promise.all([
        getReviewStatus(remote, pull),
        remote.api.listAllPages(replies.files, (rest, page) =>
          rest.pulls.listFiles({ ...remote.address, ...page, pull_number: pull.number }),
        ),
      ]);
      const comments = await readPullComments(remote, pull.number);
      if ((await remote.getPull(pull.number)).head.sha !== pull.head.sha) {
        throw new GitHubRefusal(
          'head_moved',
          'The pull request changed while it was being read. Read it again.',
        );
      }
      const { title, body, state, draft, mergeable, changed_files } = pull;
      const author = pull.user?.login ?? null;
      const files_complete = files.length === changed_files;
      const output: PullRequestReadOutput = {
        title,
        body,
        author,
        state,
        draft,
        mergeable,
        ...reviewStatus,
        changed_files,
        files_complete,
        files,
        ...comments,
      };
      const summary = `Read pull request #${pull.number} at ${abbreviateSha(pull.head.sha)}.`;
      return {
        ...createConfirmedEffect<PullRequestResult>(payload, 'pull_request_read', {
          summary,
          ...getPullResultFields(payload, pull),
        }),
        output,
      };
    },
    getLink: (payload) => buildHttpsLink(payload, `pull/${payload.number}`),
  };
}
