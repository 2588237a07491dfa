/** Sums the `history` table over a period, in statements that each take a few tens of milliseconds at most. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { DecidedBy } from '../../shared/actions/action.ts';
import { historyFilterSchema, type HistoryTotals, type Total } from '../../shared/actions/history.ts';
import type { Database } from './database.ts';
import { LocationTable } from './location-table.ts';

interface GroupRow {
  readonly location: number | null;
  readonly agent_id: Uint8Array;
  readonly decided_by: DecidedBy | null;
  readonly count: number;
  readonly decision_ms: number;
}

type Period = readonly [fromMs: number, toMs: number];

const PERIOD_SQL = 'created_at >= ? AND created_at < ?';
const GROUP_COLUMNS_SQL =
  'location, agent_id, decided_by, count(*) AS count, total(decision_ms) AS decision_ms';
/** A period with fewer rows is read by time and sorted. A longer one is read from indexes that need no sorting. */
export const MAX_SORTED_ROW_COUNT = 20_000;
const STEP_MS = 10;

function isShortPeriod(db: Database, period: Period): boolean {
  const sql = `SELECT 1 FROM history INDEXED BY history_by_time WHERE ${PERIOD_SQL} LIMIT 1 OFFSET ${MAX_SORTED_ROW_COUNT}`;
  return db.get(sql, ...period) === undefined;
}

function readShortPeriodGroups(db: Database, period: Period): GroupRow[] {
  return db.all(
    `SELECT ${GROUP_COLUMNS_SQL} FROM history INDEXED BY history_by_time
     WHERE ${PERIOD_SQL} GROUP BY location, agent_id, decided_by`,
    ...period,
  );
}

/** Seeks to each group in `history_totals`, and there reads only the rows of `period`. */
async function readLongPeriodGroups(db: Database, period: Period): Promise<GroupRow[]> {
  const source = 'history INDEXED BY history_totals WHERE location IS ?';
  const findNextAgent = (location: number | null, after: Uint8Array | ''): Uint8Array | null =>
    db.get<{ id: Uint8Array | null }>(
      `SELECT min(agent_id) AS id FROM ${source} AND agent_id > ?`,
      location,
      after,
    )?.id ?? null;
  const locations = db.all<{ id: number }>('SELECT id FROM locations').map(({ id }) => id);
  const rows: GroupRow[] = [];
  let stepEnd = performance.now() + STEP_MS;
  for (const location of [null, ...locations]) {
    // In SQLite's order, any text precedes every blob.
    for (let agent = findNextAgent(location, ''); agent; agent = findNextAgent(location, agent)) {
      for (const decider of [null, ...historyFilterSchema.shape.decided_by.unwrap().options]) {
        const sql = `SELECT ${GROUP_COLUMNS_SQL} FROM ${source} AND agent_id = ? AND decided_by IS ? AND ${PERIOD_SQL}`;
        const row = db.get<GroupRow>(sql, location, agent, decider, ...period);
        if (row?.count) rows.push(row);
        if (performance.now() < stepEnd) continue;
        await yieldToEventLoop();
        stepEnd = performance.now() + STEP_MS;
      }
    }
  }
  return rows;
}

/** The largest total first. */
function sumGroups<Key>(rows: readonly GroupRow[], getKey: (row: GroupRow) => Key): Total<Key>[] {
  const totals = new Map<Key, Total<Key>>();
  for (const row of rows) {
    const key = getKey(row);
    const { count = 0, click_count = 0, decision_ms = 0 } = totals.get(key) ?? {};
    totals.set(key, {
      key,
      count: count + row.count,
      click_count: click_count + (row.decided_by === 'click' ? row.count : 0),
      decision_ms: decision_ms + row.decision_ms,
    });
  }
  return [...totals.values()].toSorted((a, b) => b.count - a.count);
}

/** Covers the actions proposed from `fromMs` up to but not including `toMs`. */
export async function computeTotals(
  db: Database,
  agentIds: readonly string[],
  fromMs: number,
  toMs: number,
): Promise<HistoryTotals> {
  const period: Period = [fromMs, toMs];
  const isShort = isShortPeriod(db, period);
  const rows = isShort ? readShortPeriodGroups(db, period) : await readLongPeriodGroups(db, period);
  const agentsByIndex = new Map(
    agentIds.map((id) => [db.cipher.computeBlindIndex('agent_id', id).toString('hex'), id]),
  );
  const locations = new LocationTable(db);
  const clickCount = rows.reduce((sum, row) => sum + (row.decided_by === 'click' ? row.count : 0), 0);
  async function readPercentile(fraction: number): Promise<number | null> {
    await yieldToEventLoop();
    const offset = Math.max(0, Math.ceil(clickCount * fraction) - 1);
    const sql = `SELECT decision_ms FROM history INDEXED BY ${isShort ? 'history_by_time' : 'history_by_decision_time'}
      WHERE decision_ms IS NOT NULL AND ${PERIOD_SQL} ORDER BY decision_ms LIMIT 1 OFFSET ?`;
    return db.get<{ decision_ms: number }>(sql, ...period, offset)?.decision_ms ?? null;
  }
  return {
    by_agent: sumGroups(rows, (row) => agentsByIndex.get(Buffer.from(row.agent_id).toString('hex')) ?? null),
    by_project: sumGroups(rows, (row) => locations.readLocation(row.location)?.project ?? null),
    by_decider: sumGroups(rows, (row) => row.decided_by),
    median_decision_ms: await readPercentile(0.5),
    p90_decision_ms: await readPercentile(0.9),
  };
}
