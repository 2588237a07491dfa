/** Each tool of an MCP server is one capability, and so is each method in `READ_METHODS`. */
import type { JsonObject } from '../../json.ts';

export const MCP_PREFIX = 'mcp.';

export function getMcpCapabilityId(server: string, tool: string): string {
  return `${MCP_PREFIX}${server}.${tool}`;
}

/** By server capability, the method that takes the position of a tool's name in a capability id. */
export const READ_METHODS = {
  resources: 'resources/read',
  prompts: 'prompts/get',
  completions: 'completion/complete',
} as const;
export type ReadFeature = keyof typeof READ_METHODS;
export const READ_FEATURES = Object.keys(READ_METHODS) as ReadFeature[];

export function findReadFeature(toolName: string): ReadFeature | undefined {
  return READ_FEATURES.find((feature) => READ_METHODS[feature] === toolName);
}

/** The feature that `capability` reads, or undefined if it is not one of `READ_METHODS` on an MCP server. */
export function findCapabilityFeature(capability: string): ReadFeature | undefined {
  if (!capability.startsWith(MCP_PREFIX)) return undefined;
  return findReadFeature(capability.slice(capability.indexOf('.', MCP_PREFIX.length) + 1));
}

/** By the key of its result, the feature that each list belongs to. */
export const LIST_FEATURES = {
  resources: 'resources',
  resourceTemplates: 'resources',
  prompts: 'prompts',
} as const;
export type ListName = keyof typeof LIST_FEATURES;

/** An entry of `GET /v1/mcp/servers`. */
export interface OfferedServer {
  readonly name: string;
  /** Those that are on, and granted to the caller. */
  readonly features: readonly ReadFeature[];
  /** Changes when the server announces that its resources or prompts have changed. */
  readonly revision: number;
}

export type McpPayload = {
  readonly server: string;
  readonly tool: string;
  /** The digest of the tool's definition as the principal reviewed it. Absent for `READ_METHODS`. */
  readonly definition?: string;
  readonly arguments: JsonObject;
};
