import { stringify, type Options } from 'csv-stringify/sync';
import type { Json } from '../../shared/json.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { toZonedTimestamp } from '../../shared/time-zone.ts';
import { findExportedDecider } from '../../shared/export/decider.ts';
import {
  describeMissingContent,
  describeOutcome,
  describeRules,
  findStatusQualifier,
} from '../../shared/export/describe.ts';
import type { Entry } from '../../shared/export/format.ts';

type Row = Extract<Entry, { type: 'action' }>;

function formatTimeCell(time: string | undefined, timeZone: string): string | undefined {
  return time && toZonedTimestamp(time, timeZone);
}

/** A new column goes last, so that a program that reads by index keeps working. */
const COLUMNS: Record<string, (row: Row, timeZone: string) => Json | undefined> = {
  id: (row) => row.id,
  proposed_at: (row, timeZone) => formatTimeCell(row.created_at, timeZone),
  status: (row) => row.status,
  ending: (row) => row.ending?.code,
  capability: (row) => row.capability,
  title: (row) => row.title,
  target: (row) => row.target,
  agent: (row) => row.agent_name,
  agent_id: (row) => row.agent_id,
  mission_id: (row) => row.mission_id,
  decided_by: (row) => row.decided_by,
  decision: (row) => row.chain?.decision?.outcome,
  decided_at: (row, timeZone) => formatTimeCell(row.chain?.decision?.decided_at, timeZone),
  completed_at: (row, timeZone) => formatTimeCell(row.chain?.receipt?.completed_at, timeZone),
  confirmed_by: (row) => row.chain?.receipt?.result['confirmed_by'] ?? (row.finding && 'principal_finding'),
  receipt_id: (row) => row.chain?.receipt?.receipt_id,
  input_hash: (row) => row.chain?.action.input_hash,
  result: (row) => row.chain?.receipt?.result,
  outcomes: (row) => row.outcomes.map(describeOutcome).join(', '),
  supersedes: (row) => row.supersedes,
  superseded_by: (row) => row.superseded_by,
  reason: (row) => row.reason,
  message: (row) => row.ending?.message,
  status_qualifier: findStatusQualifier,
  content: describeMissingContent,
  erased_at: (row, timeZone) => formatTimeCell(row.erased_at, timeZone),
  time_zone: (_row, timeZone) => timeZone,
  decider: findExportedDecider,
  rules: (row) => describeRules(row).join('. '),
};

/** Every cell is quoted, so that a locale that splits at semicolons cannot start a new cell inside one. */
const OPTIONS: Options = { quoted: true, record_delimiter: 'windows' };

/** A spreadsheet takes these for the start of a formula, even after spaces or on a later line of a cell. */
const FORMULA = /(?<=^|[\r\n;\t])(?=[^\S\r\n\t]*[=+\-@＝＋－＠])/g;

function formatCell(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return markHiddenCharacters(typeof value === 'string' ? value : JSON.stringify(value)).replace(
    FORMULA,
    "'",
  );
}

/** One row for each action. The byte-order mark makes Excel read it as UTF-8. Nothing in it is signed. */
export async function* generateCsvLines(
  entries: AsyncIterable<Entry>,
  timeZone: string,
): AsyncGenerator<string> {
  const readers = Object.values(COLUMNS);
  yield stringify([Object.keys(COLUMNS)], { record_delimiter: 'windows', bom: true });
  for await (const entry of entries) {
    if (entry.type === 'action')
      yield stringify([readers.map((readCell) => formatCell(readCell(entry, timeZone)))], OPTIONS);
    if (entry.type === 'damaged') {
      const values = [entry.id, formatTimeCell(entry.events[0]?.at, timeZone), 'damaged'];
      yield stringify([readers.map((_, column) => formatCell(values[column]))], OPTIONS);
    }
  }
}
