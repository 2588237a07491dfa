import {
  CircleDot,
  FileDiff,
  FileText,
  GitBranch,
  GitMerge,
  GitPullRequest,
  MessageSquare,
} from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';

export const githubViews: ProviderViews = {
  order: 20,
  icons: {
    'github.content.read': FileText,
    'github.content.write': FileDiff,
    'github.branch.create': GitBranch,
    'github.issue.*': CircleDot,
    'github.issue.comment': MessageSquare,
    'github.pull_request.*': GitPullRequest,
    'github.pull_request.comment': MessageSquare,
    'github.pull_request.merge': GitMerge,
  },
  Preview: createLazyComponent(async () => (await import('./github-preview.tsx')).GithubPreview),
  batch: {
    getNotice: (actions) =>
      actions.some(({ capability }) => capability === 'github.content.write')
        ? 'The files that they commit are shown as one diff, after the last step.'
        : null,
    StepPreview: createLazyComponent(async () => (await import('./combined-preview.tsx')).StepPreview),
    CombinedPreview: createLazyComponent(
      async () => (await import('./combined-preview.tsx')).CombinedPreview,
    ),
  },
  GrantFields: createLazyComponent(async () => (await import('./repository-grants.tsx')).RepositoryGrants),
  listProjectClauses: async ({ remotes }) =>
    remotes
      .filter(({ account }) => account.provider === 'github')
      .flatMap(({ repository, account }) => {
        const bounds = { repository, account: account.name };
        return [
          { capability: 'github.pull_request.read', approval: 'standing', bounds },
          { capability: 'github.pull_request.create', approval: 'each', bounds },
        ];
      }),
  loadConnectionCard: async () => (await import('./github-card.tsx')).GithubCard,
};
