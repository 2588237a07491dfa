/** The app's side of `forward.ts`. */
import { createClient } from '../client.ts';
import type { Transport } from '../transport.ts';
import { answerEvent, needsAgentFileSystem } from './answer.ts';
import type { HookEvent } from './event.ts';
import type { ForwardedEvent, HookAnswer } from './forward.ts';
import { HOOK_PROGRAM_LOADERS } from './programs/index.ts';
import { readEvent } from './read-event.ts';

/** Returns undefined, before any request through `transport`, if the hook's own process must answer the event. */
export async function answerForwardedEvent(
  transport: Pick<Transport, 'requestJson'>,
  forwarded: ForwardedEvent,
  signal: AbortSignal,
): Promise<HookAnswer | undefined> {
  if (forwarded.platform !== process.platform) return undefined;
  const program = await HOOK_PROGRAM_LOADERS[forwarded.program]();
  let event: HookEvent;
  try {
    event = readEvent(program, Buffer.from(forwarded.event, 'base64'));
  } catch {
    // The error may quote the event, so it must not reach the app's log. The hook's own parse reports it.
    return undefined;
  }
  // The requests for a patch of many files would bypass the API's rate limit.
  const hasManyOperations = event.type !== 'ignored' && event.operations.length > 1;
  if (hasManyOperations || needsAgentFileSystem(event)) return undefined;
  const reply = await answerEvent(createClient(transport), program, event, { ...forwarded, signal });
  return { reply, has_tool_run: event.type === 'after' };
}
