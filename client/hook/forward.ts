/** Sends an unparsed event to the app, where the code that answers it is already loaded and compiled. */
import type { JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { HookProgramName } from '../../shared/setup/setup.ts';
import type { Transport } from '../transport.ts';
import type { AnswerOptions } from './answer.ts';
import { createAppClosedRefusal } from './failure.ts';

export const HOOK_EVENTS_PATH = '/v1/hook-events';
/** A larger event is parsed by the hook, so that it does not block the app's main thread. */
export const MAX_FORWARDED_EVENT_BYTES = 256 * 1024;

export interface ForwardedEvent extends Omit<AnswerOptions, 'signal'> {
  readonly program: HookProgramName;
  /** The hook's `process.platform`, which determines the syntax of paths and the shell. */
  readonly platform: string;
  /** The hook's standard input, in base64. */
  readonly event: string;
}

export interface HookAnswer {
  /** The hook's standard output. */
  readonly reply?: JsonObject;
  readonly has_tool_run: boolean;
}

/** Returns undefined if the app did nothing with `input`, which the caller must then answer itself. */
export async function forwardEvent(
  transport: Transport,
  input: Buffer,
  { program, wait, mission, mark, signal }: AnswerOptions & Pick<ForwardedEvent, 'program'>,
): Promise<HookAnswer | undefined> {
  if (input.length > MAX_FORWARDED_EVENT_BYTES) return undefined;
  const body: ForwardedEvent = {
    program,
    wait,
    mission,
    mark,
    platform: process.platform,
    event: input.toString('base64'),
  };
  try {
    return (await transport.requestJson<{ answer?: HookAnswer }>('POST', HOOK_EVENTS_PATH, { body, signal }))
      .answer;
  } catch (error) {
    throw error instanceof Refusal && error.code === 'connection_lost' ? createAppClosedRefusal() : error;
  }
}
