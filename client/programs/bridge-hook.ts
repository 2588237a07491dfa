/** Claude Code's `mcp_tool` hooks, which call the running MCP bridge and so start no process. */

/** The bridge does not list this tool, so it is not offered to the model. */
export const HOOK_TOOL_NAME = 'claude_code_hook';

/** By argument, the field of the event that it carries. The tool's output is left out. */
const EVENT_FIELDS = {
  hook_event_name: 'hook_event_name',
  session_id: 'session_id',
  agent_id: 'agent_id',
  cwd: 'cwd',
  tool_name: 'tool_name',
  tool_input: 'tool_input',
  tool_use_id: 'tool_use_id',
  error: 'error',
  is_interrupt: 'is_interrupt',
  interrupted: 'tool_response.interrupted',
  background_task_id: 'tool_response.backgroundTaskId',
};

/** Claude Code replaces each template with a string: an object's JSON, or nothing for an absent field. */
export const HOOK_TOOL_INPUT = Object.fromEntries(
  Object.entries(EVENT_FIELDS).map(([name, field]) => [name, `\${${field}}`]),
);
