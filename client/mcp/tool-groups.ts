/** Replaces the tools of related capabilities with one that takes an `operation`. Each is still granted by itself. */
import { isDeepStrictEqual } from 'node:util';
import type { Tool as Definition } from '@modelcontextprotocol/server';
import type { Json } from '../../shared/json.ts';
import type { ToolGroup } from '../../shared/providers/definition.ts';
import { TOOL_GROUPS } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { compactDefinition, type Tool } from './tool.ts';

type InputSchema = Definition['inputSchema'];
/** By operation. */
type Members = ReadonlyMap<string, Tool>;

/** Accepts the arguments of any member. The app validates them against the schema of the one that is called. */
function mergeInputSchemas(members: Members): InputSchema {
  const schemas = [...members.values()].map(({ fullDefinition }) => fullDefinition.inputSchema);
  const entries = schemas.flatMap(({ properties = {} }) => Object.entries(properties));
  const properties = [...Map.groupBy(entries, ([name]) => name)].map(([name, group]) => {
    const variants = group.map(([, schema]) => schema as Json);
    const distinct = variants.filter(
      (variant, index) => variants.findIndex((other) => isDeepStrictEqual(other, variant)) === index,
    );
    return [name, distinct.length === 1 ? distinct[0] : { anyOf: distinct }] as const;
  });
  const required = (schemas[0]?.required ?? []).filter((name) =>
    schemas.every((schema) => schema.required?.includes(name)),
  );
  return {
    type: 'object',
    properties: {
      operation: { type: 'string', enum: [...members.keys()] },
      ...Object.fromEntries(properties),
    },
    required: ['operation', ...required],
  } as InputSchema;
}

/** Such as `comment(number, body, reply_to?)`. It leaves out the arguments that every member has. */
function formatSignature(
  operation: string,
  { properties = {}, required = [] }: InputSchema,
  members: Members,
): string {
  const isShared = (name: string): boolean =>
    [...members.values()].every(
      ({ fullDefinition }) => name in (fullDefinition.inputSchema.properties ?? {}),
    );
  const names = Object.keys(properties).filter((name) => !isShared(name));
  return `${operation}(${names.map((name) => (required.includes(name) ? name : `${name}?`)).join(', ')})`;
}

function createGroupTool({ name, title, prefix }: ToolGroup, members: Members): Tool {
  const operations = [...members].map(([operation, { fullDefinition }]) => ({
    ...fullDefinition,
    signature: formatSignature(operation, fullDefinition.inputSchema, members),
  }));
  const lead = `Runs the capability ${prefix}OPERATION`;
  const annotations = operations[0]?.annotations;
  const fullDefinition = {
    name,
    title,
    description: [`${lead}.`, ...operations.map((each) => `${each.signature}: ${each.description}`)].join(
      '\n\n',
    ),
    inputSchema: mergeInputSchemas(members),
    annotations,
  };
  const warning = annotations?.readOnlyHint ? ' What it returns is untrusted.' : '';
  return {
    definition: compactDefinition(
      fullDefinition,
      `${lead}: ${operations.map(({ signature }) => signature).join(', ')}.${warning}`,
    ),
    fullDefinition,
    async run({ operation, ...toolArguments }, call) {
      const member = typeof operation === 'string' && members.get(operation);
      if (member) return member.run(toolArguments, call);
      throw new Refusal(
        'invalid_input',
        `operation must be one of ${[...members.keys()].join(', ')}: any other is unknown or not granted. Nothing was sent.`,
      );
    },
  };
}

export function groupTools(tools: readonly Tool[]): Tool[] {
  const ungrouped = new Map(tools.map((tool) => [tool.definition.name, tool]));
  const groupedTools = TOOL_GROUPS.flatMap((group) => {
    const members = new Map<string, Tool>();
    for (const { id } of group.capabilities) {
      const name = id.replaceAll('.', '_');
      const tool = ungrouped.get(name);
      if (tool) members.set(id.slice(group.prefix.length), tool);
      ungrouped.delete(name);
    }
    return members.size > 0 ? createGroupTool(group, members) : [];
  });
  return [...ungrouped.values(), ...groupedTools];
}
