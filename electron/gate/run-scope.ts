/** Keeps the actions of sandboxed runs apart from those of the same agent's other tokens. */
import type { ActionRecord } from '../../shared/actions/action.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { RunReference } from '../../shared/runs/run.ts';

/** A run sees only the actions of runs in its project, because others may quote files that its sandbox hides. */
export function isVisibleToRun(run: RunReference | undefined, action: ActionRecord): boolean {
  return run === undefined || action.run?.project === run.project;
}

/** Otherwise a command that was allowed because of a sandbox could run outside it, with a receipt that denies that. */
export function checkSameRun({ run }: Caller, action: ActionRecord): void {
  if (run?.id === action.run?.id) return;
  throw new Refusal(
    'run_required',
    `Only the sandboxed run that proposed ${action.id} can claim or report it.`,
  );
}
