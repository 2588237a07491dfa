import type { Flag } from '../../../shared/actions/action.ts';
import {
  contentWrite,
  pullRequestMerge,
  type PullRequestMergeInput,
} from '../../../shared/providers/github/capabilities.ts';
import {
  describeUnreadableChecks,
  combineApprovalPolicies,
  type ApprovalPolicy,
} from '../../../shared/providers/github/approval-policy.ts';
import { abbreviateSha } from '../../../shared/providers/github/names.ts';
import type {
  Changes,
  PullRequestMergePayload,
  PullRequestMergeResult,
} from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import type { Notes } from '../ports.ts';
import type { Confirmed, Effect, PrepareContext, Prepared, Provider } from '../provider.ts';
import { getLogin } from '../../../shared/providers/github/payloads.ts';
import type { Account } from './account.ts';
import { computeChangesBetween, computeProposedChanges } from './changes.ts';
import { GitHubError, ignoreStatuses } from './errors.ts';
import { formatBranchLabel, createFlagIf, getHiddenCharacterFlags } from './flags.ts';
import { findPullRequestMismatch, waitForMergeability, type MergeRules } from './merge-rules.ts';
import {
  createConfirmedEffect,
  createDescription,
  createNoEvidenceEffect,
  buildHttpsLink,
  buildWebUrl,
  createWriteMethods,
  type StagedWrite,
} from './operation.ts';
import { listPendingWrites, type PendingWrite } from './pending-writes.ts';
import { readProtection, selectMergeMethod } from './protection.ts';
import { formatHeadName } from './pull-fields.ts';
import type { Remote } from './remote.ts';
import * as replies from './replies.ts';

const MERGE_VERBS = { merge: 'Merge', squash: 'Squash and merge', rebase: 'Rebase and merge' } as const;

/** The last two heads that merges of each pull request have named, newest first. */
export type NamedHeads = Notes<string[]>;

function confirmMerge(
  payload: PullRequestMergePayload,
  merge_commit_sha: string,
  evidence?: string,
): Confirmed {
  const { number, head, base, expected_head_sha: head_sha } = payload;
  const summary = `Merged pull request #${number} at ${abbreviateSha(head_sha)} into ${base} as ${abbreviateSha(merge_commit_sha)}.`;
  const url = buildWebUrl(payload, `pull/${number}`);
  return createConfirmedEffect<PullRequestMergeResult>(payload, 'pull_request_merged', {
    summary,
    number,
    head,
    base,
    head_sha,
    merged: true,
    merge_commit_sha,
    url,
    evidence,
  });
}

/** Open writes that would move the head, or that touch a file which the merge changes. */
function getConflictFlags(writes: readonly PendingWrite[], head: string, changes: Changes): Flag[] {
  const changed = new Set(changes.files.flatMap(({ path, previous_path = path }) => [path, previous_path]));
  const findSharedPath = ({ paths }: PendingWrite): string | undefined =>
    paths.find((path) => changed.has(path));
  const createFlag = (code: string, write: PendingWrite, detail: string): Flag[] => [
    {
      code,
      level: 'warning',
      message: `${write.agent_name} has an open write to ${detail}`,
      action_id: write.id,
    },
  ];
  const onHead = writes.findLast(({ branch }) => branch === head);
  const onFile = writes.findLast((write) => write.branch !== head && findSharedPath(write));
  return [
    ...(onHead
      ? createFlag('head_write', onHead, `${head}. This merge leaves it out, and stops if it runs first.`)
      : []),
    ...(onFile
      ? createFlag(
          'same_file',
          onFile,
          `${findSharedPath(onFile)}, on ${onFile.branch}. This merge changes that file too.`,
        )
      : []),
  ];
}

async function findEvidence(remote: Remote, payload: PullRequestMergePayload): Promise<Effect> {
  const { number, expected_head_sha } = payload;
  const { head, base, merged_by, merge_commit_sha, ...pull } = await remote.getPull(number);
  if (!pull.merged || !merged_by || !merge_commit_sha)
    return createNoEvidenceEffect(`GitHub shows no merge of pull request #${number}.`);
  const observedMerge = `GitHub shows that ${merged_by.login} merged pull request #${number} at ${abbreviateSha(head.sha)} into ${base.ref}`;
  if (merged_by.login !== getLogin(payload) || head.sha !== expected_head_sha) {
    return {
      kind: 'no_effect',
      code: 'merged_otherwise',
      message: `${observedMerge}, so this request did not merge it.`,
    };
  }
  if (base.ref !== payload.base)
    return createNoEvidenceEffect(`${observedMerge}, which is not the approved base.`);
  return confirmMerge(
    payload,
    merge_commit_sha,
    `${observedMerge}: the approved head and base, and the connected account.`,
  );
}

