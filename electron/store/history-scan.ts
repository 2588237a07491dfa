/**
 * Finds the rows of `history` that match a filter. SQLite has no statistics on the table, so it would choose among
 * the indexes blindly. This module counts each condition's rows and names the index itself.
 */
import type { HistoryFilter } from '../../shared/actions/history.ts';
import type { Database, SqlValue } from './database.ts';
import { FOLDED_SQL } from './schema.ts';

/** A condition with fewer rows than this is selective: one statement reads them all. */
export const SELECTIVE_ROW_COUNT = 10_000;
/** Without a selective condition, one statement covers this many consecutive seqs. */
const WINDOW_SEQ_COUNT = 20_000;
/** A common filter fills a page within this many of the newest seqs, in less time than counting its rows takes. */
const UNPLANNED_SEQ_COUNT = 2000;
/** A search with at most this many matches reads them all in ascending order. */
const MAX_ASCENDING_MATCHES = 100;

export type RowFilter = Omit<HistoryFilter, 'text'> & {
  readonly is_erased?: boolean;
  /** Of each session's routine actions, matches only the latest. */
  readonly is_folded?: boolean;
};

interface Condition {
  readonly sql: string;
  readonly params: readonly SqlValue[];
  /** The index that finds the condition's rows. */
  readonly index?: string;
  /** Whether `index` gives those rows in the order of `seq`. */
  readonly isOrdered?: boolean;
}

interface ScanPlan {
  /** The `history` table as `h`, with the index to use. */
  readonly table: string;
  /** Every match has a seq from `start` up to but not including `end`. */
  readonly start: number;
  readonly end: number;
  readonly isSelective: boolean;
}

/** The conditions that are usually the most selective come first. */
function listConditions({ cipher }: Database, filter: RowFilter): Condition[] {
  const computeIndex = (name: 'agent_id' | 'mission_id' | 'capability' | 'project' | 'session') =>
    cipher.computeBlindIndex(name, filter[name] ?? null) ?? undefined;
  const createEquality = (column: string, value: SqlValue | undefined, index: string): Condition | false =>
    value !== undefined && { sql: `${column} = ?`, params: [value], index, isOrdered: true };
  const { from, to, is_erased, is_folded } = filter;
  const [project, session] = [computeIndex('project'), computeIndex('session')];
  return [
    createEquality('mission_id', computeIndex('mission_id'), 'history_by_mission'),
    createEquality('ending', filter.ending, 'history_by_ending'),
    createEquality('capability', computeIndex('capability'), 'history_by_capability'),
    createEquality('agent_id', computeIndex('agent_id'), 'history_by_agent'),
    createEquality('status', filter.status, 'history_by_status'),
    createEquality('decided_by', filter.decided_by, 'history_by_decider'),
    is_folded === true && { sql: FOLDED_SQL, params: [], index: 'history_folded', isOrdered: true },
    session !== undefined && {
      sql: 'session = (SELECT id FROM sessions WHERE key = ?)',
      params: [session],
      index: 'history_by_session',
    },
    project !== undefined && {
      sql: 'location IN (SELECT id FROM locations WHERE project = ?)',
      params: [project],
      index: 'history_totals',
    },
    Boolean(from || to) && {
      sql: 'created_at >= ? AND created_at < ?',
      params: [from ? Date.parse(from) : -Infinity, to ? Date.parse(to) : Infinity],
      index: 'history_by_time',
    },
    is_erased !== undefined && { sql: 'is_erased = ?', params: [Number(is_erased)] },
  ].filter((condition) => condition !== false);
}

function createDefaultPlan(db: Database, conditions: readonly Condition[]): ScanPlan {
  const orderedIndex = conditions.find(({ isOrdered }) => isOrdered)?.index;
  return {
    table: orderedIndex ? `history h INDEXED BY ${orderedIndex}` : 'history h NOT INDEXED',
    start: 0,
    end: (db.get<{ seq: number | null }>('SELECT max(seq) AS seq FROM history')?.seq ?? 0) + 1,
    isSelective: false,
  };
}

