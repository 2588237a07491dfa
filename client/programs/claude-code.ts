import { join } from 'node:path';
import type { JsonObject } from '../../shared/json.ts';
import { HOOK_TIMEOUT_SECONDS } from '../../shared/timeouts.ts';
import { HOOK_TOOL_INPUT, HOOK_TOOL_NAME } from './bridge-hook.ts';
import {
  createRuleEntry,
  describeAllowEntry,
  type CommandLine,
  type Entry,
  type ProgramContext,
  type ProgramDefinition,
} from './definition.ts';
import { formatHookCommand } from './hook-command.ts';

type HookHandler = JsonObject & { readonly marker: string };

const HOOKED_TOOLS = 'Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|WebFetch';
const HOOK_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'];
/** The first version that knows `onFailure`. */
const FAIL_CLOSED_VERSION = '2.1.295';
const WINDOWS_NOTE = `The hook needs Claude Code ${FAIL_CLOSED_VERSION} or later.`;

function getStatePath({ env, home }: ProgramContext): string {
  return join(env['CLAUDE_CONFIG_DIR'] || home, '.claude.json');
}

export const claudeCode: ProgramDefinition = {
  directoryVariable: 'CLAUDE_CONFIG_DIR',
  findVersion(context) {
    const readVersion = (key: string): unknown => context.readSetting(getStatePath(context), key);
    const version = readVersion('lastReleaseNotesSeen') ?? readVersion('firstStartVersion');
    return typeof version === 'string' && /^\d+\.\d+\.\d+$/.test(version) ? version : undefined;
  },
  createConfig(context) {
    const { home, env, platform, serverName, mcp, hook } = context;
    const directory = env['CLAUDE_CONFIG_DIR'];
    const allowRule = `mcp__${serverName}`;
    const allowNote = describeAllowEntry(`The allow rule ${allowRule}`);
    return {
      patches: [
        {
          path: getStatePath(context),
          entries: [{ path: ['mcpServers', serverName], value: { type: 'stdio', ...mcp } }],
        },
        {
          path: join(directory || join(home, '.claude'), 'settings.json'),
          entries: [
            createRuleEntry(['permissions', 'allow'], allowRule),
            ...(hook ? createHookEntries(hook, context) : []),
          ],
        },
      ],
      note: hook && platform === 'win32' ? `${allowNote} ${WINDOWS_NOTE}` : allowNote,
    };
  },
};

/**
 * Claude Code runs the tool after any exit code but 2, unless `onFailure` is set, which versions before 2.1.295 ignore.
 * Where the shell is known to be POSIX, `|| exit 2` covers those versions, and those before 2.1.139 that ignore `args`.
 * On Windows the shell is Git Bash or PowerShell, and no line parses in both, so `args` bypasses the shell.
 */
function createCommandHandler(hook: CommandLine, context: ProgramContext): HookHandler {
  const invocation =
    context.platform === 'win32' ? { ...hook, marker: context.tokenFile } : formatHookCommand(hook, context);
  return { type: 'command', ...invocation };
}

/** The bridge ignores `token_file`, which identifies the entry as this workspace's. */
function createBridgeHandler({ serverName, tokenFile }: ProgramContext): HookHandler {
  const input = { ...HOOK_TOOL_INPUT, token_file: tokenFile };
  return { type: 'mcp_tool', server: serverName, tool: HOOK_TOOL_NAME, input, marker: tokenFile };
}

/** Without `onFailure`, a call would run whenever the bridge is not connected, so older versions get a command. */
function createHookEntries(hook: CommandLine, context: ProgramContext): Entry[] {
  const failsClosed =
    (context.programVersion ?? '0').localeCompare(FAIL_CLOSED_VERSION, 'en', { numeric: true }) >= 0;
  const { marker, ...handler } = failsClosed
    ? createBridgeHandler(context)
    : createCommandHandler(hook, context);
  const value = {
    matcher: HOOKED_TOOLS,
    hooks: [{ ...handler, timeout: HOOK_TIMEOUT_SECONDS, onFailure: 'block' }],
  };
  return HOOK_EVENTS.map((event) => ({ path: ['hooks', event], value, marker }));
}