export function createPullMergeProvider(
  account: Account,
  rules: MergeRules,
  namedHeads: NamedHeads,
): Provider<PullRequestMergeInput, PullRequestMergePayload> {
  function recordHeadAndGetPrevious({ pinned }: Remote, pull: replies.Pull): string | undefined {
    const key = buildWebUrl(pinned, `pull/${pull.number}`);
    const previousHead = namedHeads.get(key)?.find((sha) => sha !== pull.head.sha);
    namedHeads.set(key, previousHead ? [pull.head.sha, previousHead] : [pull.head.sha]);
    return previousHead;
  }

  async function previewMerge(
    input: PullRequestMergeInput,
    context: PrepareContext,
  ): Promise<Prepared<PullRequestMergePayload>> {
    const { storeBlob } = context;
    const remote = await account.openRepository(input);
    remote.checkWritable();
    const pull = await waitForMergeability(remote, input.number);
    const [expected_head_sha, base] = [input.expected_head_sha.toLowerCase(), pull.base.ref];
    const refusal = findPullRequestMismatch(pull, { expected_head_sha, base });
    if (refusal) throw refusal;
    const protection = await readProtection(remote, base);
    const method = selectMergeMethod(remote, protection, base, input.method);
    // GitHub does not update `base.sha` when the base branch moves.
    const { changes, flags } = await computeProposedChanges(
      remote,
      protection.headSha ?? pull.base.sha,
      expected_head_sha,
      storeBlob,
    );
    const previousHead = recordHeadAndGetPrevious(remote, pull);
    // After a forced push, the earlier commit may be gone.
    const since =
      previousHead &&
      (await computeChangesBetween(remote, previousHead, expected_head_sha, storeBlob).catch(
        ignoreStatuses(404, 422),
      ));
    const head = formatHeadName(remote.pinned, pull);
    const merge = { ...remote.pinned, number: pull.number, expected_head_sha, head, base, changes };
    const missionPolicies = context.listMissionConstraints('approval_policy', merge) as ApprovalPolicy[];
    const approval_policy = rules.getPolicy(
      combineApprovalPolicies(input.approval_policy, ...missionPolicies),
    );
    const { standing: reviewStatus, obstacles } = await rules.evaluateReadiness(
      remote,
      pull,
      approval_policy,
      protection,
    );
    const unreadableMessage = describeUnreadableChecks(reviewStatus);
    return {
      payload: {
        ...merge,
        method,
        approval_policy,
        title: pull.title,
        author: pull.user?.login ?? 'a deleted account',
        standing: reviewStatus,
        since_earlier: since ? since.changes : null,
      },
      flags: [
        ...createFlagIf(
          obstacles.length > 0,
          'not_ready',
          'warning',
          `When this was proposed, it was not ready to merge. ${obstacles.join(' ')}`,
        ),
        ...createFlagIf(unreadableMessage !== null, 'checks_unreadable', 'warning', unreadableMessage ?? ''),
        ...createFlagIf(
          previousHead !== undefined,
          'head_moved',
          'warning',
          `The head has moved from ${abbreviateSha(previousHead ?? '')} to ${abbreviateSha(expected_head_sha)} since an earlier request to merge this.`,
        ),
        ...createFlagIf(
          head !== pull.head.ref,
          'from_fork',
          'warning',
          `The changes come from a fork: ${head}.`,
        ),
        ...getConflictFlags(listPendingWrites(context, remote, contentWrite), head, changes),
        ...getHiddenCharacterFlags({ 'The title': pull.title, 'A branch name': `${head}\n${base}` }),
        ...flags,
      ],
    };
  }

  async function stageWrite(remote: Remote, payload: PullRequestMergePayload): Promise<StagedWrite> {
    const pull = await waitForMergeability(remote, payload.number);
    const refusal = findPullRequestMismatch(pull, payload);
    if (refusal) throw refusal;
    const protection = await readProtection(remote, payload.base);
    selectMergeMethod(remote, protection, payload.base, payload.method);
    const { obstacles } = await rules.evaluateReadiness(remote, pull, payload.approval_policy, protection);
    if (obstacles.length > 0)
      throw new GitHubRefusal(
        'approval_policy_unmet',
        `${obstacles.join(' ')} Propose the merge again once that has changed.`,
      );
    await checkSameDiff(remote, payload);
    const request = {
      ...remote.address,
      pull_number: payload.number,
      sha: payload.expected_head_sha,
      merge_method: payload.method,
    };
    return {
      async sendWrite() {
        const reply = await remote.api
          .sendRequest(replies.merge, (rest) => rest.pulls.merge(request))
          .catch(ignoreStatuses(409));
        if (reply) return confirmMerge(payload, reply.sha);
        throw new GitHubError(
          'head_moved',
          `The head moved away from ${abbreviateSha(request.sha)} at the last moment. Read the pull request again.`,
          409,
        );
      },
    };
  }

  return {
    capability: pullRequestMerge,
    prepare: previewMerge,
    describe: (payload) =>
      createDescription(
        payload,
        `${MERGE_VERBS[payload.method]} #${payload.number} into ${formatBranchLabel(payload, payload.base)}: ${payload.title}`,
        payload.number,
      ),
    getSearchText: ({ head, expected_head_sha, changes }) =>
      [head, expected_head_sha, ...changes.files.map(({ path }) => path)].join('\n'),
    ...createWriteMethods(account, { stageWrite, findEvidence }),
    getLink: (payload) => buildHttpsLink(payload, `pull/${payload.number}`),
  };
}

/** If the base was rewound past the point where the reviewed diff starts, a merge would bring in more than was shown. */
async function checkSameDiff(remote: Remote, { base, changes }: PullRequestMergePayload): Promise<void> {
  if (await remote.isOnBranch(changes.from_sha, base)) return;
  throw new GitHubRefusal(
    'base_changed',
    `The history of ${base} has been rewritten since the review. Propose the merge again.`,
  );
}
