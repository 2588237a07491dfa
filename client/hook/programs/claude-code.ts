/** Claude Code's `PreToolUse`, `PostToolUse` and `PostToolUseFailure` events. */
import * as z from 'zod/mini';
import { parseOrRefuse } from '../../../shared/parse.ts';
import type { CallResult, HookProgram } from '../event.ts';
import { SHELL_TOOLS } from '../operation.ts';
import {
  argumentsSchema,
  getFirstLine,
  identifierSchema,
  isCountersignTool,
  joinSessionId,
  textSchema,
} from './fields.ts';

const eventSchema = z.object({
  hook_event_name: z.enum(['PreToolUse', 'PostToolUse', 'PostToolUseFailure']),
  session_id: z.optional(identifierSchema),
  agent_id: z.optional(identifierSchema),
  cwd: textSchema,
  tool_name: textSchema,
  tool_input: argumentsSchema,
  tool_use_id: textSchema,
  tool_response: z.optional(z.unknown()),
  error: z.optional(z.string()),
  is_interrupt: z.optional(z.boolean()),
});
type ClaudeCodeEvent = z.infer<typeof eventSchema>;

/** Cursor also runs the hooks in Claude Code's settings. Its calls pass here, and are gated by its own hook. */
const cursorEventSchema = z.union([
  z.object({ cursor_version: z.string() }),
  z.object({ hook_event_name: z.enum(['preToolUse', 'postToolUse', 'postToolUseFailure']) }),
]);

/** The members of a shell tool's response that say whether the command ran to its end. */
const shellResponseSchema = z.object({
  interrupted: z.optional(z.boolean()),
  backgroundTaskId: z.optional(z.string()),
});

const EXIT_CODE_PATTERN = /^(?:Exit|Command exited with non-zero status) code (-?\d+)/;

function parseResult(event: ClaudeCodeEvent): CallResult {
  const isShellTool = SHELL_TOOLS.has(event.tool_name);
  const response = isShellTool ? shellResponseSchema.safeParse(event.tool_response).data : undefined;
  if (event.is_interrupt || response?.interrupted) return { type: 'interrupted' };
  if (event.hook_event_name === 'PostToolUse') {
    // `backgroundTaskId` also covers a command that the user or a timeout moved to the background.
    const isBackground =
      event.tool_input['run_in_background'] === true ||
      event.tool_name === 'Monitor' ||
      response?.backgroundTaskId;
    return { type: isBackground ? 'backgrounded' : 'succeeded' };
  }
  const message = getFirstLine(event.error);
  const exitCode = isShellTool ? EXIT_CODE_PATTERN.exec(message)?.[1] : undefined;
  return exitCode ? { type: 'exited', exitCode: Number(exitCode) } : { type: 'failed', message };
}

export const claudeCode: HookProgram = {
  parseEvent(json) {
    if (cursorEventSchema.safeParse(json).success) return { type: 'ignored' };
    const event = parseOrRefuse(eventSchema, json, 'hook');
    const { tool_name: tool, tool_input: input, cwd } = event;
    if (isCountersignTool(tool, 'mcp__', '__')) return { type: 'ignored' };
    const call = {
      callKey: `claude-code:${event.tool_use_id}`,
      sessionId: joinSessionId(event.session_id, event.agent_id),
      operations: [{ tool, input, cwd }],
    };
    return event.hook_event_name === 'PreToolUse'
      ? { ...call, type: 'before', isUnreported: tool === 'Monitor' }
      : { ...call, type: 'after', result: parseResult(event) };
  },
  createAllowReply: ({ reason }) => ({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'allow',
      permissionDecisionReason: reason,
    },
  }),
};
