import { afterAll, expect, test, vi } from 'vitest';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { openTestVault } from '../custody/testing/vault.ts';
import { scanHistory, SELECTIVE_ROW_COUNT } from './history-scan.ts';
import { computeTotals, MAX_SORTED_ROW_COUNT } from './history-totals.ts';
import { LocationTable } from './location-table.ts';
import { SessionTable } from './session-table.ts';

const ROW_COUNT = 2 * MAX_SORTED_ROW_COUNT + SELECTIVE_ROW_COUNT / 2;
const vault = await openTestVault();
const { db } = vault;
afterAll(() => vault.close());

const rows = Array.from({ length: ROW_COUNT }, (_, index) => {
  const seq = index + 1;
  return {
    seq,
    // The clock was set back for every 5,000th action.
    created_at: seq % 5000 === 0 ? 1 : seq * 1000,
    agent_id: seq % 3 === 0 ? 'first' : 'second',
    mission_id: seq % 9000 === 0 ? 'mission' : null,
    status: seq < 50 ? 'revoked' : 'completed',
    decided_by: [null, 'click', 'policy', 'click'][seq % 4],
    session: seq < 12_000 ? 'long' : seq < 12_300 ? 'short' : null,
    project: seq % 7000 === 1 ? '/rare' : seq % 2 === 1 ? '/common' : null,
    decision_ms: seq % 2 === 1 ? (seq * 7919) % 10_007 : null,
    tokens: seq % 15_000 === 0 ? 'common rare' : seq % 5 === 0 ? 'common' : null,
  };
});

db.transaction(() => {
  const [locations, sessions] = [new LocationTable(db), new SessionTable(db)];
  const internLocation = (project) => locations.internLocation({ project, branch: null });
  const computeIndex = (domain, value) => db.cipher.computeBlindIndex(domain, value);
  const stored = {
    '/rare': internLocation('/rare'),
    '/common': internLocation('/common'),
    long: sessions.addAction('long', 1).id,
    short: sessions.addAction('short', 1).id,
    first: computeIndex('agent_id', 'first'),
    second: computeIndex('agent_id', 'second'),
    mission: computeIndex('mission_id', 'mission'),
  };
  for (const { seq, created_at, status, decided_by, decision_ms, tokens, ...row } of rows) {
    const references = [row.agent_id, row.mission_id, row.session, row.project].map(
      (name) => stored[name] ?? null,
    );
    db.run(
      `INSERT INTO history (seq, created_at, status, decided_by, decision_ms, agent_id, mission_id, session, location,
         capability, is_erased, fold) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, x'00', 0, 0)`,
      ...[seq, created_at, status, decided_by, decision_ms].concat(references),
    );
    if (tokens) db.run('INSERT INTO search (rowid, tokens) VALUES (?, ?)', seq, tokens);
  }
});

function isMatch(row, { from, to, ...equalities }, token) {
  return (
    Object.entries(equalities).every(([name, value]) => name === 'is_folded' || row[name] === value) &&
    (!from || row.created_at >= Date.parse(from)) &&
    (!to || row.created_at < Date.parse(to)) &&
    (!token || row.tokens?.includes(token))
  );
}

const FILTERS = [
  {},
  { is_folded: true },
  { agent_id: 'first' },
  { agent_id: 'unknown' },
  { agent_id: 'first', mission_id: 'mission' },
  { agent_id: 'second', status: 'revoked' },
  { agent_id: 'second', decided_by: 'click', status: 'completed' },
  { session: 'long' },
  { session: 'short', decided_by: 'policy' },
  { project: '/rare' },
  { project: '/common', agent_id: 'first' },
  { to: formatIsoTimestamp(300_000) },
  { from: formatIsoTimestamp(2_000_000), to: formatIsoTimestamp(30_000_000) },
];

test.each([undefined, 'common', 'rare'])(
  'a scan with the search token %s gives each match once, newest first',
  (token) => {
    for (const filter of FILTERS) {
      const before = token === 'rare' ? ROW_COUNT : ROW_COUNT - 7;
      const expected = rows.filter((row) => row.seq < before && isMatch(row, filter, token));
      const seqs = [...scanHistory(db, filter, token, before, 1500)].flat();
      expect(seqs.toReversed().join(), JSON.stringify(filter)).toBe(expected.map(({ seq }) => seq).join());
    }
  },
);

test.each([
  [{ agent_id: 'first', mission_id: 'mission' }, 'history_by_mission'],
  [{ agent_id: 'second', status: 'revoked' }, 'history_by_status'],
  [{ agent_id: 'first', session: 'short' }, 'history_by_session'],
  [{ agent_id: 'first', project: '/rare' }, 'history_totals'],
  [{ agent_id: 'first', to: formatIsoTimestamp(300_000) }, 'history_by_time'],
])('the filter %o is one search of the index of its rarest condition', (filter, index) => {
  const selectRows = vi.spyOn(db, 'all');
  expect([...scanHistory(db, filter, undefined, Infinity, 1000)]).toHaveLength(1);
  const [sql, ...params] = selectRows.mock.lastCall;
  selectRows.mockRestore();
  expect(db.get(`EXPLAIN QUERY PLAN ${sql}`, ...params).detail).toMatch(RegExp(`^SEARCH h .*${index} `));
});

test('a common filter fills its first page without counting rows, and continues from there', () => {
  using getRow = vi.spyOn(db, 'get');
  const filter = { agent_id: 'second', status: 'completed' };
  const batches = scanHistory(db, filter, undefined, Infinity, 100);
  const firstPage = batches.next().value;
  expect(getRow.mock.calls.filter(([sql]) => sql.includes('count(*)'))).toEqual([]);
  const expected = rows.filter((row) => isMatch(row, filter)).map(({ seq }) => seq);
  expect([...firstPage, ...batches.next().value]).toEqual(expected.slice(-200).toReversed());
});

test.each([
  ['short', 5_000_000],
  ['long', 40_000_000],
])('the totals of a %s period count exactly its rows', async (_, toMs) => {
  const included = rows.filter(({ created_at }) => created_at >= 2000 && created_at < toMs);
  const sumBy = (name) =>
    [...Map.groupBy(included, (row) => row[name])].map(([key, group]) => ({
      key,
      count: group.length,
      click_count: group.filter(({ decided_by }) => decided_by === 'click').length,
      decision_ms: group.reduce((sum, { decision_ms }) => sum + decision_ms, 0),
    }));
  const times = included.flatMap(({ decision_ms }) => decision_ms ?? []).toSorted((a, b) => a - b);
  const totals = await computeTotals(db, ['first', 'second'], 2000, toMs);
  expect(new Set(totals.by_agent)).toEqual(new Set(sumBy('agent_id')));
  expect(new Set(totals.by_project)).toEqual(new Set(sumBy('project')));
  expect(new Set(totals.by_decider)).toEqual(new Set(sumBy('decided_by')));
  expect(totals.median_decision_ms).toBe(times[Math.ceil(times.length / 2) - 1]);
  expect(totals.p90_decision_ms).toBe(times[Math.ceil(times.length * 0.9) - 1]);
});
