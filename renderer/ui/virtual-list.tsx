import './virtual-list.css';
import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { Check } from 'lucide-react';
import {
  useCallback,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { isDialogOpen, isModifierHeld, useKeyDown, useShortcut } from './shortcut.tsx';

const ROW_ESTIMATE = 72;
const HEADING_ESTIMATE = 32;
/** Padding below the last row, so that an appended row is visible and a toast covers none. */
const END_PADDING = 96;
const STEPS: Readonly<Record<string, number>> = {
  ArrowDown: 1,
  ArrowUp: -1,
  End: Infinity,
  Home: -Infinity,
};

export interface ListEntry {
  readonly key: string;
  /** Headings are hidden from screen readers, since each row has a complete accessible name. */
  readonly heading?: boolean;
  readonly tickable?: boolean;
}

export const EMPTY_SELECTION: ReadonlySet<string> = new Set();

interface Props<Entry> {
  readonly label: string;
  readonly entries: readonly Entry[];
  /** The row whose detail is shown. */
  readonly current: string | undefined;
  readonly onCurrent: (key: string) => void;
  /** The keys of the rows in the multi-selection. */
  readonly selectedKeys?: ReadonlySet<string>;
  readonly onSelectionChange?: (keys: ReadonlySet<string>) => void;
  readonly onNearEnd?: () => void;
  readonly children: (entry: Entry) => ReactNode;
}

/** A list box that renders only the rows in view. */
export function VirtualList<Entry extends ListEntry>(props: Props<Entry>): ReactNode {
  const {
    label,
    entries,
    current,
    onCurrent,
    selectedKeys = EMPTY_SELECTION,
    onSelectionChange,
    onNearEnd,
    children,
  } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const at = entries.findIndex((entry) => entry.key === current);
  // oxlint-disable-next-line react/incompatible-library -- the React Compiler is not in use
  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => entries[index]?.key ?? index, [entries]),
    estimateSize: (index) => (entries[index]?.heading ? HEADING_ESTIMATE : ROW_ESTIMATE),
    // The current row stays in the DOM, because `aria-activedescendant` references it.
    rangeExtractor: useCallback(
      (range: Parameters<typeof defaultRangeExtractor>[0]) => {
        const inView = defaultRangeExtractor(range);
        return at < 0 || inView.includes(at) ? inView : [...inView, at].sort((a, b) => a - b);
      },
      [at],
    ),
    overscan: 4,
    paddingStart: 6,
    paddingEnd: END_PADDING,
    scrollPaddingStart: HEADING_ESTIMATE + 6,
    scrollPaddingEnd: 6,
  });

  const showCurrent = useEffectEvent(() => at >= 0 && list.scrollToIndex(at));
  useEffect(() => void showCurrent(), [current]);

  const items = list.getVirtualItems();
  const nearEnd = (list.range?.endIndex ?? 0) >= entries.length - 20;
  const reachEnd = useEffectEvent(() => nearEnd && onNearEnd?.());
  useEffect(() => void reachEnd(), [nearEnd, entries.length]);

  function selectRange(from: number, to: number): void {
    const range = entries.slice(Math.max(0, Math.min(from, to)), Math.max(from, to) + 1);
    onSelectionChange?.(
      new Set([...selectedKeys, ...range.filter((entry) => entry.tickable).map((entry) => entry.key)]),
    );
  }

  function toggleEntry(entry: Entry | undefined, start = selectedKeys): void {
    if (!entry?.tickable) return;
    const next = new Set(start);
    if (!next.delete(entry.key)) next.add(entry.key);
    onSelectionChange?.(next);
  }

  function moveCursor(step: number, extend = false): void {
    const rows = entries.filter((entry) => !entry.heading);
    const from = rows.findIndex((entry) => entry.key === current);
    const next = rows[Math.max(0, Math.min(rows.length - 1, from + step))];
    if (!next) return;
    if (extend) selectRange(at, entries.indexOf(next));
    onCurrent(next.key);
  }

  function enterList(step: number): void {
    scroller.current?.focus();
    moveCursor(step);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (step) moveCursor(step, event.shiftKey);
    else if (event.key === ' ') toggleEntry(entries[at]);
    else if (event.key === 'a' && isModifierHeld(event)) selectRange(0, entries.length);
    else return;
    event.preventDefault();
  }

  function onClick(event: MouseEvent, entry: Entry, index: number): void {
    const withCurrent =
      selectedKeys.size === 0 && index !== at && entries[at]?.tickable
        ? new Set([entries[at].key])
        : selectedKeys;
    if (event.shiftKey) selectRange(at < 0 ? index : at, index);
    else if (event.target instanceof Element && event.target.closest('.list-tick')) toggleEntry(entry);
    else if (isModifierHeld(event)) toggleEntry(entry, withCurrent);
    else onSelectionChange?.(EMPTY_SELECTION);
    onCurrent(entry.key);
  }

  // When no control has the focus, as at start-up, the list handles the arrow keys.
  useKeyDown((event) => {
    const step = STEPS[event.key];
    if (event.target !== document.body || isDialogOpen() || !step || Math.abs(step) > 1) return;
    event.preventDefault();
    enterList(step);
  });
  useShortcut('j', () => enterList(1));
  useShortcut('k', () => enterList(-1));
  useShortcut('x', () => toggleEntry(entries[at]));
  useShortcut(selectedKeys.size > 0 ? 'Escape' : undefined, () => onSelectionChange?.(EMPTY_SELECTION));

  return (
    <div
      ref={scroller}
      className="virtual-list"
      role="listbox"
      aria-label={label}
      aria-multiselectable={onSelectionChange !== undefined}
      aria-activedescendant={at < 0 ? undefined : `${id}-${current}`}
      data-ticking={selectedKeys.size > 0 || undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const entry = entries[index];
          if (!entry) return null;
          const positionProps = {
            ref: list.measureElement,
            'data-index': index,
            style: { translate: `0 ${start}px` },
          };
          if (entry.heading) {
            return (
              <div key={entry.key} className="list-heading" aria-hidden {...positionProps}>
                {children(entry)}
              </div>
            );
          }
          return (
            <div
              key={entry.key}
              id={`${id}-${entry.key}`}
              className="list-row"
              role="option"
              aria-selected={selectedKeys.size > 1 ? selectedKeys.has(entry.key) : index === at}
              data-current={index === at || undefined}
              onClick={(event) => onClick(event, entry, index)}
              {...positionProps}
            >
              {children(entry)}
              {entry.tickable && (
                <span
                  className="list-tick"
                  data-ticked={selectedKeys.has(entry.key) || undefined}
                  aria-hidden
                >
                  <Check />
                </span>
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}
