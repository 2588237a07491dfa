/** Answers one hook event, in the app, in the hook's own process or in the MCP bridge. */
import { isAbsolute } from 'node:path';
import type { JsonObject } from '../../shared/json.ts';
import type { Client } from '../client.ts';
import { reportCall } from './after.ts';
import { authoriseCall, isCallAuthorised, type AuthoriseOptions } from './before.ts';
import type { HookEvent, HookProgram } from './event.ts';
import { isEditTool } from './file-edit.ts';

export interface AnswerOptions extends AuthoriseOptions {
  readonly mark?: string;
}

/** Returns the reply for the program, if it needs one. Throws if the call must be blocked, or its report failed. */
export async function answerEvent(
  client: Client,
  program: HookProgram,
  event: HookEvent,
  options: AnswerOptions,
): Promise<JsonObject | undefined> {
  const { mark } = options;
  if (event.type === 'before') {
    const ids = await authoriseCall(client, event, options);
    return program.createAllowReply({ event, mark, reason: `Allowed by Countersign as ${ids.join(', ')}.` });
  }
  if (event.type === 'permission' && (await isCallAuthorised(client, event)))
    return program.createAllowReply({ event, mark, reason: 'Allowed by Countersign.' });
  if (event.type === 'after') await reportCall(client, event);
  return undefined;
}

/**
 * Whether `answerEvent` could read a file or depend on the working directory. Only a process with the agent's own
 * permissions may answer such an event.
 */
export function needsAgentFileSystem(event: HookEvent): boolean {
  if (event.type === 'ignored') return false;
  if (event.operations.some(({ cwd, dependsOnProcessCwd }) => dependsOnProcessCwd || !isAbsolute(cwd)))
    return true;
  // The action under the call's key may be a file edit, whatever tool the event names.
  if (event.type === 'after') return event.result.type === 'failed' || event.result.type === 'interrupted';
  return event.type === 'before' && event.operations.some(({ tool }) => isEditTool(tool));
}
