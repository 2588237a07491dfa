/** Verifies a file of any size: one chain, many chains, or an export. */
import type { JsonObject } from '../json.ts';
import { jsonObjectSchema } from '../protocol/objects.ts';
import { parseStrictJson, RECORD_JSON } from '../protocol/strict-json.ts';
import { Refusal } from '../refusal.ts';
import type { Audit } from './audit.ts';
import { createChainsAudit } from './chains-audit.ts';
import type { RecordCheckResult, CheckerSetup } from './check-result.ts';
import { createProblem, quoteValue, type Problem } from './problem.ts';
import { ProblemCollector, createUnconfirmedVerdict, type VerificationReport } from './report.ts';
import { countLines, findNextBoundary } from './split.ts';
import type { Pins } from './trust.ts';

/** Checks texts of whole records, and gives their results in the same order. */
export type CheckAll = (
  texts: AsyncIterable<string>,
  setup: CheckerSetup,
) => AsyncIterable<readonly RecordCheckResult[]>;

/** Twice the largest request, for a payload that is all escapes or is indented. */
const MAX_RECORD_CHARACTERS = 96 * 1024 * 1024;
/** The length of a chunk's tail that is searched for a record boundary before the whole chunk is. */
const TAIL_CHARACTERS = 16 * 1024;
/** A boundary may straddle two chunks. */
const OVERLAP_CHARACTERS = 16;

/** Regroups chunks of text so that each ends where a record ends. */
async function* regroupAtBoundaries(
  chunks: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<string> {
  let buffered = '';
  let overlap = '';
  for await (const chunk of chunks) {
    let boundaryIndex = findNextBoundary(chunk, chunk.length - TAIL_CHARACTERS);
    if (boundaryIndex < 0) boundaryIndex = findNextBoundary(overlap + chunk, 0) - overlap.length;
    if (boundaryIndex < 0) buffered += chunk;
    else {
      yield buffered + chunk.slice(0, boundaryIndex);
      buffered = chunk.slice(boundaryIndex);
    }
    overlap = chunk.slice(-OVERLAP_CHARACTERS);
    if (buffered.length > MAX_RECORD_CHARACTERS) {
      throw new Refusal('too_large', 'One record is over 96 MB. Put each chain on a line of its own.');
    }
  }
  yield buffered;
}

function createUnreadableReport(problems: readonly Problem[]): VerificationReport {
  const collector = new ProblemCollector();
  collector.add(problems, 1);
  const unknown = createUnconfirmedVerdict('The file could not be read.');
  return collector.createReport(
    { integrity: unknown, signer: unknown, completeness: unknown },
    { fingerprints: [], count: 0, export: null },
  );
}

function createNotEvidenceError(reason: string): Refusal {
  return new Refusal('not_evidence', `This is not a chain, an export or a report: ${reason}.`);
}

/** Selects the audit from the first record. The export audit is loaded only for an export. */
async function createAudit(first: string, pins: Pins, errorLimit?: number): Promise<Audit | Problem[]> {
  if (first.trim() === '') throw new Refusal('empty', 'The file is empty, so there is nothing to verify.');
  if (!/^\s*[{[]/.test(first))
    throw createNotEvidenceError(
      `it starts with ${quoteValue(first.trim().slice(0, 20))}, which is not JSON`,
    );
  const value = parseStrictJson(first, RECORD_JSON);
  const firstValue: unknown = Array.isArray(value) ? value[0] : value;
  if (!jsonObjectSchema.validate(firstValue)) throw createNotEvidenceError('it holds no object');
  const { type, schema, keys, receipt } = firstValue as JsonObject;
  if (receipt === undefined && type !== undefined) {
    if (firstValue !== value)
      throw createNotEvidenceError('an export’s records must follow one another, not stand in a list');
    return (await import('./export-audit.ts')).createExportAudit(value, pins, errorLimit);
  }
  if (receipt === undefined && (schema ?? keys) !== undefined) {
    throw createNotEvidenceError(
      'it is one object, and a chain has action, grant, decision, policy, payload and receipt',
    );
  }
  return createChainsAudit(pins, errorLimit);
}

async function* prependText(first: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield first;
  yield* rest;
}

async function verifyRecords(
  texts: AsyncGenerator<string>,
  pins: Pins,
  checkAll: CheckAll,
  errorLimit?: number,
): Promise<VerificationReport> {
  const start = ((await texts.next()).value as string | undefined) ?? '';
  const firstEndIndex = findNextBoundary(start, 0);
  const first = firstEndIndex < 0 ? start : start.slice(0, firstEndIndex);
  const audit = await createAudit(first, pins, errorLimit);
  if (Array.isArray(audit)) return createUnreadableReport(audit);

  const header = audit.setup.kind === 'export' ? first : '';
  let line = 1 + countLines(header);
  let lastLine = 1;
  for await (const results of checkAll(prependText(start.slice(header.length), texts), audit.setup)) {
    for (const checked of results) {
      audit.addRecord(checked, line);
      lastLine = line;
      line += checked.lines;
    }
  }
  return audit.createReport(lastLine);
}

/**
 * A `Refusal` from reading the chunks becomes the report's problem. Any other error is thrown. `errorLimit` is the
 * number of problems that the report lists.
 */
export async function verifyStream(
  chunks: AsyncIterable<string> | Iterable<string>,
  pins: Pins,
  checkAll: CheckAll,
  errorLimit?: number,
): Promise<VerificationReport> {
  const texts = regroupAtBoundaries(chunks);
  try {
    return await verifyRecords(texts, pins, checkAll, errorLimit);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return createUnreadableReport([createProblem('shape', error.code, '', error.message)]);
  } finally {
    await texts.return(undefined);
  }
}
