import type { RecordCheckResult, CheckerSetup } from './check-result.ts';
import { createProblem, quoteValue, type Problem } from './problem.ts';
import type { VerificationReport } from './report.ts';

/** The checks that span records. It receives each record's result once, in file order. */
export interface Audit {
  readonly setup: CheckerSetup;
  addRecord(checked: RecordCheckResult, line: number): void;
  /** `line` is the file's last. */
  createReport(line: number): VerificationReport;
}

/** An action may appear once in a file, and so may a grant. */
export class DuplicateDetector {
  readonly #actions = new Set<string>();
  readonly #grants = new Set<string>();

  has(actionId: string): boolean {
    return this.#actions.has(actionId);
  }

  checkUnique({ id, grantId }: RecordCheckResult): Problem[] {
    const isDuplicate = (seen: Set<string>, name: string): boolean => seen.size === seen.add(name).size;
    if (id !== undefined && isDuplicate(this.#actions, id)) {
      const message = `The execution ${quoteValue(id)} is in the file twice.`;
      return [createProblem('authority', 'execution_repeated', '/action/execution_id', message)];
    }
    if (grantId !== undefined && isDuplicate(this.#grants, grantId)) {
      const message = `The grant ${quoteValue(grantId)} was already used by another execution in the file.`;
      return [createProblem('authority', 'grant_reused', '/grant/grant_id', message)];
    }
    return [];
  }
}
