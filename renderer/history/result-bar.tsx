import { useState, type ReactNode } from 'react';
import { MAX_COUNTED_MATCHES, type HistoryFilter } from '../../shared/actions/history.ts';
import { useCall, useCommand } from '../bridge.ts';
import { createLazyComponent, formatCount, formatPlural, LinkButton } from '../ui/index.ts';
import { isFiltered } from '../history-criteria.ts';
import type { useHistoryPages } from './use-history-pages.ts';

const EraseDialog = createLazyComponent(async () => (await import('./erase-dialog.tsx')).EraseDialog);

interface Props {
  readonly filter: HistoryFilter;
  /** The pages that the list shows. */
  readonly found: ReturnType<typeof useHistoryPages>;
  readonly selectedIds: ReadonlySet<string>;
}

function describeFilter({ text, ...others }: HistoryFilter): string {
  if (!text) return 'Every action that matches the filters';
  return `Every action that matches “${text}”${isFiltered(others) ? ' and the filters' : ''}`;
}

function describeResultCount(count: number): string {
  return count > MAX_COUNTED_MATCHES
    ? `More than ${formatPlural(MAX_COUNTED_MATCHES, 'result')}`
    : formatPlural(count, 'result');
}

/** How many actions match and how many are selected, also beyond the pages that the list has loaded. */
export function ResultBar({ filter, found, selectedIds }: Props): ReactNode {
  const filtered = isFiltered(filter);
  const needsCount = filtered && found.hasNextPage && !found.isPlaceholderData;
  const { data } = useCall('history.count', filter, { enabled: needsCount, keepPrevious: true });
  const matchCount = found.hasNextPage ? data : found.data?.pages.flatMap(({ actions }) => actions).length;
  const [erasure, setErasure] = useState<{ ids: readonly string[]; subject: string } | null>(null);
  const findIds = useCommand('history.ids', {
    onSuccess: (ids, params) => ids.length > 0 && setErasure({ ids, subject: describeFilter(params) }),
  });
  const resultCount = filtered ? (matchCount ?? 0) : 0;
  const hasSelection = selectedIds.size > 0;
  const counts = [
    resultCount > 0 && describeResultCount(resultCount),
    hasSelection && `${formatCount(selectedIds.size)} selected`,
  ].filter(Boolean);

  function openEraseDialog(): void {
    if (hasSelection) setErasure({ ids: [...selectedIds], subject: 'The selected actions' });
    else findIds.mutate(filter);
  }

  return (
    <>
      {counts.length > 0 && (
        <div className="history-results row small">
          <span className="grow muted" aria-live="polite">
            {counts.join(', ')}
          </span>
          <LinkButton onClick={openEraseDialog}>
            {hasSelection ? 'Erase selected…' : 'Erase results…'}
          </LinkButton>
        </div>
      )}
      {erasure && <EraseDialog {...erasure} onClose={() => setErasure(null)} />}
    </>
  );
}