function planScan(db: Database, conditions: readonly Condition[]): ScanPlan {
  let plan = createDefaultPlan(db, conditions);
  let minRowCount = SELECTIVE_ROW_COUNT;
  for (const { sql, params, index } of conditions) {
    if (!index) continue;
    const table = `history h INDEXED BY ${index}`;
    const extent = db.get<{ row_count: number; start: number; end: number }>(
      `SELECT count(*) AS row_count, ifnull(min(seq), 0) AS start, ifnull(max(seq) + 1, 0) AS end
       FROM (SELECT seq FROM ${table} WHERE ${sql} LIMIT ${SELECTIVE_ROW_COUNT})`,
      ...params,
    );
    if (!extent || extent.row_count >= minRowCount) continue;
    minRowCount = extent.row_count;
    plan = { table, start: extent.start, end: extent.end, isSelective: true };
  }
  return plan;
}

/**
 * The seqs that match `expression`, or null if there are over `MAX_ASCENDING_MATCHES`. FTS5 seeks backwards through a
 * common token's rows in time that grows with history, and forwards far faster.
 */
function findRareMatches(db: Database, expression: string): number[] | null {
  const sql = `SELECT rowid AS seq FROM search WHERE search MATCH ? LIMIT ${MAX_ASCENDING_MATCHES + 1}`;
  const rows = db.all<{ seq: number }>(sql, expression);
  return rows.length > MAX_ASCENDING_MATCHES ? null : rows.map(({ seq }) => seq);
}

/**
 * Yields the seqs below `before` that match, newest first, in batches of at most `batchSize`. The work for one batch is
 * bounded, so a batch may be empty. `expression` is that of a `SearchQuery`.
 */
export function* scanHistory(
  db: Database,
  filter: RowFilter,
  expression: string | undefined,
  before: number,
  batchSize: number,
): Generator<number[]> {
  const conditions = listConditions(db, filter);
  const selectSeqs = (source: string, seq: string, start: number, end: number): number[] => {
    // FTS5 ignores a bound on its rowid that is not an integer, and a number may be bound as a real.
    const bounds = {
      sql: `${seq} >= CAST(? AS INTEGER) AND ${seq} < CAST(? AS INTEGER)`,
      params: [start, end],
    };
    return db
      .all<{ seq: number }>(
        `SELECT h.seq FROM ${source} WHERE ${[bounds, ...conditions].map(({ sql }) => sql).join(' AND ')}
         ORDER BY ${seq} DESC LIMIT ${batchSize}`,
        ...[bounds, ...conditions].flatMap(({ params }) => params),
      )
      .map((row) => row.seq);
  };

  let end = before;
  if (!expression) {
    const defaultPlan = createDefaultPlan(db, conditions);
    end = Math.min(end, defaultPlan.end);
    const seqs = selectSeqs(defaultPlan.table, 'h.seq', end - UNPLANNED_SEQ_COUNT, end);
    if (seqs.length === batchSize) yield seqs;
    end = seqs[batchSize - 1] ?? end;
  }

  const rareMatches = expression ? findRareMatches(db, expression) : null;
  const plan = rareMatches
    ? { table: 'history h NOT INDEXED', start: 0, end: before, isSelective: true }
    : planScan(db, conditions);
  let [source, seq] = [plan.table, 'h.seq'];
  if (rareMatches)
    conditions.push({
      sql: 'h.seq IN (SELECT value FROM json_each(?))',
      params: [`[${rareMatches.join()}]`],
    });
  else if (expression) {
    [source, seq] = ['search CROSS JOIN history h NOT INDEXED ON h.seq = search.rowid', 'search.rowid'];
    conditions.push({ sql: 'search MATCH ?', params: [expression] });
  }

  const windowSize = plan.isSelective && source === plan.table ? Infinity : WINDOW_SEQ_COUNT;
  for (end = Math.min(end, plan.end); end > plan.start;) {
    const start = Math.max(plan.start, end - windowSize);
    const seqs = selectSeqs(source, seq, start, end);
    yield seqs;
    end = seqs[batchSize - 1] ?? start;
  }
}
