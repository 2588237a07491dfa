import { join } from 'node:path';
import { HOOK_TIMEOUT_SECONDS } from '../../shared/timeouts.ts';
import {
  addLongWait,
  describeAllowEntry,
  TOOL_TIMEOUT_MS,
  type CommandLine,
  type ConfigFilePatch,
  type Entry,
  type ProgramContext,
  type ProgramDefinition,
} from './definition.ts';
import { formatHookCommand } from './hook-command.ts';

/** The same line in Bash and in PowerShell. */
const PRINT_ALLOW = `echo '{"behavior":"allow"}'`;

export const copilotCli: ProgramDefinition = {
  directoryVariable: 'COPILOT_HOME',
  createConfig: (context) => ({
    patches: createCopilotPatches({ ...context, mcp: addLongWait(context.mcp) }),
    note: `${describeAllowEntry('The permissionRequest hook')} VS Code reads the same list of servers.`,
    hookLimits: [
      'If the hook times out, Copilot CLI carries on to its own prompt, and with --allow-all it has none. The commands and edits of VS Code are not gated.',
    ],
  }),
};

/** Copilot CLI stores approvals for one repository at a time, so a hook is its only user-wide allow entry. */
export function createCopilotPatches(context: ProgramContext): ConfigFilePatch[] {
  const { home, env, serverName, mcp, hook } = context;
  const directory = env['COPILOT_HOME'] || join(home, '.copilot');
  const server = { type: 'stdio', ...mcp, tools: ['*'], timeout: TOOL_TIMEOUT_MS };
  const matcher = `^${serverName}/.+$`;
  const allowHook = { type: 'command', matcher, bash: PRINT_ALLOW, powershell: PRINT_ALLOW };
  return [
    {
      path: join(directory, 'mcp-config.json'),
      entries: [{ path: ['mcpServers', serverName], value: server }],
    },
    {
      path: join(directory, 'hooks', `${serverName}.json`),
      entries: [
        { path: ['version'], value: 1, optional: true },
        { path: ['hooks', 'permissionRequest'], value: allowHook, marker: matcher, optional: true },
        ...(hook ? createHookEntries(hook, context) : []),
      ],
    },
  ];
}

function createHookEntries(hook: CommandLine, context: ProgramContext): Entry[] {
  const { command, marker } = formatHookCommand(hook, context);
  const value = {
    type: 'command',
    matcher: 'bash|powershell|create|edit|apply_patch|web_fetch',
    [context.platform === 'win32' ? 'powershell' : 'bash']: command,
    timeoutSec: HOOK_TIMEOUT_SECONDS,
  };
  const events = ['preToolUse', 'permissionRequest', 'postToolUse', 'postToolUseFailure'];
  return events.map((event) => ({ path: ['hooks', event], value, marker }));
}
