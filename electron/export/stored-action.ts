import type { ActionRecord } from '../../shared/actions/action.ts';
import { ACTION_ERASED } from '../../shared/actions/storage.ts';
import type { CustodyEvent } from '../../shared/custody/event.ts';
import type { Entry } from '../../shared/export/format.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { jsonObjectSchema } from '../../shared/protocol/objects.ts';
import type { LogRow } from '../custody/log-reader.ts';
import { planWithholding, withholdParts, type Withholding } from '../secrets/withholding.ts';
import { findActionSeq, readActionRow } from '../store/action-rows.ts';
import type { Database } from '../store/database.ts';
import { readOutcomes } from '../store/outcome-rows.ts';
import { PayloadStore } from '../store/payload-store.ts';
import { parseActionRecord } from '../store/action-schema.ts';
import { parseStoredJson } from '../store/stored-json.ts';

export interface Disclosure {
  readonly payloads: boolean;
  readonly secrets: boolean;
  /** Other actions are left out of the export, so a message about one of them is too. */
  readonly partial: boolean;
}

/** Rows that are no longer JSON are left out, and the verifier then finds them missing. */
function parseValidJson<T>(texts: readonly string[]): T[] {
  return texts.flatMap((text) => {
    try {
      return [JSON.parse(text) as T];
    } catch {
      return [];
    }
  });
}

export function readEvents(rows: readonly LogRow[]): CustodyEvent[] {
  return parseValidJson(rows.map((row) => row.event));
}

/** The stored action, if it is the one that its custody events last saw. */
export function readRecord(db: Database, id: string, events: readonly CustodyEvent[]): ActionRecord | null {
  const text = readActionRow(db, id)?.record;
  const logged = events.findLast(({ data }) => data['record'])?.data['record'];
  return text && digestBytes(text) === logged ? parseActionRecord(text) : null;
}

function readPayload(db: Database, { id, input_hash }: ActionRecord): Json | undefined {
  const text = new PayloadStore(db).readPayload(findActionSeq(db, id) ?? 0, 'payload');
  return text && digestBytes(text) === input_hash
    ? parseStoredJson(jsonObjectSchema, text, `The content of ${id}`)
    : undefined;
}

/**
 * Builds the export entry of action `id`, without flags, which refer to other actions. An action that was changed
 * outside the app is marked `damaged`, because the export's seal would otherwise authenticate it.
 */
export function createActionEntry(
  db: Database,
  id: string,
  events: CustodyEvent[],
  { payloads, secrets, partial }: Disclosure,
): Entry {
  const record = readRecord(db, id, events);
  const erased_at = events.find(({ type }) => type === ACTION_ERASED)?.at;
  // A payload that is withheld is still compared with its digest.
  const needsPayload = Boolean(record?.authority) && erased_at === undefined;
  const payload = record && needsPayload ? readPayload(db, record) : undefined;
  if (!record || (needsPayload && payload === undefined)) return { type: 'damaged', id, events };

  const outcomes = events.some(({ type }) => type === 'action.outcome') ? readOutcomes(db, id) : [];
  const { withheld, record: disclosed }: Withholding = secrets
    ? // Erasure may have masked the record's copies of the signed title and target.
      {
        record: {
          ...record,
          title: record.authority?.action.title ?? record.title,
          target: record.authority?.action.target ?? record.target,
        },
      }
    : planWithholding(record, payload as JsonObject | undefined, outcomes);
  const { authority, ending, finding } = disclosed;
  const discloseText = (value: string | null): string | undefined =>
    payloads ? (value ?? undefined) : undefined;
  const mentionsOtherAction = partial && /\b(exec|refusal)-\w+-\w+/.test(ending?.message ?? '');
  return {
    type: 'action',
    id,
    status: record.status,
    capability: record.capability,
    title: disclosed.title,
    target: disclosed.target,
    agent_id: record.agent_id,
    agent_name: record.agent_name,
    mission_id: record.mission_id,
    created_at: record.created_at,
    decided_by: record.decided_by,
    reason: discloseText(disclosed.reason),
    ending: ending
      ? { code: ending.code, message: mentionsOtherAction ? undefined : discloseText(ending.message) }
      : undefined,
    finding: finding ? { ...finding, note: discloseText(finding.note) } : undefined,
    supersedes: record.supersedes ?? undefined,
    superseded_by: record.superseded_by ?? undefined,
    chain: authority
      ? withholdParts(
          {
            ...authority,
            decision: authority.decision ?? undefined,
            payload: payloads ? payload : undefined,
            receipt: authority.receipt ?? undefined,
          },
          withheld,
        )
      : undefined,
    erased_at,
    withheld,
    outcomes: withheld === 'chain' ? [] : outcomes,
    events,
  };
}
