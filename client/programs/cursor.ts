import { join } from 'node:path';
import { HOOK_TIMEOUT_SECONDS } from '../../shared/timeouts.ts';
import {
  createRuleEntry,
  describeAllowEntry,
  type CommandLine,
  type Entry,
  type ProgramContext,
  type ProgramDefinition,
} from './definition.ts';
import { formatHookCommand } from './hook-command.ts';

const hookLimits = [
  'A hook cannot answer Cursor’s own prompt, so Cursor also asks for a command that its Auto-Run setting does not allow. Tab completions do not reach the hook.',
  'This hook follows Cursor’s published format, and has not been run with Cursor itself.',
];

export const cursor: ProgramDefinition = {
  createConfig(context) {
    const { home, serverName, mcp, hook, readSetting } = context;
    const server = {
      path: join(home, '.cursor', 'mcp.json'),
      entries: [{ path: ['mcpServers', serverName], value: mcp }],
    };
    const hooksPath = join(home, '.cursor', 'hooks.json');
    const patches = hook
      ? [server, { path: hooksPath, entries: createHookEntries(hook, context) }]
      : [server];
    const permissionsPath = join(home, '.cursor', 'permissions.json');
    const allowRule = `${serverName}:*`;
    // A new `mcpAllowlist` would replace the whole allowlist in Cursor's settings, and lock it.
    if (!Array.isArray(readSetting(permissionsPath, 'mcpAllowlist'))) {
      return {
        patches,
        hookLimits,
        note: `Add ${allowRule} to the MCP allowlist in Cursor’s settings, so that you are asked once, here.`,
      };
    }
    return {
      hookLimits,
      patches: [
        ...patches,
        { path: permissionsPath, entries: [createRuleEntry(['mcpAllowlist'], allowRule)] },
      ],
      note: describeAllowEntry(`The allow rule ${allowRule}`),
    };
  },
};

function createHookEntries(hook: CommandLine, context: ProgramContext): Entry[] {
  const { command, marker } = formatHookCommand(hook, context);
  const value = {
    command,
    matcher: '^(Shell|Write|StrReplace|Delete|WebFetch)$',
    timeout: HOOK_TIMEOUT_SECONDS,
  };
  return [
    { path: ['version'], value: 1, optional: true },
    { path: ['hooks', 'preToolUse'], value: { ...value, failClosed: true }, marker },
    ...['postToolUse', 'postToolUseFailure'].map((event) => ({ path: ['hooks', event], value, marker })),
  ];
}
