/**
 * How the caller of a host-run action waits and reports. A hooked call is one whose proposer, an agent program's hook,
 * blocks until the decision. The gate reads the `hook` field only through these functions.
 */
import { Refusal } from '../refusal.ts';
import type { RunReference } from '../runs/run.ts';
import { formatIsoTimestamp, MINUTE_MS, SECOND_MS } from '../time.ts';
import { isOpen, type ActionSummary } from './action.ts';
import type { Proposal } from './proposal.ts';

/** The fields of an action that describe its caller: whether it blocks, its session and its sandboxed run. */
export type CallerFields = Pick<ActionSummary, 'hook' | 'session_id' | 'run'>;

/** The longest time for which Claude Code lets a foreground command run. */
export const OPTIONAL_REPORT_TIMEOUT_MS = 10 * MINUTE_MS;

/** The ending code of a hooked call that was allowed and whose result the program did not report. */
export const NOT_REPORTED = 'not_reported';

/** Such an outcome is unknown, but needs no finding and blocks no other action. A late report still settles it. */
export function isNotReported({ status, ending }: Pick<ActionSummary, 'status' | 'ending'>): boolean {
  return status === 'outcome_unknown' && ending?.code === NOT_REPORTED;
}

/** The hook has claimed the grant, so the program may be running the call. */
export function isAwaitingOptionalReport({ status, hook }: ActionSummary): boolean {
  return status === 'working' && hook !== undefined;
}

/** A claimed hooked call is excluded, because its program sends no event if the call is interrupted. */
export function belongsInInbox(action: ActionSummary): boolean {
  if (isAwaitingOptionalReport(action) || isNotReported(action)) return false;
  return isOpen(action.status) || action.status === 'outcome_unknown';
}

/** An agent program sends no event for a hooked call that is interrupted, so a missing report is normal. */
export function isReportOptional({ hook }: CallerFields): boolean {
  return hook !== undefined;
}

export function createCallerFields(
  { hook, session_id }: Proposal,
  nowMs: number,
  run?: RunReference,
): CallerFields {
  if (!hook) return pickCallerFields({ session_id, run });
  const deadline = formatIsoTimestamp(nowMs + hook.wait_seconds * SECOND_MS);
  return pickCallerFields({
    hook: { deadline, session_id: hook.session_id ?? session_id ?? null },
    run: run && hook.session_id ? { id: run.id, project: run.project } : run,
  });
}

export function pickCallerFields({ hook, session_id, run }: CallerFields): CallerFields {
  return { ...(hook && { hook }), ...(session_id && { session_id }), ...(run && { run }) };
}

/** For a `capability` that Countersign executes itself. */
export function checkNoCallerFields({ hook }: CallerFields, capability: string): void {
  if (hook)
    throw new Refusal('not_host_run', `hook: Countersign runs ${capability} itself. Omit this field.`);
}

/** The time at which the caller stops waiting for a decision. */
export function getCallerDeadlineMs({ hook }: CallerFields): number {
  return hook ? Date.parse(hook.deadline) : Infinity;
}
