import { useMemo, useState, type ReactNode } from 'react';
import type { DiffPage, PushedFile } from '../../../shared/providers/git/review.ts';
import { useCall } from '../../bridge.ts';
import { DiffView, type DiffFile } from '../../diff/index.tsx';
import { Button, Callout, formatCount, Loaded } from '../../ui/index.ts';

export interface RefRequest {
  readonly id: string;
  readonly mask_secrets: boolean;
  readonly ref_index: number;
}

const NOT_STORED = { digest: null };

function toDiffFile({ path, previous_path, mode_before, mode_after, content, counts }: PushedFile): DiffFile {
  return {
    path,
    previousPath: previous_path,
    modeBefore: mode_before,
    modeAfter: mode_after,
    before: mode_before === null ? null : (content?.before ?? NOT_STORED),
    after: mode_after === null ? null : (content?.after ?? NOT_STORED),
    counts,
  };
}

function PageFiles({ page }: { readonly page: DiffPage }): ReactNode {
  const files = useMemo(() => page.files.map(toDiffFile), [page]);
  if (files.length > 0) return <DiffView files={files} />;
  return page.is_complete && <p className="muted">No file differs.</p>;
}

/** The diff of `commit`, or of the whole update if that is null, one page of files at a time. */
export function PushDiff({
  request,
  commit,
}: {
  readonly request: RefRequest;
  readonly commit: string | null;
}): ReactNode {
  /** The offset of each page up to the current one. Pages differ in length. */
  const [offsets, setOffsets] = useState([0]);
  const offset = offsets.at(-1) ?? 0;
  const query = useCall('git.push-diff', { ...request, commit, offset }, { once: true });
  return (
    <Loaded query={query}>
      {(page) => {
        const end = offset + page.files.length;
        return (
          <div className="stack">
            {!page.is_complete && (
              <Callout tone="danger" title="This is not the whole diff">
                It changes more files than a review lists.
              </Callout>
            )}
            {page.files.length < page.file_count && (
              <div className="row">
                <strong className="grow">
                  Files {formatCount(offset + 1)} to {formatCount(end)} of {formatCount(page.file_count)}
                </strong>
                <Button small disabled={offset === 0} onClick={() => setOffsets(offsets.slice(0, -1))}>
                  Previous files
                </Button>
                <Button small disabled={end >= page.file_count} onClick={() => setOffsets([...offsets, end])}>
                  Next files
                </Button>
              </div>
            )}
            <PageFiles key={offset} page={page} />
          </div>
        );
      }}
    </Loaded>
  );
}
