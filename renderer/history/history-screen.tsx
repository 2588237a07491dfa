import './history.css';
import { ChartColumn, Download, Layers } from 'lucide-react';
import { useMemo, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import type { HistoryPage } from '../../shared/actions/history.ts';
import { formatLocalDate } from '../../shared/days.ts';
import { getSessionKey } from '../../shared/sessions/session.ts';
import { getCapabilityIcon } from '../providers/index.ts';
import { ActionRow } from '../action/row.tsx';
import { callChannel } from '../bridge.ts';
import { navigateTo, useRoute } from '../navigation.ts';
import { closeCommandDialog, commandDialog, runCommand } from '../commands.ts';
import { parseSessionRouteId, toSessionRouteId } from '../sessions/route.ts';
import { useStore } from '../store.ts';
import {
  Badge,
  Button,
  createLazyComponent,
  ErrorNote,
  formatCount,
  IconButton,
  ListDetail,
  showErrorToast,
  StatusPill,
  Text,
} from '../ui/index.ts';
import { isModifierHeld } from '../ui/shortcut.tsx';
import { EMPTY_SELECTION, VirtualList, type ListEntry } from '../ui/virtual-list.tsx';
import { toHistoryFilter, historyCriteria, isFiltered, type Criteria } from '../history-criteria.ts';
import { Filters } from './filters.tsx';
import { IndexProgress } from './index-progress.tsx';
import { LONG_DATE_FORMAT, Overview } from './overview.tsx';
import { ResultBar } from './result-bar.tsx';
import { useHistoryPages } from './use-history-pages.ts';

const Inspector = createLazyComponent(async () => (await import('./inspector.tsx')).Inspector);
const SessionPane = createLazyComponent(async () => (await import('./session-pane.tsx')).SessionPane);
const ExportDialog = createLazyComponent(async () => (await import('./export-dialog.tsx')).ExportDialog);

const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

type Entry = ListEntry & {
  readonly action: ActionSummary;
  /** Set if the entry stands for this many routine actions of the action's session. */
  readonly foldedCount?: number;
};

function createEntries({ actions, folded_counts }: HistoryPage): Entry[] {
  return actions.map((action) => {
    const [sessionKey, foldedCount] = [getSessionKey(action), folded_counts[action.id]];
    return sessionKey && foldedCount
      ? { key: toSessionRouteId(sessionKey), action, foldedCount }
      : { key: action.id, tickable: true, action };
  });
}

/** Inserts a heading entry before the first action of each day. */
function groupByDay(entries: readonly Entry[]): Entry[] {
  let lastDay = '';
  return entries.flatMap((entry) => {
    const { action } = entry;
    const day = formatLocalDate(Date.parse(action.created_at));
    const heading = day === lastDay ? [] : [{ key: `day-${action.id}`, heading: true, action }];
    lastDay = day;
    return [...heading, entry];
  });
}

function HistoryEntry({ heading, action, foldedCount }: Omit<Entry, 'key'>): ReactNode {
  const created = new Date(action.created_at);
  if (heading) return LONG_DATE_FORMAT.format(created);
  return (
    <ActionRow
      icon={foldedCount ? Layers : getCapabilityIcon(action.capability)}
      title={
        foldedCount
          ? `${formatCount(foldedCount)} calls without a click, the latest: ${action.title}`
          : action.title
      }
      source={action}
    >
      {foldedCount ? <Badge>Routine</Badge> : <StatusPill action={action} />}
      {!foldedCount && action.erased_at && <Badge>Erased</Badge>}
      <span className="truncate grow">
        <Text>{action.agent_name}</Text>
      </span>
      <time dateTime={action.created_at}>{TIME_FORMAT.format(created)}</time>
    </ActionRow>
  );
}

export function HistoryScreen(): ReactNode {
  const { id } = useRoute();
  const current = id === 'search' ? undefined : id;
  const sessionKey = parseSessionRouteId(current);
  const criteria = useStore(historyCriteria);
  const [selectedKeys, setSelectedKeys] = useState(EMPTY_SELECTION);
  const exporting = useStore(commandDialog) === 'export';

  const filter = toHistoryFilter(criteria);
  const found = useHistoryPages(filter, !isFiltered(filter));
  const entries = useMemo(() => groupByDay(found.data?.pages.flatMap(createEntries) ?? []), [found.data]);

  /** The selection is cleared, so that it never holds an action that the list does not show. */
  function setCriteria(next: Criteria): void {
    historyCriteria.set(next);
    setSelectedKeys(EMPTY_SELECTION);
  }

  /** The list itself would select only the pages that it has loaded. */
  function selectAllResults(event: KeyboardEvent): void {
    if (event.key.toLowerCase() !== 'a' || !isModifierHeld(event)) return;
    event.preventDefault();
    event.stopPropagation();
    callChannel('history.ids', filter).then(
      (ids) => historyCriteria.get() === criteria && setSelectedKeys(new Set(ids)),
      showErrorToast,
    );
  }

  return (
    <ListDetail
      title="History"
      actions={
        <>
          <IconButton small icon={ChartColumn} label="Show activity" onClick={() => navigateTo('history')} />
          <Button small icon={Download} onClick={() => runCommand('export')}>
            {selectedKeys.size > 0 ? `Export ${formatCount(selectedKeys.size)}…` : 'Export…'}
          </Button>
        </>
      }
      list={
        <>
          <Filters criteria={criteria} onChange={setCriteria} />
          <ResultBar filter={filter} found={found} selectedIds={selectedKeys} />
          {found.isPending && <IndexProgress />}
          <ErrorNote error={found.error} />
          {entries.length > 0 ? (
            <div className="history-list" onKeyDownCapture={selectAllResults}>
              <VirtualList
                label="Actions"
                entries={entries}
                current={current}
                onCurrent={(key) => navigateTo('history', key)}
                selectedKeys={selectedKeys}
                onSelectionChange={setSelectedKeys}
                onNearEnd={() => found.hasNextPage && void found.fetchNextPage()}
              >
                {({ heading, action, foldedCount }) => <HistoryEntry {...{ heading, action, foldedCount }} />}
              </VirtualList>
            </div>
          ) : (
            found.isSuccess && (
              <p className="list-note" role="status">
                {isFiltered(filter) ? 'Nothing matches' : 'Nothing has been proposed yet'}
              </p>
            )
          )}
        </>
      }
    >
      {sessionKey ? (
        <SessionPane key={sessionKey} sessionKey={sessionKey} />
      ) : current ? (
        <Inspector key={current} id={current} />
      ) : (
        <Overview criteria={criteria} onChange={setCriteria} />
      )}
      {exporting && (
        <ExportDialog
          ids={selectedKeys.size > 0 ? [...selectedKeys] : undefined}
          filter={filter}
          onClose={closeCommandDialog}
        />
      )}
    </ListDetail>
  );
}
