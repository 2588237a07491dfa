import { useMemo, type ReactNode } from 'react';
import { compareContents, type Content } from '../../shared/diff/compare.ts';
import { DiffView } from './diff-view.tsx';

export { DiffView };
export type { DiffFile } from './file.tsx';

interface Props {
  readonly path: string;
  readonly before: Content;
  readonly after: Content;
}

/** The diff of one file whose contents are already in memory. */
export function FileDiff({ path, before, after }: Props): ReactNode {
  const files = useMemo(() => {
    const getFileMode = (content: Content): string | null => (content === null ? null : '100644');
    return [
      {
        path,
        before,
        after,
        modeBefore: getFileMode(before),
        modeAfter: getFileMode(after),
        counts: compareContents(before, after).counts,
      },
    ];
  }, [path, before, after]);
  return <DiffView files={files} />;
}
