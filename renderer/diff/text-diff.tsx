import './text-diff.css';
import { UnfoldVertical } from 'lucide-react';
import { useMemo, useState, type CSSProperties, type ReactNode } from 'react';
import type { Comparison } from '../../shared/diff/compare.ts';
import { formatPlural, LinkButton } from '../ui/index.ts';
import { Code } from './code.tsx';
import { NearViewport } from './near-viewport.tsx';
import { buildDiffRows, type Layout, type LineRow, type Side } from './rows.ts';
import { useSyntax } from './use-syntax.ts';

export const ROW_HEIGHT = 20;
const BLOCK_ROWS = 50;
const UNFOLD_LINES = 20;

interface Props {
  readonly path: string;
  readonly comparison: Comparison;
  readonly layout: Layout;
}

function Fold({
  count,
  onOpen,
}: {
  readonly count: number;
  readonly onOpen: (lines: number) => void;
}): ReactNode {
  return (
    <div className="diff-fold">
      <UnfoldVertical aria-hidden />
      <LinkButton onClick={() => onOpen(count)}>Show {formatPlural(count, 'unchanged line')}</LinkButton>
      {count > 3 * UNFOLD_LINES && <LinkButton onClick={() => onOpen(UNFOLD_LINES)}>Show a few</LinkButton>}
    </div>
  );
}

/** Rows are rendered in blocks as they near the viewport, so the first paint is independent of the diff's length. */
export function TextDiff({ path, comparison, layout }: Props): ReactNode {
  const { before, after, edits } = comparison;
  const [opened, setOpened] = useState<ReadonlyMap<number, number>>(new Map());
  const rows = useMemo(
    () => buildDiffRows(edits, before?.lines.length ?? 0, layout, opened),
    [edits, before, layout, opened],
  );
  const syntax = useSyntax(path, before?.text ?? '', after?.text ?? '');

  function renderCell(row: LineRow, side: Side): ReactNode {
    const index = row[side];
    if (index === null) return <span className="diff-code" data-absent />;
    const opposite = side === 'before' ? 'after' : 'before';
    const other = row.kind === 'changed' ? comparison[opposite]?.lines[row[opposite] ?? -1] : undefined;
    const Tag = row.kind === 'same' ? 'span' : side === 'before' ? 'del' : 'ins';
    return (
      <Tag className="diff-code">
        <Code
          line={comparison[side]?.lines[index] ?? ''}
          other={other}
          side={side}
          tokens={syntax?.[side][index]}
        />
      </Tag>
    );
  }

  function renderLine(row: LineRow, key: number): ReactNode {
    const renderLineNumber = (side: Side): ReactNode => {
      const index = (row.only ?? side) === side ? row[side] : null;
      return <span className="diff-number" data-number={index === null ? undefined : index + 1} />;
    };
    return (
      <div key={key} className="diff-row">
        {renderLineNumber('before')}
        {layout === 'split' && renderCell(row, 'before')}
        {renderLineNumber('after')}
        {renderCell(row, row.only ?? 'after')}
      </div>
    );
  }

  function renderBlock(start: number): ReactNode {
    return (
      <div className="diff-block">
        {rows
          .slice(start, start + BLOCK_ROWS)
          .map((row, key) =>
            row.kind === 'fold' ? (
              <Fold
                key={key}
                count={row.count}
                onOpen={(lines) => setOpened(new Map(opened).set(row.id, (opened.get(row.id) ?? 0) + lines))}
              />
            ) : (
              renderLine(row, key)
            ),
          )}
      </div>
    );
  }

  const digits = String(Math.max(before?.lines.length ?? 0, after?.lines.length ?? 0, 10)).length;
  return (
    <div className="diff-text" dir="ltr" data-layout={layout} style={{ '--digits': digits } as CSSProperties}>
      {Array.from({ length: Math.ceil(rows.length / BLOCK_ROWS) }, (_, index) => (
        <NearViewport
          key={index}
          eager={index === 0}
          height={Math.min(BLOCK_ROWS, rows.length - index * BLOCK_ROWS) * ROW_HEIGHT}
        >
          {() => renderBlock(index * BLOCK_ROWS)}
        </NearViewport>
      ))}
    </div>
  );
}
