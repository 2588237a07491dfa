/** What the report shows of each action, as data. The page draws it and searches it. */
import { DECIDER_PHRASES } from '../../shared/actions/decider.ts';
import { findExportedDecider } from '../../shared/export/decider.ts';
import {
  describeRules,
  describeMissingContent,
  describeOutcome,
  findStatusQualifier,
} from '../../shared/export/describe.ts';
import { recordSchema, getActionResultCode, type ExportedAction } from '../../shared/export/format.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { parseStrictJson, RECORD_JSON } from '../../shared/protocol/strict-json.ts';
import { hostCommand } from '../../shared/providers/host/capabilities.ts';
import { formatZonedTime } from '../../shared/time-zone.ts';
import { normaliseUnicode } from '../../shared/text/unicode.ts';

export interface ReportRow {
  readonly time: string;
  readonly title: string;
  readonly agent: string;
  readonly decider: string;
  /** It selects the colour of `result`. */
  readonly status: string;
  readonly result: string;
  /** By label. */
  readonly details: JsonObject;
}

const CONFIRMED_BY_LABELS: Readonly<Record<string, string>> = {
  provider: 'The provider’s own reply',
  evidence: 'Evidence read back from the provider',
  agent: 'The agent’s own report, which was not checked',
  gate: 'Countersign, inside the workspace',
};

/** The gate's own analysis of a command is long, and would hide the command. The export keeps it. */
function omitAnalysis({ capability, chain }: ExportedAction): Json | undefined {
  const payload = chain?.payload;
  if (capability !== hostCommand.id || typeof payload !== 'object' || payload === null) return payload;
  return { ...(payload as JsonObject), analysis: undefined };
}

function describeDetails(action: ExportedAction, timeZone: string): JsonObject {
  const { chain, finding, outcomes } = action;
  const { decision, receipt } = chain ?? {};
  const decider = findExportedDecider(action);
  const confirmedBy = receipt?.result['confirmed_by'];
  const formatTime = (time: string): string => formatZonedTime(time, timeZone);
  return {
    Id: action.id,
    Class: action.capability,
    Target: action.target,
    Mission: action.mission_id ?? undefined,
    'The agent’s reason': action.reason,
    Replaces: action.supersedes,
    'Replaced by': action.superseded_by,
    Decision:
      decider && decision
        ? `${decision.outcome} by ${DECIDER_PHRASES[decider]} at ${formatTime(decision.decided_at)}`
        : undefined,
    Rules: describeRules(action),
    Policy:
      chain && `${chain.policy.approval ?? chain.policy.capability}, version ${digestJson(chain.policy)}`,
    Grant:
      chain &&
      `Used ${chain.grant.execution_count} of ${chain.grant.max_executions} times; good until ${formatTime(chain.grant.expires_at)}`,
    Ending: action.ending?.message,
    'Effect confirmed by':
      typeof confirmedBy === 'string' ? (CONFIRMED_BY_LABELS[confirmedBy] ?? confirmedBy) : undefined,
    'The principal’s finding':
      finding && `It ${finding.happened ? 'happened' : 'did not happen'}. No provider confirmed this.`,
    Payload: describeMissingContent(action, timeZone) ?? omitAnalysis(action),
    Result: receipt && {
      ...receipt.result,
      admitted_at:
        typeof receipt.result['admitted_at'] === 'string'
          ? formatTime(receipt.result['admitted_at'])
          : undefined,
      confirmed_by: undefined,
    },
    Outcomes: outcomes.map((outcome) => {
      const { summary } = outcome.evidence;
      const suffix = typeof summary === 'string' && summary ? `: ${summary}` : '';
      return `${formatTime(outcome.observed_at)}  ${describeOutcome(outcome)}${suffix}`;
    }),
    Custody: action.events.map(({ at, type, seq }) => `${formatTime(at)}  ${type} (event ${seq})`),
  };
}

function createDamagedRow(title: string, time = ''): ReportRow {
  return { time, title, agent: '', decider: '', status: 'damaged', result: 'damaged', details: {} };
}

function parseRecord(text: string): Json {
  try {
    return parseStrictJson(text, RECORD_JSON);
  } catch {
    return null;
  }
}

/** The row for the record in `text`, or null for a valid record that is not an action. */
export function createRow(text: string, timeZone: string): ReportRow | null {
  const record = parseRecord(text);
  if (!recordSchema.validate(record)) return createDamagedRow('A record that cannot be read');
  if (record.type === 'damaged')
    return createDamagedRow(record.id, formatZonedTime(record.events[0]?.at ?? '', timeZone));
  if (record.type !== 'action') return null;
  const qualifier = findStatusQualifier(record);
  const decider = findExportedDecider(record);
  return {
    time: formatZonedTime(record.created_at, timeZone),
    title: record.title,
    agent: record.agent_name,
    decider: decider ? `by ${DECIDER_PHRASES[decider]}` : '',
    status: qualifier ? 'qualified' : record.status,
    result: [
      getActionResultCode(record).replaceAll('_', ' '),
      qualifier,
      record.erased_at && 'content erased',
    ]
      .filter(Boolean)
      .join(', '),
    details: describeDetails(record, timeZone),
  };
}

function listValues(value: Json | undefined): string[] {
  if (value === undefined) return [];
  return typeof value === 'object' && value !== null
    ? Object.values(value).flatMap(listValues)
    : [String(value)];
}

/** The values that `row` shows, without labels or field names, in the form that `normaliseSearchText` gives. */
export function getSearchText({ time, title, agent, decider, result, details }: ReportRow): string {
  return normaliseSearchText([time, title, agent, decider, result, ...listValues(details)].join('\n'));
}

export function normaliseSearchText(text: string): string {
  return normaliseUnicode(text.replaceAll(/\p{Default_Ignorable_Code_Point}/gu, ''), 'NFKC').toLowerCase();
}
