import type { Tool as Definition } from '@modelcontextprotocol/server';
import type { Proposal } from '../../shared/actions/proposal.ts';
import { gitFetch, gitPush } from '../../shared/providers/git/capabilities.ts';
import { findCapabilityFeature, MCP_PREFIX } from '../../shared/providers/mcp/capabilities.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { OfferedCapability } from '../client.ts';
import { readFileAttachments } from '../file-attachments.ts';
import { ACTION } from './operations.ts';
import { createOutputContract } from './output-schema.ts';
import { createActionResult } from './results.ts';
import { compactDefinition, type Tool } from './tool.ts';
import { createToolNames } from './tool-names.ts';

/** Arguments that belong to the proposal rather than the input, unless the input has one of the same name. */
const PROPOSAL_ARGUMENTS = {
  reason: { type: 'string', description: 'Why you ask, in a sentence for the person who decides' },
  idempotency_key: {
    type: 'string',
    description: 'Calls with the same key are one action. Give a new key to repeat an action on purpose',
  },
  mission_id: { type: 'string', description: 'The mission that this is part of, if any' },
} as const;

/** git proposes these itself, through its remote helper. */
const HELPER_CAPABILITY_IDS = new Set([gitFetch.id, gitPush.id]);

const COMPOSITION_KEYWORDS = ['$ref', 'allOf', 'anyOf', 'oneOf'];

const APPROVAL_DESCRIPTIONS = {
  always_ask: 'A person must approve each call.',
  ask: 'A person may have to approve the call first.',
  allow: 'It normally runs at once.',
} as const;

export function createCapabilityTools(
  capabilities: readonly OfferedCapability[],
  maxNameLength: number,
): Tool[] {
  const offered = capabilities.filter(
    ({ id, host_run }) =>
      !host_run &&
      !HELPER_CAPABILITY_IDS.has(id) &&
      // Reading a resource is also a tool, for the clients that support only tools.
      (findCapabilityFeature(id) ?? 'resources') === 'resources',
  );
  const names = createToolNames(
    offered.map(({ id }) => id),
    maxNameLength,
  );
  return offered.map((capability) =>
    createCapabilityTool(capability, names.get(capability.id) ?? capability.id),
  );
}

/** A composed schema may declare an argument in any of its parts. */
function declaresProperty(schema: JsonObject, name: string): boolean {
  return COMPOSITION_KEYWORDS.some((keyword) => keyword in schema)
    ? JSON.stringify(schema).includes(`"${name}":`)
    : Object.hasOwn((schema['properties'] ?? {}) as JsonObject, name);
}

function createCapabilityTool(capability: OfferedCapability, name: string): Tool {
  const inputProperties = (capability.input_schema['properties'] ?? {}) as JsonObject;
  const proposalArguments = Object.fromEntries(
    Object.entries(PROPOSAL_ARGUMENTS).filter(([key]) => !declaresProperty(capability.input_schema, key)),
  );
  const isProposalArgument = (key: string): boolean => Object.hasOwn(proposalArguments, key);
  const createInputSchema = (argumentSchemas: JsonObject) =>
    ({
      ...capability.input_schema,
      type: 'object',
      properties: { ...inputProperties, ...argumentSchemas },
    }) as Definition['inputSchema'];
  const contract = createOutputContract(capability.output_schema);
  const operation: typeof ACTION = { ...ACTION, toResult: (answer) => createActionResult(answer, contract) };
  const fullDefinition = {
    name,
    title: capability.label,
    description: `${capability.description}\n\n${APPROVAL_DESCRIPTIONS[capability.approval]} Only the status "completed" means that it happened.`,
    inputSchema: createInputSchema(proposalArguments),
    ...(contract && { outputSchema: contract.schema }),
    annotations: {
      readOnlyHint: capability.effect === 'read',
      ...(capability.effect === 'local' && { openWorldHint: false }),
    },
  };
  // An upstream server's description and schema are not compacted, since it is unknown which parts are essential.
  const definition = capability.id.startsWith(MCP_PREFIX)
    ? {
        ...fullDefinition,
        description: capability.description,
        inputSchema: createInputSchema(
          Object.fromEntries(Object.keys(proposalArguments).map((key) => [key, { type: 'string' }])),
        ),
      }
    : compactDefinition(fullDefinition);
  return {
    definition,
    fullDefinition,
    async run(toolArguments, { client, waitForResult, traceparent }) {
      const entries = Object.entries(toolArguments);
      const input = Object.fromEntries(entries.filter(([key]) => !isProposalArgument(key)));
      const proposal: Proposal = {
        ...Object.fromEntries(entries.filter(([key]) => isProposalArgument(key))),
        capability: capability.id,
        input: await readFileAttachments(capability.id, input),
      };
      return waitForResult(operation, (waitOptions) =>
        client.propose(proposal, { ...waitOptions, traceparent, join: true }),
      );
    },
  };
}
