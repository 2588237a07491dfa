import { createArgumentOffer } from '../../policy/argument-offer.ts';
import { ARGUMENT_BOUNDS, type ArgumentAttributes } from '../../policy/arguments.ts';
import type { CapabilityDescriptor, ProviderDescriptor } from '../../policy/descriptor.ts';
import { MCP_PREFIX, type McpPayload } from './capabilities.ts';

function describeTool(id: string): CapabilityDescriptor<ArgumentAttributes> | undefined {
  if (!id.startsWith(MCP_PREFIX)) return undefined;
  return {
    id,
    bounds: ARGUMENT_BOUNDS,
    extractPayloadAttributes: (payload: McpPayload) => [payload],
    clause: { verb: `Call ${id}`, isWrite: true, isOptIn: true },
    rules: {
      subject: `calls of ${id}`,
      createOffer: (capability, payload: McpPayload) => createArgumentOffer(capability, payload.arguments),
    },
  };
}

export const mcpDescriptor = {
  capabilities: [],
  userCapabilityPrefix: MCP_PREFIX,
  describeUserCapability: describeTool,
  requestBounds: ARGUMENT_BOUNDS,
} satisfies ProviderDescriptor;
