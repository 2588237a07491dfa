import { z } from 'zod';
import type { PullRequestMergePayload } from '../../../shared/providers/github/payloads.ts';
import type {
  GitHubSettings,
  GitHubStatus,
  MergeReadiness,
} from '../../../shared/providers/github/channels.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Ports } from '../ports.ts';
import type { Provider, ProviderSource } from '../provider.ts';
import { Account } from './account.ts';
import { createBranchCreateProvider } from './branch-create.ts';
import { createContentReadProvider } from './content-read.ts';
import { createContentWriteProvider } from './content-write.ts';
import {
  createIssueListProvider,
  createIssueReadProvider,
  createPullListProvider,
} from './discussion-reads.ts';
import {
  createIssueCloseProvider,
  createIssueCommentProvider,
  createIssueCreateProvider,
} from './issue-writes.ts';
import { findPullRequestMismatch, MergeRules } from './merge-rules.ts';
import { createCommonMethods } from './operation.ts';
import { readProtection, selectMergeMethod, type Protection } from './protection.ts';
import { createPullCommentProvider } from './pull-comment.ts';
import { createPullCreateProvider } from './pull-create.ts';
import { createPullMarkReadyProvider } from './pull-mark-ready.ts';
import { createPullMergeProvider } from './pull-merge.ts';
import { createPullReadLogsProvider } from './pull-read-logs.ts';
import { createPullReadProvider } from './pull-read.ts';
import { createPullReviewProvider } from './pull-review.ts';
import { createPullUpdateProvider } from './pull-update.ts';
import type { Remote } from './remote.ts';

export interface GitHub extends ProviderSource, Pick<Account, 'signIn' | 'takeOverCliLogin'> {
  getStatus(): GitHubStatus;
  /** The same settings again change nothing, so pending actions stay as they are. */
  connect(settings: GitHubSettings, signal?: AbortSignal): Promise<void>;
  testConnection(name: string, signal?: AbortSignal): Promise<void>;
  disconnect(name: string): void;
  requireReviews(count: number): void;
  getMergeReadiness(payload: PullRequestMergePayload): Promise<MergeReadiness>;
}

/** Null while the base branch still accepts the reviewed method. */
function findMethodRefusal(
  remote: Remote,
  protection: Protection,
  { base, method }: PullRequestMergePayload,
): Refusal | null {
  try {
    selectMergeMethod(remote, protection, base, method);
    return null;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export function createGitHub(ports: Ports): GitHub {
  const account = new Account(ports);
  const rules = new MergeRules(ports);
  const providers = [
    createContentReadProvider(account),
    createContentWriteProvider(account),
    createBranchCreateProvider(account),
    createPullReadProvider(account),
    createPullCreateProvider(account),
    createPullMergeProvider(account, rules, ports.openNotes('github-named-heads', z.array(z.string()))),
    createPullListProvider(account),
    createPullReadLogsProvider(account),
    createPullUpdateProvider(account),
    createPullCommentProvider(account),
    createPullReviewProvider(account),
    createPullMarkReadyProvider(account),
    createIssueListProvider(account),
    createIssueReadProvider(account),
    createIssueCreateProvider(account),
    createIssueCommentProvider(account),
    createIssueCloseProvider(account),
  ].map((provider: Provider) => ({ ...createCommonMethods(account), ...provider }));
  return {
    listProviders: () => providers,
    getStatus: () => ({
      accounts: account.listStatuses(),
      required_reviews: rules.getPolicy().required_reviews,
    }),
    connect: (settings, signal) => account.connect(settings, signal),
    signIn: (settings, prompt) => account.signIn(settings, prompt),
    renewSignIn: (name, prompt) => account.renewSignIn(name, prompt),
    takeOverCliLogin: (settings, signal) => account.takeOverCliLogin(settings, signal),
    testConnection: (name, signal) => account.testConnection(name, signal),
    disconnect: (name) => account.disconnect(name),
    requireReviews: (count) => rules.requireReviews(count),
    async getMergeReadiness(payload) {
      const remote = await account.reopenRepository(payload);
      const pull = await remote.getPull(payload.number);
      const protection = await readProtection(remote, payload.base);
      const refusal =
        findPullRequestMismatch(pull, payload) ?? findMethodRefusal(remote, protection, payload);
      return refusal
        ? { standing: payload.standing, obstacles: [refusal.message] }
        : rules.evaluateReadiness(remote, pull, payload.approval_policy, protection);
    },
  };
}
