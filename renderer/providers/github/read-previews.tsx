import type { ReactNode } from 'react';
import type { JsonObject } from '../../../shared/json.ts';
import type {
  ContentReadOutput,
  ContentReadPayload,
  PullRequestReadOutput,
  PullRequestReadPayload,
} from '../../../shared/providers/github/payloads.ts';
import { Disclosure, formatBytes, formatPlural, JsonView } from '../../ui/index.ts';
import { DetailRows, createRefRow, createTextRow } from './detail-rows.tsx';
import { ReviewStatusView } from './review-status.tsx';

interface Props<Payload, Output> {
  readonly payload: Payload;
  readonly output: Output | null;
}

export function ReadOutput({ output }: { readonly output: JsonObject }): ReactNode {
  return (
    <Disclosure title="What the agent was given">
      <JsonView value={output} label="output" />
    </Disclosure>
  );
}

export function ContentReadPreview({
  payload,
  output,
}: Props<ContentReadPayload, ContentReadOutput>): ReactNode {
  return (
    <>
      <DetailRows
        payload={payload}
        rows={[
          createTextRow(payload.directory ? 'Directory' : 'File', payload.path || '/'),
          [
            'Lines',
            (payload.start_line ?? payload.end_line) &&
              `${payload.start_line ?? 1} to ${payload.end_line ?? 'the end'}`,
          ],
          createRefRow('From', payload, payload.ref, payload.commit_sha),
          ['Size', !payload.directory && formatBytes(payload.size)],
          [
            'Git LFS',
            output?.lfs_pointer &&
              `Only the pointer was read. The object is ${formatBytes(output.lfs_pointer.size)}.`,
          ],
        ]}
      />
      {output && <ReadOutput output={output} />}
    </>
  );
}

export function PullReadPreview({
  payload,
  output,
}: Props<PullRequestReadPayload, PullRequestReadOutput>): ReactNode {
  const files =
    output &&
    `${formatPlural(output.changed_files, 'file')}${output.files_complete ? '' : ', not all listed by GitHub'}`;
  return (
    <>
      <DetailRows
        payload={payload}
        rows={[
          ['Pull request', `#${payload.number}`],
          createTextRow('Title', output?.title),
          createTextRow('State', output?.state),
          ['Changes', files],
        ]}
      />
      {output && <ReviewStatusView standing={output} />}
      {output && <ReadOutput output={output} />}
    </>
  );
}
