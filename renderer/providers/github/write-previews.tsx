import { useMemo, type ReactNode } from 'react';
import type {
  BranchCreatePayload,
  ContentWritePayload,
  PullRequestCreatePayload,
} from '../../../shared/providers/github/payloads.ts';
import { DiffView } from '../../diff/index.tsx';
import { formatPlural } from '../../ui/index.ts';
import { ChangesDiff, toDiffFiles } from './diffs.tsx';
import { DetailRows, createRefRow, createTextRow } from './detail-rows.tsx';
import { PublishedText } from './published-text.tsx';

export function BranchPreview({ payload }: { readonly payload: BranchCreatePayload }): ReactNode {
  return (
    <DetailRows
      payload={payload}
      rows={[
        createRefRow('New branch', payload, payload.branch),
        createRefRow('From', payload, payload.base, payload.base_sha),
      ]}
    />
  );
}

export function CommitDetails({ payload }: { readonly payload: ContentWritePayload }): ReactNode {
  const { branch, base_sha, message, follows } = payload;
  return (
    <DetailRows
      payload={payload}
      rows={[
        createRefRow('Branch', payload, branch, base_sha),
        createTextRow('Message', message),
        ['Depends on', follows.length > 0 && formatPlural(follows.length, 'earlier request')],
      ]}
    />
  );
}

export function WritePreview({ payload }: { readonly payload: ContentWritePayload }): ReactNode {
  const files = useMemo(() => toDiffFiles(payload), [payload]);
  return (
    <>
      <CommitDetails payload={payload} />
      <DiffView files={files} />
    </>
  );
}

export function PullCreatePreview({ payload }: { readonly payload: PullRequestCreatePayload }): ReactNode {
  const { head, base, title, body, draft, marker, changes, follows } = payload;
  return (
    <>
      <DetailRows
        payload={payload}
        rows={[
          createRefRow('From', payload, head, changes.to_sha),
          createRefRow('Into', payload, base),
          createTextRow(draft ? 'Draft title' : 'Title', title),
        ]}
      />
      <PublishedText title="Description" body={body} marker={marker} />
      <p className="small muted">
        A pull request follows its branch, so it will also show later commits
        {follows.length > 0 &&
          `, and the work of ${formatPlural(follows.length, 'request')} still open when it was proposed`}
        .
      </p>
      {(changes.files.length > 0 || changes.incomplete) && <ChangesDiff changes={changes} />}
    </>
  );
}
