/** The previews of actions on issues and on existing pull requests. */
import type { ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type * as GitHub from '../../../shared/providers/github/discussion-payloads.ts';
import { FileDiff } from '../../diff/index.tsx';
import { Section, Text } from '../../ui/index.ts';
import { createRefRow, createTextRow, DetailRows, type DetailRow } from './detail-rows.tsx';
import { ChangesDiff } from './diffs.tsx';
import { PublishedText } from './published-text.tsx';
import { ReadOutput } from './read-previews.tsx';

const EVENT_LABELS = { approve: 'Approve', request_changes: 'Request changes', comment: 'Comment only' };

function createSubjectRow(name: string, { number, author }: GitHub.PinnedIssue): DetailRow {
  return createTextRow(name, `#${number} by ${author ?? 'a deleted account'}`);
}

function createChangeRow(name: string, before: string | undefined, after: string | undefined): DetailRow {
  return [
    name,
    after !== undefined && (
      <>
        <Text>{after}</Text>{' '}
        <span className="muted">
          instead of <Text>{before ?? ''}</Text>
        </span>
      </>
    ),
  ];
}

function PullRows({
  payload,
  rows = [],
}: {
  readonly payload: GitHub.PinnedPull;
  readonly rows?: readonly DetailRow[];
}): ReactNode {
  return (
    <DetailRows
      payload={payload}
      rows={[
        createSubjectRow('Pull request', payload),
        createRefRow('From', payload, payload.head, payload.head_sha),
        createRefRow('Into', payload, payload.base),
        ...rows,
      ]}
    />
  );
}

function formatPosition({ path, line }: Pick<GitHub.ReviewComment, 'path' | 'line'>): string {
  return line === null ? path : `${path}:${line}`;
}

function PullCommentPreview({ payload }: { readonly payload: GitHub.PullCommentPayload }): ReactNode {
  const { reply_to: parent, body, marker } = payload;
  return (
    <>
      <PullRows payload={payload} rows={[createTextRow('Thread', parent && formatPosition(parent))]} />
      <PublishedText title={parent ? 'Reply' : 'Comment'} body={body} marker={marker} />
      {parent && (
        <PublishedText
          title={<Text>{`In answer to ${parent.author ?? 'a deleted account'}`}</Text>}
          body={parent.body}
        />
      )}
    </>
  );
}

function PullReviewPreview({ payload }: { readonly payload: GitHub.PullReviewPayload }): ReactNode {
  const { event, body, marker, comments, changes } = payload;
  return (
    <>
      <PullRows payload={payload} rows={[['Verdict', EVENT_LABELS[event]]]} />
      <PublishedText title="Review" body={body} marker={marker} />
      {comments.map((comment, index) => (
        <PublishedText
          key={index}
          title={<Text>{`On ${formatPosition(comment)}`}</Text>}
          body={comment.body}
        />
      ))}
      {changes && (
        <Section title="What you approve">
          <p className="small muted">The approval is sent only if the head is still this commit.</p>
          <ChangesDiff changes={changes} />
        </Section>
      )}
    </>
  );
}

function PullUpdatePreview({ payload }: { readonly payload: GitHub.PullUpdatePayload }): ReactNode {
  const { before, after } = payload;
  return (
    <>
      <PullRows
        payload={payload}
        rows={[
          createChangeRow('New title', before.title, after.title),
          createChangeRow('New base', before.base, after.base),
          createChangeRow('New state', before.state, after.state),
        ]}
      />
      {after.body !== undefined && <PublishedText title="New description" body={after.body} />}
      {before.body && <FileDiff path="Description" before={`${before.body}\n`} after={`${after.body}\n`} />}
    </>
  );
}

function QueryPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  const payload = action.payload as GitHub.ListPayload & Partial<GitHub.NumberPayload>;
  return (
    <>
      <DetailRows
        payload={payload}
        rows={[
          ['Number', payload.number && `#${payload.number}`],
          createTextRow('State', payload.state),
          createTextRow('Labels', payload.labels?.join(', ')),
          createTextRow('From', payload.head),
          createTextRow('Into', payload.base),
          ['Page', payload.page],
        ]}
      />
      {action.output && <ReadOutput output={action.output} />}
    </>
  );
}

export function DiscussionPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  switch (action.capability) {
    case 'github.issue.create': {
      const payload = action.payload as GitHub.IssueCreatePayload;
      const rows = [
        createTextRow('Title', payload.title),
        createTextRow('Labels', payload.labels.join(', ')),
      ];
      return (
        <>
          <DetailRows payload={payload} rows={rows} />
          <PublishedText title="Description" body={payload.body} marker={payload.marker} />
        </>
      );
    }
    case 'github.issue.comment': {
      const payload = action.payload as GitHub.IssueCommentPayload;
      return (
        <>
          <DetailRows payload={payload} rows={[createSubjectRow('Issue', payload)]} />
          <PublishedText title="Comment" body={payload.body} marker={payload.marker} />
        </>
      );
    }
    case 'github.issue.close': {
      const payload = action.payload as GitHub.IssueClosePayload;
      const reason = payload.state_reason === 'completed' ? 'Completed' : 'Not planned';
      return (
        <DetailRows payload={payload} rows={[createSubjectRow('Issue', payload), ['Close as', reason]]} />
      );
    }
    case 'github.pull_request.comment':
      return <PullCommentPreview payload={action.payload as GitHub.PullCommentPayload} />;
    case 'github.pull_request.review':
      return <PullReviewPreview payload={action.payload as GitHub.PullReviewPayload} />;
    case 'github.pull_request.update':
      return <PullUpdatePreview payload={action.payload as GitHub.PullUpdatePayload} />;
    case 'github.pull_request.mark_ready':
      return (
        <PullRows
          payload={action.payload as GitHub.PinnedPull}
          rows={[createChangeRow('New state', 'draft', 'ready for review')]}
        />
      );
    default:
      return <QueryPreview action={action} />;
  }
}
