import type { ActionDetail } from '../../shared/actions/action.ts';
import { isPartialResult } from '../../shared/actions/effect.ts';
import type { JsonObject } from '../../shared/json.ts';

/** Returns the `summary` field of a receipt's result or an outcome's evidence. */
export function getResultSummary(result: JsonObject | undefined): string | undefined {
  const summary = result?.['summary'];
  return typeof summary === 'string' ? summary : undefined;
}

/** Whether the provider accepted only some of the recipients. */
export function isPartlyRefused(action: ActionDetail): boolean {
  return isPartialResult(action.authority?.receipt?.result);
}
