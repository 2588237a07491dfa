/** The calls that are under way, and the conversion of a call's reply into an effect. */
import type { ProgressUpdate } from '../../../shared/actions/proposal.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { InputResponse } from '../../../shared/providers/mcp/input-requests.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { digestJsonAsync, yieldIfLargeJson } from '../../large-json.ts';
import type { Confirmed, Effect, Unconfirmed } from '../provider.ts';
import { raceWithAbort } from './abort.ts';

export interface ActiveCall {
  readonly execution_id: string;
  /** Ends the wait and notifies the server. */
  readonly signal: AbortSignal;
  readonly reportProgress: (progress: ProgressUpdate) => void;
  /** How each request for input was answered, and by whom. It goes into the receipt. */
  readonly inputResponses: { action: InputResponse['action']; by: string }[];
}

/** Registers a call for as long as `run` lasts. */
export type TrackCall = (executionId: string, run: (call: ActiveCall) => Promise<Effect>) => Promise<Effect>;

export type Reply<Result> = { readonly kind: 'answered'; readonly result: Result } | Unconfirmed;

interface CallSteps<Connection, Result> {
  /** A `Refusal` here proves that nothing was sent. */
  readonly connect: () => Promise<Connection>;
  readonly send: (connection: Connection) => Promise<Reply<Result>>;
}

export async function sendCall<Connection, Result>(
  { signal }: ActiveCall,
  { connect, send }: CallSteps<Connection, Result>,
): Promise<Reply<Result>> {
  let connection: Connection;
  try {
    connection = await raceWithAbort(connect(), signal);
  } catch (error) {
    if (error instanceof Refusal) return { kind: 'no_effect', code: error.code, message: error.message };
    throw error;
  }
  const reply = await send(connection);
  await yieldIfLargeJson(reply);
  if (!signal.aborted || reply.kind === 'answered') return reply;
  const { code, message } = signal.reason as Refusal;
  return { kind: 'unknown', code, message };
}

export async function createConfirmedEffect(
  server: string,
  signal: string,
  output: JsonObject,
  { inputResponses }: ActiveCall,
): Promise<Confirmed> {
  const result = {
    summary: `${server} answered without an error.`,
    output_digest: await digestJsonAsync(output),
    ...(inputResponses.length > 0 && { input_responses: inputResponses }),
  };
  return { kind: 'confirmed', signal, result, output };
}
