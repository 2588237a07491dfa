import type { ActionAnswer, Proposal, Report } from '../shared/actions/proposal.ts';
import { toWellFormedJson, type Json, type JsonObject } from '../shared/json.ts';
import { LIMITS } from '../shared/limits.ts';
import { getErrorMessage, Refusal, UncheckedRefusal } from '../shared/refusal.ts';
import { getLastKnownAnswer, type Client, type ProposeOptions, type WaitOptions } from './client.ts';

export interface GuardOptions
  extends Omit<Proposal, 'capability' | 'input' | 'hook'>, Omit<ProposeOptions, 'join'> {}

/** Throw it from a guarded function to say that nothing happened. Any other error is an unknown outcome. */
export class NoEffect extends Error {
  override readonly name = 'NoEffect';
}

/**
 * A guarded call did not run the function. The code is the ending's, such as `rejected` or `expired`, or else
 * the action's status: `awaiting_approval`, or, after an earlier call claimed it, `working`, `outcome_unknown`, or
 * `completed` by the principal's finding.
 */
export class NotRun extends UncheckedRefusal {
  readonly answer: ActionAnswer;

  constructor(answer: ActionAnswer) {
    const { status } = answer.execution;
    super((status === 'revoked' && answer.ending?.code) || status, answer.message, 409);
    this.answer = answer;
  }
}

/**
 * Wraps a function as a declared host-run class: propose, wait, claim the grant, run, report. The function gets
 * the input that was approved, which the principal may have edited. A call that repeats an idempotency key never
 * runs it again: it returns the first call's result, or throws `NotRun`.
 */
export function guard<Input extends JsonObject, Output extends Json | void>(
  client: Client,
  capability: string,
  run: (input: Input, approved: { readonly execution_id: string }) => Output | Promise<Output>,
): (input: Input, options?: GuardOptions) => Promise<Output> {
  return async (input, { wait = Infinity, signal, traceparent, ...proposalFields } = {}) => {
    const proposed = await client.propose(
      { ...proposalFields, capability, input },
      { wait: 0, signal, traceparent },
    );
    const answer = await waitForDecision(client, proposed, { wait, signal });
    if (answer.execution.status !== 'approved') return getEarlierResult(answer) as Output;

    const { execution_id } = answer.execution;
    let claimed: ActionAnswer;
    try {
      claimed = await client.claim(execution_id);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'already_claimed')) throw error;
      return getEarlierResult(await client.action(execution_id)) as Output;
    }
    let value: Output;
    try {
      value = await run(claimed.execution.input as Input, { execution_id });
    } catch (error) {
      await sendReport(client, execution_id, createFailureReport(error));
      throw error;
    }
    await sendReport(client, execution_id, {
      status: 'completed',
      output: { value: value as Json | undefined },
    });
    return value;
  };
}

/** Waits until the action is decided. If the app closes first, returns `proposed` marked `disconnected`. */
export async function waitForDecision(
  client: Client,
  proposed: ActionAnswer,
  waitOptions: WaitOptions,
): Promise<ActionAnswer> {
  if (!isUndecided(proposed)) return proposed;
  return client
    .action(proposed.execution.execution_id, waitOptions)
    .catch((error: unknown) => getLastKnownAnswer(proposed, error));
}

/** Returns the value that an earlier call reported. Throws `NotRun` if there is no receipt, as after a finding. */
function getEarlierResult(answer: ActionAnswer): Json | undefined {
  if (!answer.receipt) throw new NotRun(answer);
  return answer.execution.result_preview?.['value'];
}

/** Whether the action awaits approval or is queued in an approved set. A claimed action counts as decided. */
export function isUndecided({ execution: { status } }: ActionAnswer): boolean {
  return status === 'awaiting_approval' || status === 'queued';
}

function createFailureReport(error: unknown): Report {
  return {
    status: error instanceof NoEffect ? 'failed_safe' : 'outcome_unknown',
    message: getErrorMessage(error).slice(0, LIMITS.noteCharacters),
  };
}

/** Replaces a transport error with `unreported`: "nothing was sent" would be false, since the function has run. */
async function sendReport(client: Client, id: string, outcome: Report): Promise<void> {
  try {
    await client.report(id, toWellFormedJson(outcome));
  } catch (error) {
    const refusal = new Refusal(
      'unreported',
      `The function ran (${outcome.status}), but that could not be reported, so ${id} has no receipt. Do not run it again; ask the principal to record what happened.`,
    );
    throw Object.assign(refusal, { cause: error });
  }
}
