import { use, useMemo, type ReactNode } from 'react';
import { compareContents, type Content, type LineCounts } from '../../shared/diff/compare.ts';
import { getDiffFlags, type FileChange } from '../../shared/diff/notes.ts';
import { useCall } from '../bridge.ts';
import { ErrorNote, Spinner } from '../ui/index.ts';
import { TONE_ICONS } from '../ui/tone.ts';
import { BinaryDiff } from './binary-diff.tsx';
import { MaskBlobsContext } from './mask-blobs.ts';
import type { Layout } from './rows.ts';
import { TextDiff } from './text-diff.tsx';

/** Inline content, or the digest of a stored blob. A null digest means that no blob was stored. */
export type Source = Content | { readonly digest: string | null };

export interface DiffFile extends FileChange {
  readonly previousPath?: string;
  /** Distinguishes the files of different commits. */
  readonly label?: string;
  readonly before: Source;
  readonly after: Source;
  readonly counts: LineCounts | null;
}

interface Props {
  readonly file: DiffFile;
  readonly layout: Layout;
}

function isStoredBlob(source: Source): source is { readonly digest: string | null } {
  return source !== null && typeof source === 'object' && 'digest' in source;
}

/** `content` is undefined until it has been read. */
function useContent(source: Source, path: string): { content: Content | undefined; error: Error | null } {
  const digest = isStoredBlob(source) ? source.digest : null;
  const { data, error } = useCall(
    'actions.blob',
    { digest: digest ?? '', masked_path: use(MaskBlobsContext) ? path : undefined },
    { once: true, enabled: digest !== null },
  );
  return { content: isStoredBlob(source) ? data : source, error };
}

function ComparedFile({
  file,
  layout,
  before,
  after,
}: Props & { readonly before: Content; readonly after: Content }): ReactNode {
  const comparison = useMemo(() => compareContents(before, after), [before, after]);
  const notes = useMemo(() => getDiffFlags(file, comparison), [file, comparison]);
  const hasText = Boolean(comparison.before?.text || comparison.after?.text);
  return (
    <>
      {notes.map(({ code, level, message }) => {
        const Icon = TONE_ICONS[level];
        return (
          <p key={code} className="diff-note" data-tone={level}>
            <Icon aria-hidden />
            <span>{message}</span>
          </p>
        );
      })}
      {!comparison.counts && <BinaryDiff path={file.path} before={before} after={after} />}
      {comparison.counts && !hasText && <p className="diff-message">The file is empty.</p>}
      {hasText && comparison.edits.length === 0 && <p className="diff-message">The text is the same.</p>}
      {hasText && (
        <TextDiff
          path={file.path}
          comparison={comparison}
          layout={before === null || after === null ? 'unified' : layout}
        />
      )}
    </>
  );
}

export function FileBody({ file, layout }: Props): ReactNode {
  const [before, after] = [useContent(file.before, file.path), useContent(file.after, file.path)];
  const error = before.error ?? after.error;
  if (error) return <ErrorNote error={error} />;
  if ([file.before, file.after].some((source) => isStoredBlob(source) && source.digest === null)) {
    return (
      <p className="diff-message">
        This file is past the limits of a review here. Read it in the repository.
      </p>
    );
  }
  if (before.content === undefined || after.content === undefined) {
    return (
      <p className="diff-message" role="status" aria-label="Loading">
        <Spinner />
      </p>
    );
  }
  return <ComparedFile file={file} layout={layout} before={before.content} after={after.content} />;
}
