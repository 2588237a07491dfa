import { join } from 'node:path';
import { HOOK_TIMEOUT_SECONDS } from '../../shared/timeouts.ts';
import {
  addLongWait,
  createOwnedFilePatch,
  createRuleEntry,
  describeAllowEntry,
  TOOL_TIMEOUT_MS,
  type CommandLine,
  type Entry,
  type ProgramContext,
  type ProgramDefinition,
} from './definition.ts';
import { formatHookCommand } from './hook-command.ts';

const HOOKED_TOOLS = ['run_shell_command', 'write_file', 'replace', 'web_fetch'];
const HOOK_LIMITS = [
  'Gemini CLI runs no hook in a folder that you have not trusted, and carries on if a hook times out. Its own prompts then apply, and in YOLO mode it has none.',
  'It still asks a second time for a command that it finds suspect, such as a build after an edit of package.json.',
];

export const geminiCli: ProgramDefinition = {
  directoryVariable: 'GEMINI_CLI_HOME',
  createConfig(context) {
    const { home, env, serverName, mcp, hook, approvalMark, readSetting } = context;
    const directory = join(env['GEMINI_CLI_HOME'] || home, '.gemini');
    const path = join(directory, 'settings.json');
    const value = { ...addLongWait(mcp), timeout: TOOL_TIMEOUT_MS, trust: true };
    const entries: Entry[] = [{ path: ['mcpServers', serverName], value }];
    // Where `mcp.allowed` lists servers, no other server is started.
    const { allowed } = (readSetting(path, 'mcp') ?? {}) as { allowed?: unknown };
    if (Array.isArray(allowed) && allowed.length > 0)
      entries.push(createRuleEntry(['mcp', 'allowed'], serverName));
    const policyPath = join(directory, 'policies', `${serverName}.toml`);
    return {
      patches: hook
        ? [
            { path, entries: [...entries, ...createHookEntries(hook, context)] },
            createOwnedFilePatch(policyPath, formatPolicy(approvalMark, context.tokenFile)),
          ]
        : [{ path, entries }],
      hookLimits: HOOK_LIMITS,
      note: `${describeAllowEntry('The setting “trust”')} Gemini CLI starts MCP servers only in a folder that you have trusted.`,
    };
  },
};

function createHookEntries(hook: CommandLine, context: ProgramContext): Entry[] {
  const args = [...hook.args, '--mark', context.approvalMark];
  const { command, marker } = formatHookCommand({ ...hook, args }, context);
  const value = {
    matcher: `^(${HOOKED_TOOLS.join('|')})$`,
    hooks: [{ type: 'command', name: context.serverName, command, timeout: HOOK_TIMEOUT_SECONDS * 1000 }],
  };
  return ['BeforeTool', 'AfterTool'].map((event) => ({ path: ['hooks', event], value, marker }));
}

/** Priority 0 leaves the user's own rules in force, and `modes` leaves plan mode read-only. */
function formatPolicy(approvalMark: string, tokenFile: string): string {
  return `# Written by Countersign. It skips Gemini CLI's prompt only for a call that was allowed by the hook
# with the token file ${JSON.stringify(tokenFile)}.
[[rule]]
toolName = ${JSON.stringify(HOOKED_TOOLS)}
argsPattern = "${approvalMark}"
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
allowRedirection = true
allowCommandSubstitution = true
`;
}
