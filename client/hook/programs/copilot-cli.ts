/** Copilot CLI's `preToolUse`, `permissionRequest`, `postToolUse` and `postToolUseFailure` events. */
import * as z from 'zod/mini';
import type { JsonObject } from '../../../shared/json.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { parseStrictJson } from '../../../shared/protocol/strict-json.ts';
import type { CallResult, HookProgram } from '../event.ts';
import { translateCall } from '../operation.ts';
import { argumentsSchema, getFirstLine, identifierSchema, isCountersignTool, textSchema } from './fields.ts';

/** Only `permissionRequest` names itself. The other events differ in their members. */
const eventSchema = z.object({
  hookName: z.optional(z.string()),
  sessionId: z.optional(identifierSchema),
  cwd: textSchema,
  toolName: textSchema,
  /** Text is a patch, or JSON from an earlier version. */
  toolArgs: z.optional(z.union([argumentsSchema, z.string()])),
  toolInput: z.optional(argumentsSchema),
  toolResult: z.optional(z.object({ resultType: z.string(), textResultForLlm: z.optional(z.string()) })),
  error: z.optional(z.string()),
});
type CopilotEvent = z.infer<typeof eventSchema>;

/** VS Code also runs the hooks in Copilot CLI's directory, with events of its own. Its calls pass. */
const vscodeEventSchema = z.object({ hook_event_name: z.string(), tool_name: z.string() });

const rename = { path: 'file_path', file_text: 'content', old_str: 'old_string', new_str: 'new_string' };
const TOOLS = {
  bash: { tool: 'Bash' },
  powershell: { tool: 'PowerShell' },
  create: { tool: 'Write', rename },
  edit: { tool: 'Edit', rename },
  apply_patch: { tool: 'Patch', rename: { input: 'patch' } },
  web_fetch: { tool: 'WebFetch' },
};

function parseArguments({ toolArgs, toolInput }: CopilotEvent): JsonObject {
  const value = toolArgs ?? toolInput;
  if (typeof value === 'string' && !value.startsWith('{')) return { input: value };
  const json = typeof value === 'string' ? parseStrictJson(value) : value;
  return parseOrRefuse(argumentsSchema, json, 'hook.toolArgs');
}

function parseResult({ toolName, toolResult, error }: CopilotEvent): CallResult {
  if (toolResult?.resultType !== 'success') return { type: 'failed', message: getFirstLine(error) };
  if (toolName !== 'bash' && toolName !== 'powershell') return { type: 'succeeded' };
  const exitCode = /exit code (-?\d+)>\s*$/.exec(toolResult.textResultForLlm?.slice(-100) ?? '')?.[1];
  if (exitCode === undefined) return { type: 'backgrounded' };
  return exitCode === '0' ? { type: 'succeeded' } : { type: 'exited', exitCode: Number(exitCode) };
}

export const copilotCli: HookProgram = {
  parseEvent(json) {
    if (vscodeEventSchema.safeParse(json).success) return { type: 'ignored' };
    const event = parseOrRefuse(eventSchema, json, 'hook');
    const { toolName: tool, cwd, sessionId } = event;
    if (isCountersignTool(tool, '', '-')) return { type: 'ignored' };
    const call = { sessionId, operations: translateCall(TOOLS, { tool, input: parseArguments(event), cwd }) };
    if (event.toolResult || event.error !== undefined)
      return { ...call, type: 'after', result: parseResult(event) };
    return { ...call, type: event.hookName === 'permissionRequest' ? 'permission' : 'before' };
  },
  createAllowReply: ({ event, reason }): JsonObject =>
    event.type === 'permission'
      ? { behavior: 'allow' }
      : { permissionDecision: 'allow', permissionDecisionReason: reason },
  createDenyReply: (reason) => ({ permissionDecision: 'deny', permissionDecisionReason: reason }),
};
