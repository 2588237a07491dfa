/** The events that the plugin in `client/programs/opencode-plugin.ts` sends. */
import * as z from 'zod/mini';
import { parseOrRefuse } from '../../../shared/parse.ts';
import type { CallResult, HookProgram } from '../event.ts';
import { PLATFORM_SHELL_TOOL, translateCall } from '../operation.ts';
import { argumentsSchema, getFirstLine, identifierSchema, textSchema } from './fields.ts';

const eventSchema = z.object({
  event: z.enum(['tool.execute.before', 'tool.execute.after']),
  sessionID: identifierSchema,
  cwd: textSchema,
  tool: textSchema,
  args: argumentsSchema,
  /** Null for a command that was killed. */
  exit: z.optional(z.nullable(z.number())),
  error: z.optional(z.string()),
});

const rename = {
  filePath: 'file_path',
  oldString: 'old_string',
  newString: 'new_string',
  replaceAll: 'replace_all',
};
const TOOLS = {
  bash: { tool: PLATFORM_SHELL_TOOL, directoryArgument: 'workdir' },
  write: { tool: 'Write', rename },
  edit: { tool: 'Edit', rename },
  apply_patch: { tool: 'Patch', rename: { patchText: 'patch' } },
  webfetch: { tool: 'WebFetch' },
};

function parseResult({ exit, error }: z.infer<typeof eventSchema>): CallResult {
  if (error !== undefined) return { type: 'failed', message: getFirstLine(error) };
  if (exit === null) return { type: 'interrupted' };
  return exit ? { type: 'exited', exitCode: exit } : { type: 'succeeded' };
}

export const opencode: HookProgram = {
  parseEvent(json) {
    const event = parseOrRefuse(eventSchema, json, 'hook');
    const { tool, args: input, cwd } = event;
    const call = { sessionId: event.sessionID, operations: translateCall(TOOLS, { tool, input, cwd }) };
    return event.event === 'tool.execute.before'
      ? { ...call, type: 'before' }
      : { ...call, type: 'after', result: parseResult(event) };
  },
  createAllowReply: () => undefined,
};
