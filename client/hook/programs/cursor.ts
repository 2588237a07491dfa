/** Cursor's `preToolUse`, `postToolUse` and `postToolUseFailure` events. */
import * as z from 'zod/mini';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { CallResult, HookProgram } from '../event.ts';
import { PLATFORM_SHELL_TOOL, translateCall } from '../operation.ts';
import { argumentsSchema, getFirstLine, getOutputText, identifierSchema, textSchema } from './fields.ts';

const eventSchema = z.object({
  hook_event_name: z.enum(['preToolUse', 'postToolUse', 'postToolUseFailure']),
  conversation_id: z.optional(identifierSchema),
  /** Often empty. */
  cwd: z.optional(z.string()),
  workspace_roots: z.optional(z.array(z.string())),
  tool_name: textSchema,
  tool_input: argumentsSchema,
  /** For a command, JSON text with `exitCode`. */
  tool_output: z.optional(z.unknown()),
  error_message: z.optional(z.string()),
  is_interrupt: z.optional(z.boolean()),
});

/** Cursor's versions spell these arguments in both ways. */
const rename = { path: 'file_path', file_path: 'file_path', contents: 'content', content: 'content' };
const TOOLS = {
  Shell: {
    tool: PLATFORM_SHELL_TOOL,
    rename: { working_directory: 'cwd', cwd: 'cwd' },
    directoryArgument: 'cwd',
  },
  Write: { tool: 'Write', rename },
  StrReplace: { tool: 'Edit', rename },
  Delete: { tool: 'Delete', rename },
};

function parseResult(event: z.infer<typeof eventSchema>): CallResult {
  if (event.is_interrupt) return { type: 'interrupted' };
  if (event.hook_event_name === 'postToolUseFailure')
    return { type: 'failed', message: getFirstLine(event.error_message) };
  const output = event.tool_name === 'Shell' ? getOutputText(event.tool_output) : '';
  const exitCode = Number(/[{,]\s*"exitCode":\s*(-?\d+)/.exec(output)?.[1]);
  return exitCode ? { type: 'exited', exitCode } : { type: 'succeeded' };
}

export const cursor: HookProgram = {
  parseEvent(json) {
    const event = parseOrRefuse(eventSchema, json, 'hook');
    const { tool_name: tool, tool_input: input } = event;
    // On Windows a root is written as `/c:/project`.
    const cwd = event.cwd || event.workspace_roots?.[0]?.replace(/^\/(?=[a-z]:)/i, '');
    if (!cwd) throw new Refusal('invalid_input', 'hook: cwd and workspace_roots are empty. Open a folder.');
    const call = { sessionId: event.conversation_id, operations: translateCall(TOOLS, { tool, input, cwd }) };
    return event.hook_event_name === 'preToolUse'
      ? { ...call, type: 'before' }
      : { ...call, type: 'after', result: parseResult(event) };
  },
  createAllowReply: () => ({ permission: 'allow' }),
  createDenyReply: (reason) => ({ permission: 'deny', user_message: reason, agent_message: reason }),
};
