/** Gemini CLI's `BeforeTool` and `AfterTool` events. */
import * as z from 'zod/mini';
import type { JsonObject } from '../../../shared/json.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import type { CallResult, HookProgram } from '../event.ts';
import { PLATFORM_SHELL_TOOL, SHELL_TOOLS, translateCall } from '../operation.ts';
import {
  argumentsSchema,
  getFirstLine,
  getOutputText,
  identifierSchema,
  isCountersignTool,
  textSchema,
} from './fields.ts';

const eventSchema = z.object({
  hook_event_name: z.enum(['BeforeTool', 'AfterTool']),
  session_id: z.optional(identifierSchema),
  cwd: textSchema,
  tool_name: textSchema,
  tool_input: argumentsSchema,
  tool_response: z.optional(
    z.object({ llmContent: z.optional(z.unknown()), error: z.optional(z.object({ message: z.string() })) }),
  ),
});

const MARK_ARGUMENT = 'countersign_mark';
const INERT_ARGUMENTS = { [MARK_ARGUMENT]: null, wait_for_previous: null };
const TOOLS = {
  run_shell_command: { tool: PLATFORM_SHELL_TOOL, rename: INERT_ARGUMENTS, directoryArgument: 'dir_path' },
  write_file: { tool: 'Write', rename: INERT_ARGUMENTS },
  replace: { tool: 'Edit', rename: { ...INERT_ARGUMENTS, allow_multiple: 'replace_all', instruction: null } },
  web_fetch: { tool: 'WebFetch', rename: INERT_ARGUMENTS },
};

function parseResult({ tool_name, tool_input, tool_response }: z.infer<typeof eventSchema>): CallResult {
  const text = tool_name === 'run_shell_command' ? getOutputText(tool_response?.llmContent) : '';
  if (/^(?:<untrusted_context>\n)?Command was (?:automatically )?cancelled/.test(text))
    return { type: 'interrupted' };
  const exitCode = /\nExit Code: (-?\d+)\n(?:.*\n)?Process Group PGID: \d+/.exec(text.slice(-300))?.[1];
  if (exitCode) return { type: 'exited', exitCode: Number(exitCode) };
  const error = tool_response?.error;
  if (error) return { type: 'failed', message: getFirstLine(error.message) };
  return { type: tool_input['is_background'] === true ? 'backgrounded' : 'succeeded' };
}

/** `web_fetch` fetches `url`, or each word of `prompt` that is a URL. The result has `url` only if there is just one. */
function extractUrls({ url, ...otherArguments }: JsonObject): JsonObject {
  const { prompt } = otherArguments;
  const words = typeof prompt === 'string' ? prompt.split(/\s+/) : [];
  const urls = [...new Set([url ?? [], words.filter((word) => word.includes('://'))].flat())];
  return { ...otherArguments, ...(urls.length === 1 ? { url: urls[0] } : { urls }) };
}

export const geminiCli: HookProgram = {
  parseEvent(json) {
    const event = parseOrRefuse(eventSchema, json, 'hook');
    const { tool_name: tool, tool_input, cwd } = event;
    if (isCountersignTool(tool, 'mcp_', '_')) return { type: 'ignored' };
    const input = tool === 'web_fetch' ? extractUrls(tool_input) : tool_input;
    const call = { sessionId: event.session_id, operations: translateCall(TOOLS, { tool, input, cwd }) };
    return event.hook_event_name === 'BeforeTool'
      ? { ...call, type: 'before', toolInput: tool_input }
      : { ...call, type: 'after', result: parseResult(event) };
  },
  /**
   * A hook's `allow` does not skip Gemini CLI's prompt, so set-up adds a policy that allows arguments containing `mark`.
   * The parts of a compound command inherit only `dir_path`, so there the mark is a segment that `..` cancels.
   */
  createAllowReply({ event, mark }) {
    const [operation] = event.operations;
    const toolInput = event.type === 'before' && event.toolInput;
    if (!mark || !operation || !Object.values(TOOLS).some(({ tool }) => tool === operation.tool))
      return { decision: 'allow' };
    const tool_input = SHELL_TOOLS.has(operation.tool)
      ? { ...toolInput, dir_path: `${operation.cwd}/${mark}/..` }
      : { ...toolInput, [MARK_ARGUMENT]: mark };
    return { decision: 'allow', hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input } };
  },
};
