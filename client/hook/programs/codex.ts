/** Codex's `PreToolUse`, `PermissionRequest` and `PostToolUse` events. */
import * as z from 'zod/mini';
import { parseOrRefuse } from '../../../shared/parse.ts';
import type { CallResult, HookProgram } from '../event.ts';
import { PLATFORM_SHELL_TOOL, translateCall } from '../operation.ts';
import {
  argumentsSchema,
  getOutputText,
  identifierSchema,
  isCountersignTool,
  joinSessionId,
  textSchema,
} from './fields.ts';

const eventSchema = z.object({
  hook_event_name: z.enum(['PreToolUse', 'PermissionRequest', 'PostToolUse']),
  session_id: z.optional(identifierSchema),
  agent_id: z.optional(identifierSchema),
  cwd: textSchema,
  tool_name: textSchema,
  tool_input: argumentsSchema,
  tool_response: z.optional(z.unknown()),
  tool_target_is_remote: z.optional(z.boolean()),
});

const TOOLS = {
  Bash: { tool: PLATFORM_SHELL_TOOL },
  apply_patch: { tool: 'Patch', rename: { command: 'patch', description: null } },
};

/** Codex gives the exit code of a patch. For a command it gives only the output. */
function parseResult({ tool_name, tool_response }: z.infer<typeof eventSchema>): CallResult {
  const isFailed = tool_name === 'apply_patch' && /^Exit code: (?!0\b)/.test(getOutputText(tool_response));
  return isFailed ? { type: 'failed', message: 'The patch failed.' } : { type: 'succeeded' };
}

export const codex: HookProgram = {
  parseEvent(json) {
    const event = parseOrRefuse(eventSchema, json, 'hook');
    const { tool_name: tool, tool_input: input, cwd } = event;
    if (isCountersignTool(tool, 'mcp__', '__')) return { type: 'ignored' };
    const call = {
      sessionId: joinSessionId(event.session_id, event.agent_id),
      // A diff of a local file would misrepresent a patch of a remote one.
      operations: translateCall(event.tool_target_is_remote ? {} : TOOLS, { tool, input, cwd }),
    };
    if (event.hook_event_name === 'PostToolUse')
      return { ...call, type: 'after', result: parseResult(event) };
    return { ...call, type: event.hook_event_name === 'PreToolUse' ? 'before' : 'permission' };
  },
  // Codex counts an explicit `allow` from `PreToolUse` as a failure of the hook.
  createAllowReply: ({ event }) =>
    event.type === 'permission'
      ? { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } }
      : undefined,
};
