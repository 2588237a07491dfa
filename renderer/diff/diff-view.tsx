import './diff-view.css';
import { ChevronDown, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import type { LineCounts } from '../../shared/diff/compare.ts';
import { useCall, useCommand } from '../bridge.ts';
import { Badge, formatCount, formatPlural, Segmented, Text } from '../ui/index.ts';
import { FileBody, type DiffFile } from './file.tsx';
import { NearViewport } from './near-viewport.tsx';
import type { Layout } from './rows.ts';
import { ROW_HEIGHT } from './text-diff.tsx';

const EAGER_FILES = 3;
const CONTEXT_ROWS = 8;
const LAYOUTS = [
  { value: 'unified', label: 'Unified' },
  { value: 'split', label: 'Split' },
] as const;

const CHANGE_KINDS = {
  Added: { Icon: SquarePlus, tone: 'success' },
  Deleted: { Icon: SquareMinus, tone: 'danger' },
  Renamed: { Icon: SquareArrowRight, tone: 'info' },
  Changed: { Icon: SquareDot, tone: 'warning' },
};

function getChangeKind({ before, after, previousPath }: DiffFile): keyof typeof CHANGE_KINDS {
  if (before === null) return 'Added';
  if (after === null) return 'Deleted';
  return previousPath ? 'Renamed' : 'Changed';
}

function LineCountsLabel({ added, removed }: Omit<LineCounts, 'before'>): ReactNode {
  return (
    <span className="diff-counts">
      <span className="toned" data-tone="success">
        +{formatCount(added)}
      </span>{' '}
      <span className="toned" data-tone="danger">
        −{formatCount(removed)}
      </span>
    </span>
  );
}

function FileName({ file }: { readonly file: DiffFile }): ReactNode {
  const kind = getChangeKind(file);
  const { Icon, tone } = CHANGE_KINDS[kind];
  return (
    <>
      <Icon className="toned" data-tone={tone} role="img" aria-label={kind} />
      <span className="grow">
        {file.previousPath && (
          <span className="muted">
            <Text mono>{file.previousPath}</Text> →{' '}
          </span>
        )}
        <Text mono>{file.path}</Text>
      </span>
      {file.label && <span className="diff-counts muted">{file.label}</span>}
      {kind === 'Deleted' && <Badge tone="danger">Deleted</Badge>}
      {file.counts && <LineCountsLabel {...file.counts} />}
    </>
  );
}

function FileCard({
  id,
  file,
  layout,
  eager,
}: {
  readonly id: string;
  readonly file: DiffFile;
  readonly layout: Layout;
  readonly eager: boolean;
}): ReactNode {
  const [open, setOpen] = useState(true);
  const rows = (file.counts?.added ?? 0) + (file.counts?.removed ?? 0) + CONTEXT_ROWS;
  return (
    <div className="diff-file">
      <button id={id} type="button" className="diff-name" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronDown className="diff-chevron" aria-hidden />
        <FileName file={file} />
      </button>
      {open && (
        <NearViewport eager={eager} height={rows * ROW_HEIGHT}>
          {() => <FileBody file={file} layout={layout} />}
        </NearViewport>
      )}
    </div>
  );
}

/** A list of files, then the diff of each. `files` should keep its identity between renders. */
export function DiffView({
  files,
  noun = 'file',
}: {
  readonly files: readonly DiffFile[];
  readonly noun?: string;
}): ReactNode {
  const id = useId();
  const layout = useCall('preferences.get').data?.diff_layout ?? 'unified';
  const save = useCommand('preferences.set');
  const sumLineCounts = (name: keyof LineCounts): number =>
    files.reduce((sum, file) => sum + (file.counts?.[name] ?? 0), 0);

  function scrollToFile(index: number): void {
    const header = document.getElementById(`${id}-${index}`);
    header?.parentElement?.scrollIntoView();
    header?.focus({ preventScroll: true });
  }

  return (
    <div className="stack">
      <div className="row">
        <strong>{formatPlural(files.length, noun)}</strong>
        <span className="grow">
          <LineCountsLabel added={sumLineCounts('added')} removed={sumLineCounts('removed')} />
        </span>
        <Segmented
          label="Diff layout"
          value={layout}
          options={LAYOUTS}
          onChange={(diff_layout) => save.mutate({ diff_layout })}
        />
      </div>
      {files.length > 1 && (
        <ul className="plain-list diff-files" aria-label="Changed files">
          {files.map((file, index) => (
            <li key={index}>
              <button type="button" className="diff-name" onClick={() => scrollToFile(index)}>
                <FileName file={file} />
              </button>
            </li>
          ))}
        </ul>
      )}
      {files.map((file, index) => (
        <FileCard key={index} id={`${id}-${index}`} file={file} layout={layout} eager={index < EAGER_FILES} />
      ))}
    </div>
  );
}
