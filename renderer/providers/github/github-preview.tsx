import type { ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type * as GitHub from '../../../shared/providers/github/payloads.ts';
import { ConnectionProblem } from '../../action/connection-problem.tsx';
import { useCall } from '../../bridge.ts';
import { DiscussionPreview } from './discussion-previews.tsx';
import { MergePreview } from './merge-preview.tsx';
import { ContentReadPreview, PullReadPreview } from './read-previews.tsx';
import { BranchPreview, PullCreatePreview, WritePreview } from './write-previews.tsx';

export function GithubHealth({ action }: { readonly action: ActionDetail }): ReactNode {
  const status = useCall('github.status').data?.accounts.find(
    ({ account }) => account === action.payload?.['account'],
  );
  if (action.hold?.code === 'sign_in_expired') return null;
  return <ConnectionProblem provider="GitHub" problem={status?.problem} />;
}

export function GithubPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  return (
    <>
      {action.status === 'awaiting_approval' && <GithubHealth action={action} />}
      <GithubContent action={action} />
    </>
  );
}

export function GithubContent({ action }: { readonly action: ActionDetail }): ReactNode {
  const { capability, payload, output } = action;
  switch (capability) {
    case 'github.content.read':
      return (
        <ContentReadPreview
          payload={payload as GitHub.ContentReadPayload}
          output={output as GitHub.ContentReadOutput | null}
        />
      );
    case 'github.content.write':
      return <WritePreview payload={payload as GitHub.ContentWritePayload} />;
    case 'github.branch.create':
      return <BranchPreview payload={payload as GitHub.BranchCreatePayload} />;
    case 'github.pull_request.read':
      return (
        <PullReadPreview
          payload={payload as GitHub.PullRequestReadPayload}
          output={output as GitHub.PullRequestReadOutput | null}
        />
      );
    case 'github.pull_request.create':
      return <PullCreatePreview payload={payload as GitHub.PullRequestCreatePayload} />;
    case 'github.pull_request.merge':
      return <MergePreview action={action} payload={payload as GitHub.PullRequestMergePayload} />;
    default:
      return <DiscussionPreview action={action} />;
  }
}
