/** Converts the `permissions` of Claude Code's user settings. A project's settings are never read. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { ArgvPattern } from '../../../shared/policy/constraints/argv.ts';
import type { RuleDraft } from '../../../shared/policy/saved-rule.ts';
import { OMITTED_TOKEN } from '../../../shared/providers/host/analysis.ts';
import { hostCommand, hostFileEdit } from '../../../shared/providers/host/capabilities.ts';
import { getMcpCapabilityId } from '../../../shared/providers/mcp/capabilities.ts';
import { webRead } from '../../../shared/providers/web/capabilities.ts';
import { analyseCommand } from '../../providers/host/shell/analyse.ts';
import type { RuleDependencies } from '../dependencies.ts';
import { createUnsupportedError, type ImportEnvironment, type ImportSource } from './entry.ts';
import { readJsonDocument } from './json-document.ts';

type Match = Pick<RuleDraft, 'capability' | 'bounds'>;

const EFFECTS = ['deny', 'ask', 'allow'] as const;
const EDIT_TOOLS = new Set(['Edit', 'MultiEdit', 'Write', 'NotebookEdit']);
const permissionsSchema = z.array(z.string()).optional();
const settingsSchema = z.object({
  permissions: z
    .object({ allow: permissionsSchema, ask: permissionsSchema, deny: permissionsSchema })
    .optional(),
});

async function parseCommandPattern(specifier: string, home: string): Promise<ArgvPattern> {
  const command = specifier.replace(/(?::|\s+)\*$/, '');
  if (command.includes('*'))
    throw createUnsupportedError(
      'It has a wildcard inside the command. A rule matches whole leading tokens.',
    );
  const { parts } = await analyseCommand(
    { command, cwd: home },
    { homeDirectory: home, workspaceDirectory: home },
  );
  const [part] = parts.filter(({ start, end }) => start === 0 && end === command.length);
  const tokens = part?.full_argv ?? part?.argv ?? [];
  if (parts.length > 1 || tokens.length === 0 || tokens.includes(OMITTED_TOKEN) || /[$`]/.test(command))
    throw createUnsupportedError('It is not one simple command with literal arguments.');
  return { tokens, prefix: command !== specifier };
}

/** Claude Code's patterns follow gitignore, where a name without a slash matches at any depth. */
function convertPathPattern(specifier: string): string[] {
  if (/^[/~]/.test(specifier))
    throw createUnsupportedError(
      'Its path is not relative to a project. Edits outside a project ask by default.',
    );
  if (specifier.includes('[')) throw createUnsupportedError('Its path has a character class.');
  const glob = specifier.replace(/\/$/, '').includes('/') ? specifier : `**/${specifier}`;
  return /(?:\/|\*)$/.test(glob) ? [glob] : [glob, `${glob}/**`];
}

function convertMcpTool({ registry }: RuleDependencies, name: string): Match[] {
  const [server = '', ...toolWords] = name.split('__').slice(1);
  const tool = toolWords.join('__').replace(/^\*$/, '');
  const id = getMcpCapabilityId(server, tool);
  const matches = registry
    .listProviders()
    .map(({ capability }) => ({ capability: capability.id }))
    .filter(({ capability }) => (tool ? capability === id : capability.startsWith(id)));
  if (matches.length > 0) return matches;
  throw createUnsupportedError('No such MCP tool is switched on under Connections.');
}

async function convertPermission(
  dependencies: RuleDependencies,
  text: string,
  home: string,
): Promise<Match[]> {
  const [, tool = '', written = '*'] = /^([^\s(]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  const specifier = written.trim() === '*' ? undefined : written.trim();
  if (tool === 'Bash') {
    const commands = specifier === undefined ? undefined : [await parseCommandPattern(specifier, home)];
    return [{ capability: hostCommand.id, bounds: commands && { commands } }];
  }
  if (EDIT_TOOLS.has(tool)) {
    const paths = specifier === undefined ? undefined : convertPathPattern(specifier);
    return [{ capability: hostFileEdit.id, bounds: paths && { paths } }];
  }
  if (tool === 'WebFetch') {
    const hosts = specifier?.replace(/^domain:/, '');
    return [{ capability: webRead.id, bounds: hosts === undefined || hosts === '*' ? {} : { hosts } }];
  }
  if (tool.startsWith('mcp__') && specifier === undefined) return convertMcpTool(dependencies, tool);
  throw createUnsupportedError(
    tool
      ? `Rules do not apply to the tool ${tool} in this form.`
      : 'It is not of the form Tool or Tool(pattern).',
  );
}

export async function readClaudeCodeRules(
  dependencies: RuleDependencies,
  { home, env }: ImportEnvironment,
): Promise<ImportSource> {
  const path = join(env['CLAUDE_CONFIG_DIR'] || join(home, '.claude'), 'settings.json');
  if (!existsSync(path)) return { paths: [], entries: [] };
  const { permissions } = await readJsonDocument(path, settingsSchema);
  const entries = EFFECTS.flatMap((effect) =>
    (permissions?.[effect] ?? []).map((text) => ({
      source: `${effect}: ${text}`,
      toDrafts: async () =>
        (await convertPermission(dependencies, text, home)).map((match) => ({ effect, ...match })),
    })),
  );
  return { paths: [path], entries };
}
