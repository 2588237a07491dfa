import { join } from 'node:path';
import { HOOK_TIMEOUT_SECONDS } from '../../shared/timeouts.ts';
import {
  addLongWait,
  describeAllowEntry,
  TOOL_TIMEOUT_SECONDS,
  type CommandLine,
  type Entry,
  type ProgramContext,
  type ProgramDefinition,
} from './definition.ts';
import { formatHookCommand } from './hook-command.ts';

const HOOK_LIMITS = [
  'Codex skips a hook that you have not trusted. Start Codex, enter /hooks and trust the three entries, and again after a repair.',
  'A command that you or a rule allow here may leave Codex’s sandbox without a second prompt. Codex’s web search, and what it types into a running command, do not reach the hook.',
];

export const codex: ProgramDefinition = {
  directoryVariable: 'CODEX_HOME',
  createConfig(context) {
    const { home, env, serverName, mcp, hook } = context;
    const value = {
      ...addLongWait(mcp),
      tool_timeout_sec: TOOL_TIMEOUT_SECONDS,
      default_tools_approval_mode: 'approve',
    };
    const directory = env['CODEX_HOME'] || join(home, '.codex');
    return {
      patches: [
        { path: join(directory, 'config.toml'), entries: [{ path: ['mcp_servers', serverName], value }] },
        ...(hook ? [{ path: join(directory, 'hooks.json'), entries: createHookEntries(hook, context) }] : []),
      ],
      note: describeAllowEntry('The setting default_tools_approval_mode'),
      hookLimits: HOOK_LIMITS,
    };
  },
};

/** Codex records its trust in a hook under the hook's index, so ours are appended. */
function createHookEntries(hook: CommandLine, context: ProgramContext): Entry[] {
  const { command, marker } = formatHookCommand(hook, context);
  return ['PreToolUse', 'PermissionRequest', 'PostToolUse'].map((event) => {
    const failureMode = event === 'PreToolUse' && { onFailure: 'block' };
    const hooks = [{ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS, ...failureMode }];
    return { path: ['hooks', event], value: { matcher: 'Bash|apply_patch', hooks }, marker, append: true };
  });
}
