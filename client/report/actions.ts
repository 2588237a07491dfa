import type { Json } from '../../shared/json.ts';
import type { LocatedProblem } from '../../shared/verify/report.ts';
import { countLines } from '../../shared/verify/split.ts';
import { renderDefinitions, createElement } from './dom.ts';
import { createRow, getSearchText, normaliseSearchText, type ReportRow } from './rows.ts';

const PAGE_ROWS = 200;
const SAMPLE_ROWS = 20;
const FAILURE_LABEL = 'Fails verification';

/** A record of the export, and the line of the page on which it starts. */
interface SourceRecord {
  readonly text: string;
  readonly line: number;
  /** Computed at the first search that reaches the record. */
  searchText?: string;
}

export interface ActionsView {
  readonly section: HTMLElement;
  /** Marks each row whose record has one of `problems`. */
  markProblems(problems: readonly LocatedProblem[]): void;
}

function renderValue(value: Json | undefined): HTMLElement | undefined {
  if (value === undefined || value === '') return undefined;
  if (typeof value !== 'object' || value === null)
    return createElement('span', { class: 'value' }, String(value));
  if (!Array.isArray(value))
    return renderDefinitions(Object.entries(value).map(([name, member]) => [name, renderValue(member)]));
  return value.length === 0 ? undefined : createElement('div', {}, ...(value as Json[]).map(renderValue));
}

function renderRow(row: ReportRow, line: number, problems: readonly LocatedProblem[] = []): HTMLElement {
  const failed = problems.length > 0;
  const view = createElement(
    'details',
    failed ? { 'data-failed': '' } : {},
    createElement(
      'summary',
      {},
      createElement('time', {}, row.time),
      createElement(
        'span',
        {},
        row.title,
        failed && createElement('strong', { class: 'errors' }, `${FAILURE_LABEL} (line ${line})`),
      ),
      createElement('span', { class: 'muted' }, row.agent),
      createElement('span', {}, row.decider),
      createElement('span', { 'data-result': failed ? 'damaged' : row.status }, row.result),
    ),
  );
  const details = { Problems: problems.map(({ message }) => message), ...row.details, Line: line };
  view.addEventListener('toggle', () => view.append(renderValue(details) ?? ''), { once: true });
  return view;
}

/** The export's actions, a page at a time, with a search through the text that they show. */
export function createActionsView(texts: readonly string[], timeZone: string): ActionsView {
  const search = createElement('input', {
    type: 'search',
    'aria-label': 'Search actions',
    placeholder: 'Search',
  });
  const list = createElement('div', { class: 'actions' });
  const moreButton = createElement('button', { type: 'button' }, 'Show more');
  const sampleButton = createElement(
    'button',
    { type: 'button', 'aria-pressed': 'false' },
    `Sample ${SAMPLE_ROWS}`,
  );
  let nextLine = 1;
  const [, ...records] = texts.map((text): SourceRecord => {
    const line = nextLine;
    nextLine += countLines(text);
    return { text, line };
  });
  let problemsByLine = new Map<number, LocatedProblem[]>();
  let nextIndex = 0;

  function matchesWords(record: SourceRecord, words: readonly string[]): boolean {
    if (words.length === 0) return true;
    if (record.searchText === undefined) {
      const row = createRow(record.text, timeZone);
      record.searchText = row ? getSearchText(row) : '';
    }
    const text = problemsByLine.has(record.line)
      ? `${record.searchText} ${normaliseSearchText(FAILURE_LABEL)}`
      : record.searchText;
    return words.every((word) => text.includes(word));
  }

  function getSearchWords(): string[] {
    return normaliseSearchText(search.value).split(/\s+/).filter(Boolean);
  }

  /** Shows a uniform random sample of the actions that match the search, in their order. */
  function showSample(): void {
    const words = getSearchWords();
    const remaining = [...records];
    const sample: [line: number, row: ReportRow][] = [];
    while (sample.length < SAMPLE_ROWS && remaining.length > 0) {
      const [record] = remaining.splice(Math.floor(Math.random() * remaining.length), 1);
      const row = record && matchesWords(record, words) && createRow(record.text, timeZone);
      if (row) sample.push([record.line, row]);
    }
    list.replaceChildren(
      ...sample
        .toSorted(([left], [right]) => left - right)
        .map(([line, row]) => renderRow(row, line, problemsByLine.get(line))),
    );
    moreButton.hidden = true;
    sampleButton.ariaPressed = 'true';
  }

  function showPage(): void {
    const words = getSearchWords();
    let rowCount = 0;
    for (let record; rowCount < PAGE_ROWS && (record = records[nextIndex]); nextIndex += 1) {
      const row = matchesWords(record, words) && createRow(record.text, timeZone);
      if (!row) continue;
      list.append(renderRow(row, record.line, problemsByLine.get(record.line)));
      rowCount += 1;
    }
    moreButton.hidden = nextIndex === records.length;
  }

  function showFirstPage(): void {
    list.replaceChildren();
    sampleButton.ariaPressed = 'false';
    nextIndex = 0;
    showPage();
  }

  moreButton.addEventListener('click', showPage);
  sampleButton.addEventListener('click', () =>
    sampleButton.ariaPressed === 'true' ? showFirstPage() : showSample(),
  );
  search.addEventListener('input', showFirstPage);
  showPage();
  const heading = createElement(
    'header',
    {},
    createElement('h2', {}, 'Actions'),
    createElement('span', { class: 'muted' }, `Times are in ${timeZone}`),
    search,
    sampleButton,
  );
  return {
    section: createElement('section', {}, heading, list, moreButton),
    markProblems(problems) {
      if (problems.length === 0 && problemsByLine.size === 0) return;
      problemsByLine = Map.groupBy(problems, ({ line }) => line);
      showFirstPage();
    },
  };
}
