/** Converts one MCP server entry of a program's configuration into what the app starts. */
import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { parseServerEntry } from '../../shared/providers/mcp/server-config.ts';
import { listFormPlaceholders, toLaunch } from '../../shared/providers/mcp/server-form.ts';
import type { Launch } from '../../shared/providers/mcp/servers.ts';
import { Refusal } from '../../shared/refusal.ts';

/** What a program expands. Other placeholders, such as `<name>`, are literal text in a working configuration. */
const EXPANSION = /^(?:\$\{|\{(?:env|file):)/;
/** As in `${KEY:-value}`. It may be a secret. */
const DEFAULT_VALUE = /:-.*/;
const BARE_VARIABLE = /(?:^|\s)\$[A-Z_][A-Z0-9_]*(?:$|[\s/])/;
const RELATIVE_PATH = /(?:^|=)\.\.?(?:[\\/]|$)/;

const toolNames = z.array(z.string()).optional().catch(undefined);
const optionsSchema = z.object({
  disabled: z.unknown().optional(),
  enabled: z.unknown().optional(),
  command: z.unknown().optional(),
  args: z.unknown().optional(),
  includeTools: toolNames,
  enabled_tools: toolNames,
  tools: toolNames,
  excludeTools: toolNames,
  disabled_tools: toolNames,
});

export interface ConvertedEntry {
  readonly name: string;
  readonly launch: Launch;
  /** False for a tool that the entry's own filter leaves out. */
  readonly isToolIncluded: (tool: string) => boolean;
}

function refuseEntry(reason: string): never {
  throw new Refusal('config_unusable', reason);
}

/** Throws a `Refusal` with the reason if the server would behave differently in the app. */
export function convertEntry(key: string, entry: unknown): ConvertedEntry {
  const form = parseServerEntry(key, entry);
  const options = optionsSchema.parse(entry);
  if (options.disabled === true || options.enabled === false)
    refuseEntry('It is switched off in the program.');
  if (form.unsupportedKeys.length > 0)
    refuseEntry(`It uses ${form.unsupportedKeys.join(' and ')}, which cannot be imported.`);
  const placeholders = listFormPlaceholders(form);
  const expansion =
    placeholders.find((placeholder) => EXPANSION.test(placeholder)) ??
    BARE_VARIABLE.exec([form.args, ...form.settings.map(({ value }) => value)].join('\n'))?.[0].trim();
  if (expansion)
    refuseEntry(
      `The program fills in ${expansion.replace(DEFAULT_VALUE, '}')}. Paste the entry under “Add a server”, which asks for the value.`,
    );
  // The form holds one argument on each line.
  if (
    [options.command, options.args]
      .flat()
      .some((text) => typeof text === 'string' && (text.includes('\n') || !text.trim()))
  )
    refuseEntry('One of its arguments is empty or has several lines.');
  const launch = toLaunch({
    ...form,
    placeholderValues: Object.fromEntries(placeholders.map((text) => [text, text])),
  });
  if (launch.kind === 'stdio' && !isAbsolute(launch.cwd ?? '')) {
    if (launch.cwd !== undefined || [launch.command, ...launch.args].some((text) => RELATIVE_PATH.test(text)))
      refuseEntry('It has a path that is relative to the project in which the program runs.');
  }
  const included = options.includeTools ?? options.enabled_tools ?? options.tools ?? ['*'];
  const excluded = options.excludeTools ?? options.disabled_tools ?? [];
  return {
    name: form.name || 'server',
    launch,
    isToolIncluded: (tool) => (included.includes('*') || included.includes(tool)) && !excluded.includes(tool),
  };
}
