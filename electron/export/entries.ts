import { base64 } from '@scure/base';
import type { CustodyEvent } from '../../shared/custody/event.ts';
import { opensAction, type Entry, type ExportedContract } from '../../shared/export/format.ts';
import { compareToRange, type ExportRequest } from '../../shared/export/request.ts';
import type { Contract } from '../../shared/missions/contract.ts';
import { LogReader } from '../custody/log-reader.ts';
import { findLatestTimestamp, findCoveringTimestamp } from '../store/timestamp-rows.ts';
import type { Database } from '../store/database.ts';
import { GapTracker } from './gaps.ts';
import type { YieldToEventLoop } from './event-loop-yield.ts';
import type { Plan } from './plan.ts';
import { createActionEntry, readEvents } from './stored-action.ts';

export interface EntrySources {
  readonly db: Database;
  readonly size: number;
  /** The log sizes of the checkpoints that an auditor may hold. */
  readonly checkpointSizes: readonly number[];
  readonly getContract: (missionId: string) => Contract | undefined;
  readonly yieldIfDue: YieldToEventLoop;
}

/** Returns the id of the mission whose contract authorises `entry`, if any. */
function findEntryMissionId(entry: Entry): string | undefined {
  if (entry.type === 'event')
    return entry.event.type === 'mission.authorised' ? entry.event.subject : undefined;
  if (entry.type !== 'action' || entry.decided_by !== 'mission') return undefined;
  return entry.chain?.decision?.authentication.credential_id;
}

/** Yields the entries of an export in log order. An action is ordered by its first event. */
export async function* generateEntries(
  { db, size, checkpointSizes, getContract, yieldIfDue }: EntrySources,
  { scope, withhold_payloads, include_secrets }: ExportRequest,
  plan: Plan,
): AsyncGenerator<Entry> {
  const log = new LogReader(db);
  const disclosure = {
    payloads: !withhold_payloads,
    secrets: include_secrets === true,
    partial: scope.kind === 'selection' || scope.kind === 'mission',
  };
  const emittedContractIds = new Set<string>();

  function* generateContractEntries(missionId: string | undefined): Generator<Entry> {
    const contract =
      missionId === undefined || emittedContractIds.has(missionId) ? undefined : getContract(missionId);
    if (!contract) return;
    emittedContractIds.add(contract.mission_id);
    yield* generateContractEntries(contract.parent?.mission_id);
    yield { type: 'contract', contract: contract as unknown as ExportedContract };
  }

  function createEntry(event: CustodyEvent): Entry {
    const inScope =
      opensAction(event.type) && (scope.kind !== 'range' || compareToRange(scope, event.at) === 0);
    if (!inScope) return { type: 'event', event };
    return createActionEntry(db, event.subject, readEvents(log.readSubjectRows(event.subject)), disclosure);
  }

  const timestamp = findCoveringTimestamp(db, plan.spans.at(-1)?.end ?? size) ?? findLatestTimestamp(db);
  const gaps = new GapTracker(
    log.readNode,
    timestamp ? [...checkpointSizes, timestamp.size] : checkpointSizes,
  );
  if (timestamp) {
    const { note, authority, time, response } = timestamp;
    yield { type: 'timestamp', checkpoint: note, authority, time, response_base64: base64.encode(response) };
  }

  for (const { start, end } of plan.spans) {
    for (const row of log.iterateRows(start, end, (seq) => gaps.isDisclosed(seq))) {
      const [event] = readEvents([row]);
      if (!event) continue;
      yield* gaps.generateGapsBefore(row.seq);
      const entry = createEntry(event);
      for (const { seq } of 'events' in entry ? entry.events : [event]) gaps.discloseEvent(seq);
      yield* generateContractEntries(findEntryMissionId(entry));
      yield entry;
      await yieldIfDue();
    }
  }
  yield* gaps.generateGapsBefore(size);
}
