import { branchCreate, type BranchCreateInput } from '../../../shared/providers/github/capabilities.ts';
import { normaliseBranch, normaliseRef, abbreviateSha } from '../../../shared/providers/github/names.ts';
import type { BranchCreatePayload, BranchCreateResult } from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import type { Confirmed, PrepareContext, Provider } from '../provider.ts';
import type { Account } from './account.ts';
import { createFlagIf, getHiddenCharacterFlags } from './flags.ts';
import {
  createConfirmedEffect,
  createDescription,
  createNoEvidenceEffect,
  buildHttpsLink,
  createWriteMethods,
} from './operation.ts';
import { listPendingWrites } from './pending-writes.ts';
import { readProtection } from './protection.ts';
import type { Remote } from './remote.ts';

/** The head of `branch`, or the `base_sha` of this agent's open action that creates it. */
export async function getExpectedHead(
  remote: Remote,
  branch: string,
  context: PrepareContext,
): Promise<{ sha: string; follows: string[] }> {
  // Read before the request to GitHub, during which the pending creation may complete.
  const creation = listPendingWrites(context, remote, branchCreate).find(
    (open) => open.isOwn && open.branch === branch,
  );
  const sha = await remote.getHead(branch);
  if (sha !== null) return { sha, follows: [] };
  if (creation) return { sha: creation.base_sha, follows: [creation.id] };
  throw new GitHubRefusal(
    'branch_not_found',
    `${remote.pinned.repository} has no branch ${branch}. Check the name, or propose ${branchCreate.id} first.`,
  );
}

async function checkBranchAbsent(remote: Remote, branch: string): Promise<void> {
  if ((await remote.getHead(branch)) === null) return;
  throw new GitHubRefusal(
    'branch_exists',
    `The branch ${branch} exists already. Write to it, or choose another name.`,
  );
}

async function isCreationRestricted(remote: Remote, branch: string): Promise<boolean> {
  return (await readProtection(remote, branch)).ruleTypes.has('creation');
}

function confirmBranchCreation(payload: BranchCreatePayload, evidence?: string): Confirmed {
  const { branch, base_sha } = payload;
  const summary = `Created the branch ${branch} at ${abbreviateSha(base_sha)}.`;
  return createConfirmedEffect<BranchCreateResult>(payload, 'branch_created', {
    summary,
    branch,
    commit_sha: base_sha,
    evidence,
  });
}

export function createBranchCreateProvider(
  account: Account,
): Provider<BranchCreateInput, BranchCreatePayload> {
  return {
    capability: branchCreate,
    async prepare(input) {
      const [branch, base] = [normaliseBranch(input.branch), normaliseRef(input.base)];
      const remote = await account.openRepository(input);
      remote.checkWritable();
      await checkBranchAbsent(remote, branch);
      const isRestricted = await isCreationRestricted(remote, branch);
      return {
        payload: {
          ...remote.pinned,
          branch,
          base,
          base_sha: await remote.resolveRef(base),
          protected_branch: isRestricted || undefined,
        },
        flags: [
          ...getHiddenCharacterFlags({ 'The branch name': branch, 'The name of the base': base }),
          ...createFlagIf(
            isRestricted,
            'protected_branch',
            'danger',
            `A ruleset restricts the creation of ${branch}. With bypass permission this overrides it; without, GitHub will decline it.`,
          ),
        ],
      };
    },
    describe: (payload) =>
      createDescription(payload, `Create branch ${payload.branch} from ${payload.base}`, payload.branch),
    getSearchText: (payload) => payload.base_sha,
    ...createWriteMethods<BranchCreatePayload>(account, {
      async stageWrite(remote, payload) {
        await checkBranchAbsent(remote, payload.branch);
        if (!payload.protected_branch && (await isCreationRestricted(remote, payload.branch)))
          throw new GitHubRefusal(
            'branch_protected',
            `A ruleset has restricted the creation of ${payload.branch} since the review. Propose it again.`,
          );
        return {
          async sendWrite() {
            await remote.moveBranch(payload.branch, null, payload.base_sha);
            return confirmBranchCreation(payload);
          },
        };
      },
      async findEvidence(remote, payload) {
        const head = await remote.getHead(payload.branch);
        if (head === null) return createNoEvidenceEffect('GitHub shows no such branch.');
        if (head !== payload.base_sha)
          return createNoEvidenceEffect(
            `The branch exists, but at ${abbreviateSha(head)}, not at the approved commit.`,
          );
        return confirmBranchCreation(
          payload,
          'The branch did not exist just before the call, and was then read back at the approved commit. GitHub does not say who created a branch.',
        );
      },
    }),
    getLink: (payload) => buildHttpsLink(payload, `tree/${payload.branch}`),
  };
}
