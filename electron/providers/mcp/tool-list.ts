import { McpRefusal } from '../../../shared/providers/mcp/errors.ts';
import type { ArgumentDescription, ServerTool, ToolUpdate } from '../../../shared/providers/mcp/servers.ts';
import type { Tool } from './session.ts';
import { flattenInputSchema } from './input-schema.ts';
import { isRecord } from './records.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { OfferedTools } from './upstream.ts';

const MAX_DESCRIPTION_CHARACTERS = 300;

/** A new tool is disabled. An enabled one keeps its settings and reviewed definition, even if withdrawn. */
export function mergeOfferedTools(tools: readonly ServerTool[], offered: OfferedTools): ServerTool[] {
  const known = new Set(tools.map((tool) => tool.name));
  const added = [...offered.keys()]
    .filter((name) => !known.has(name))
    .map((name): ServerTool => ({ name, approval: 'off', read_only: false, offered: null, reviewed: null }));
  return [...tools, ...added]
    .map((tool) => ({ ...tool, offered: null, ...offered.get(tool.name) }))
    .filter(isOfferedOrReviewed);
}

/** Enabling a tool stores the displayed definition as reviewed, provided that the server still offers it. */
export function applyToolUpdates(tools: readonly ServerTool[], updates: readonly ToolUpdate[]): ServerTool[] {
  const toolsByName = new Map(tools.map((tool) => [tool.name, tool]));
  for (const { tool: name, offered, choice } of updates) {
    const tool = toolsByName.get(name);
    const isEnabled = choice.approval !== 'off';
    if (!tool || (isEnabled && (offered === null || tool.offered !== offered)))
      throw new McpRefusal(
        'definition_changed',
        `The server has changed or withdrawn ${name}. Look at it again.`,
      );
    toolsByName.set(name, { ...tool, ...choice, reviewed: isEnabled ? offered : null });
  }
  return [...toolsByName.values()].filter(isOfferedOrReviewed);
}

/** A description is truncated, so that a server cannot push the arguments out of view. */
export function describeArguments(definition: string, order: readonly string[] = []): ArgumentDescription[] {
  const { properties } = flattenInputSchema((JSON.parse(definition) as Tool).inputSchema as JsonObject);
  const schemas = new Map(Object.entries(isRecord(properties) ? properties : {}));
  return [...new Set([...order, ...schemas.keys()])].map((name) => {
    const schema = schemas.get(name);
    const text = isRecord(schema) ? schema['description'] : undefined;
    if (typeof text !== 'string') return { name };
    const start = text.slice(0, MAX_DESCRIPTION_CHARACTERS).replaceAll(/\s+/g, ' ').toWellFormed();
    return { name, description: text.length > MAX_DESCRIPTION_CHARACTERS ? `${start}…` : start };
  });
}

function isOfferedOrReviewed(tool: ServerTool): boolean {
  return tool.offered !== null || tool.reviewed !== null;
}
