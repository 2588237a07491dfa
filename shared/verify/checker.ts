/** The checks that need only one record. They take nearly all of the time, and can run on any thread. */
import type { Json } from '../json.ts';
import { parseForDigests } from '../protocol/compact-json.ts';
import { RECORD_JSON } from '../protocol/strict-json.ts';
import { Refusal } from '../refusal.ts';
import { createChainCheck } from './chain-check.ts';
import type { RecordCheckResult, CheckerSetup, CheckerBackend } from './check-result.ts';
import { createProblem } from './problem.ts';
import { countLines, splitRecords } from './split.ts';

/** Checks a text of whole records. */
export type Checker = (text: string) => RecordCheckResult[];

export async function createChecker(setup: CheckerSetup, backend: CheckerBackend = {}): Promise<Checker> {
  const checkValue =
    setup.kind === 'chains'
      ? createChainCheck(setup, backend)
      : (await import('./record-check.ts')).createRecordCheck(setup.keys, setup.withPayloads, backend);
  const checkText = (text: string): RecordCheckResult[] => {
    const lines = countLines(text);
    try {
      const value = parseForDigests(text, RECORD_JSON);
      const values =
        Array.isArray(value) && value.length > 0 && setup.kind === 'chains' ? (value as Json[]) : [value];
      return values.map((item, index) => ({
        lines: index === values.length - 1 ? lines : 0,
        ...checkValue(item),
      }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return [{ lines, problems: [createProblem('shape', error.code, '', error.message)] }];
    }
  };
  return (text) => splitRecords(text).flatMap(checkText);
}
