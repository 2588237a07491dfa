import { LOG_ACCEPTED } from '../../shared/export/format.ts';
import type { Scope } from '../../shared/export/request.ts';
import type { Mission } from '../../shared/missions/mission.ts';
import { Refusal } from '../../shared/refusal.ts';
import { listMissionActionIds } from '../store/action-rows.ts';
import { readSubjectRows, summariseTimeRange } from '../store/custody-rows.ts';
import type { Database } from '../store/database.ts';
import type { YieldToEventLoop } from './event-loop-yield.ts';
import { readEvents } from './stored-action.ts';

/** The events from `start` up to `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Which events an export visits, in order. Visiting an action's first event brings in the whole action. */
export interface Plan {
  readonly count: number;
  readonly spans: readonly Span[];
}

export interface PlanSources {
  readonly db: Database;
  readonly size: number;
  readonly workspaceId: string;
  readonly listMissions: () => readonly Pick<Mission, 'mission_id' | 'parent_id'>[];
  readonly yieldIfDue: YieldToEventLoop;
}

const PAGE_EVENTS = 1000;

function createSingleSpan(seq: number): Span {
  return { start: seq, end: seq + 1 };
}

/** Scans the whole log, since a clock that was set back can put an early timestamp at any seq. */
async function planRange({ db, size, yieldIfDue }: PlanSources, from?: string, to?: string): Promise<Plan> {
  const times = {
    sinceMs: from ? Date.parse(from) : Number.MIN_SAFE_INTEGER,
    untilMs: to ? Date.parse(to) : Number.MAX_SAFE_INTEGER,
  };
  if (times.sinceMs >= times.untilMs)
    throw new Refusal('invalid_input', 'The range ends before it starts. Swap its ends.');
  let [first, last, count] = [size, -1, 0];
  for (let seq = 0; seq < size; seq += PAGE_EVENTS) {
    const page = summariseTimeRange(db, times, { from: seq, to: seq + PAGE_EVENTS });
    first = Math.min(first, page.first ?? size);
    last = page.last ?? last;
    count += page.count;
    await yieldIfDue();
  }
  // One event on each side shows the verifier that the range starts and ends here.
  return { count, spans: [{ start: Math.max(first - 1, 0), end: Math.min(last + 2, size) }] };
}

async function planActions({ db, yieldIfDue }: PlanSources, ids: Iterable<string>): Promise<Span[]> {
  const spans: Span[] = [];
  for (const id of ids) {
    const [first] = findEventSpans(db, id, 'action.');
    if (!first) throw new Refusal('not_found', `There is no action ${JSON.stringify(id)} to export.`);
    spans.push(first);
    await yieldIfDue();
  }
  return spans;
}

function findEventSpans(db: Database, subject: string, typePrefix: string): Span[] {
  return readEvents(readSubjectRows(db, subject))
    .filter(({ type }) => type.startsWith(typePrefix))
    .map(({ seq }) => createSingleSpan(seq));
}

async function planMission(sources: PlanSources, missionId: string): Promise<Plan> {
  const tree = new Set<string>();
  // A parent is listed before its children.
  for (const { mission_id, parent_id } of sources.listMissions()) {
    if (mission_id === missionId || tree.has(parent_id ?? '')) tree.add(mission_id);
  }
  if (tree.size === 0) {
    throw new Refusal('not_found', `There is no mission ${JSON.stringify(missionId)} to export.`);
  }
  const { db } = sources;
  const actions = await planActions(
    sources,
    [...tree].flatMap((id) => listMissionActionIds(db, id)),
  );
  return {
    count: actions.length,
    spans: [...actions, ...[...tree].flatMap((id) => findEventSpans(db, id, 'mission.'))],
  };
}

async function planRequestedScope(sources: PlanSources, scope: Scope): Promise<Plan> {
  if (scope.kind === 'everything') return planRange(sources);
  if (scope.kind === 'range') return planRange(sources, scope.from, scope.to);
  if (scope.kind === 'mission') return planMission(sources, scope.mission_id);
  const spans = await planActions(sources, new Set(scope.ids));
  return { count: spans.length, spans };
}

/** Spans may overlap. */
export async function planScope(sources: PlanSources, scope: Scope): Promise<Plan> {
  const { count, spans } = await planRequestedScope(sources, scope);
  const accepted = findEventSpans(sources.db, sources.workspaceId, LOG_ACCEPTED);
  return { count, spans: [...spans, ...accepted].toSorted((left, right) => left.start - right.start) };
}
