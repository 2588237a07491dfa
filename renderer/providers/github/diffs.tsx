import { base64 } from '@scure/base';
import { useMemo, type ReactNode } from 'react';
import type { Changes, ContentWritePayload } from '../../../shared/providers/github/payloads.ts';
import { DiffView, type DiffFile } from '../../diff/index.tsx';
import { Callout, Text } from '../../ui/index.ts';

export function toDiffFiles({ files }: ContentWritePayload, label?: string): DiffFile[] {
  return files.map((file) => {
    const base = {
      path: file.path,
      label,
      before: file.base,
      modeBefore: file.base?.mode ?? null,
      counts: file.lines,
    };
    if (file.delete) return { ...base, after: null, modeAfter: null };
    if ('digest' in file) return { ...base, after: { digest: file.digest }, modeAfter: file.mode };
    return {
      ...base,
      after: file.encoding === 'utf8' ? file.content : base64.decode(file.content),
      modeAfter: file.mode,
    };
  });
}

export function ChangesDiff({ changes }: { readonly changes: Changes }): ReactNode {
  const files = useMemo(
    () =>
      changes.files.map(({ path, previous_path, before, after, lines }) => ({
        path,
        previousPath: previous_path,
        before,
        after,
        modeBefore: before?.mode ?? null,
        modeAfter: after?.mode ?? null,
        counts: lines,
      })),
    [changes],
  );
  return (
    <div className="stack">
      {changes.incomplete && (
        <Callout tone="danger" title="This is not the whole diff">
          <Text>{changes.incomplete}</Text>
        </Callout>
      )}
      {files.length > 0 ? (
        <DiffView key={changes.from_sha} files={files} />
      ) : (
        <p className="muted">No file differs.</p>
      )}
    </div>
  );
}
