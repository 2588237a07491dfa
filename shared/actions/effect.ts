/** What a receipt's result and an outcome say, read in one way by History, the report and the CSV. */
import type { JsonObject } from '../json.ts';
import type { Outcome } from '../protocol/objects.ts';

/** Whether the provider refused some of the recipients. */
export function isPartialResult(result: JsonObject | undefined): boolean {
  const refused = result?.['refused'];
  return Array.isArray(refused) && refused.length > 0;
}

/** The principal recorded `outcome` by hand, and nothing observed it. */
export function isStatement(outcome: Outcome): boolean {
  return outcome.evidence['recorded_by'] === 'principal';
}
