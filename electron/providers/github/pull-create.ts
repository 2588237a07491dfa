import {
  contentWrite,
  pullRequestCreate,
  type PullRequestCreateInput,
} from '../../../shared/providers/github/capabilities.ts';
import { normaliseBranch } from '../../../shared/providers/github/names.ts';
import type {
  PullRequestCreatePayload,
  PullRequestResult,
} from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Confirmed, PrepareContext, Prepared, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { getExpectedHead } from './branch-create.ts';
import { computeProposedChanges } from './changes.ts';
import { createFlagIf, getHiddenCharacterFlags } from './flags.ts';
import {
  createConfirmedEffect,
  createDescription,
  createNoEvidenceEffect,
  buildHttpsLink,
  createWriteMethods,
} from './operation.ts';
import { listPendingWrites } from './pending-writes.ts';
import { appendMarker, createMarkedBody, getPublishedTextFlags, isOwnMarkedText } from './published-text.ts';
import { getPullResultFields } from './pull-fields.ts';
import { observePulls } from './pull-outcomes.ts';
import type { Remote } from './remote.ts';
import * as replies from './replies.ts';

async function listPullsFromBranch(
  { api, address }: Remote,
  branch: string,
  state: 'open' | 'all',
): Promise<replies.PullSummary[]> {
  const filter = { ...address, state, head: `${address.owner}:${branch}` };
  return (
    await api.listAllPages(replies.pullSummary.array(), (rest, page) =>
      rest.pulls.list({ ...filter, ...page }),
    )
  ).items;
}

async function previewPullRequest(
  account: Account,
  input: PullRequestCreateInput,
  context: PrepareContext,
): Promise<Prepared<PullRequestCreatePayload>> {
  if (input.head.includes(':')) {
    throw new GitHubRefusal(
      'fork_unsupported',
      `head ${JSON.stringify(input.head)} has the form owner:branch, and opening a pull request from a fork is not supported. Name a branch of ${input.repository}.`,
    );
  }
  const [head, base] = [normaliseBranch(input.head), normaliseBranch(input.base)];
  if (head === base)
    throw new Refusal('invalid_input', `The head and the base are both ${head}. Name two branches.`);
  const { title, body = '', draft = false } = input;
  const remote = await account.openRepository(input);
  remote.checkWritable({ needsPush: false });
  const writes = listPendingWrites(context, remote, contentWrite).filter(
    ({ isOwn, branch }) => isOwn && branch === head,
  );
  const [from, into, open] = await Promise.all([
    getExpectedHead(remote, head, context),
    getExpectedHead(remote, base, context),
    listPullsFromBranch(remote, head, 'open'),
  ]);
  const duplicate = open.find((pull) => pull.base.ref === base);
  if (duplicate)
    throw new GitHubRefusal(
      'pull_request_exists',
      `Pull request #${duplicate.number} is already open from ${head} to ${base}. Use that one.`,
    );
  const { changes, flags } = await computeProposedChanges(remote, into.sha, from.sha, context.storeBlob);
  const isEmpty = changes.from_sha === changes.to_sha && writes.length === 0;
  return {
    payload: {
      ...remote.pinned,
      head,
      base,
      title,
      draft,
      ...createMarkedBody(body, context),
      changes,
      follows: [...from.follows, ...into.follows, ...writes.map(({ id }) => id)],
    },
    flags: [
      ...(await getPublishedTextFlags({ 'The title': title, 'The description': body })),
      ...getHiddenCharacterFlags({ 'A branch name': `${head}\n${base}` }),
      ...createFlagIf(
        isEmpty,
        'no_commits',
        'warning',
        `${head} has no commit that ${base} lacks. Until it has, GitHub will decline this.`,
      ),
      // Opening a pull request changes no file, so its diff's flags must not block bulk approval.
      ...flags.map((flag) => ({ ...flag, level: 'warning' as const })),
    ],
  };
}

function confirmPullOpened(
  payload: PullRequestCreatePayload,
  pull: replies.PullSummary,
  evidence?: string,
): Confirmed {
  const summary = `Opened pull request #${pull.number} from ${payload.head} to ${payload.base}.`;
  const { head, base } = payload;
  return createConfirmedEffect<PullRequestResult>(payload, 'pull_request_opened', {
    summary,
    ...getPullResultFields(payload, pull),
    head,
    base,
    evidence,
  });
}

export function createPullCreateProvider(
  account: Account,
): Provider<PullRequestCreateInput, PullRequestCreatePayload> {
  return {
    capability: pullRequestCreate,
    prepare: (input, context) => previewPullRequest(account, input, context),
    describe(payload) {
      const { head, base, title, draft } = payload;
      return createDescription(
        payload,
        `Open ${draft ? 'draft ' : ''}pull request from ${head} to ${base}: ${title}`,
        [head, base],
      );
    },
    getSearchText: ({ body, changes }) => [body, ...changes.files.map(({ path }) => path)].join('\n'),
    toEditableInput: ({ repository, head, base, title, body, draft }) => ({
      repository,
      head,
      base,
      title,
      body,
      draft,
    }),
    ...createWriteMethods<PullRequestCreatePayload>(account, {
      async stageWrite(remote, payload) {
        const { api, address } = remote;
        const { head, base, title, draft } = payload;
        // GitHub declines a branch that it has not replicated yet, and these reads wait for one that we just created.
        if (payload.follows.length > 0) await Promise.all([remote.getHead(head), remote.getHead(base)]);
        const request = { ...address, head, base, title, body: appendMarker(payload), draft };
        return {
          sendWrite: async () =>
            confirmPullOpened(
              payload,
              await api.sendRequest(replies.pull, (rest) => rest.pulls.create(request)),
            ),
        };
      },
      async findEvidence(remote, payload) {
        const pulls = await listPullsFromBranch(remote, payload.head, 'all');
        const markedPull = pulls.find(({ body, user }) => isOwnMarkedText(payload, user?.login, body));
        if (!markedPull)
          return createNoEvidenceEffect(`No pull request from ${payload.head} carries this action's marker.`);
        return confirmPullOpened(
          payload,
          markedPull,
          `Pull request #${markedPull.number} was opened by ${payload.account}, and carries this action's marker.`,
        );
      },
    }),
    observe: (watched) => observePulls(account, watched),
    getLink: (payload, result) => buildHttpsLink(payload, `pull/${(result as PullRequestResult).number}`),
  };
}
