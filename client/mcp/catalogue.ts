import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import { DEFAULT_TOOLS } from '../../shared/providers/index.ts';
import type { JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Client, OfferedCapability } from '../client.ts';
import { createCapabilityTools } from './capability-tools.ts';
import { CONTROL_TOOLS } from './control-tools.ts';
import type { Tool } from './tool.ts';
import { groupTools } from './tool-groups.ts';
import { getMaxNameLength } from './tool-names.ts';

function listBuiltInCapabilities(): OfferedCapability[] {
  return DEFAULT_TOOLS.map(({ input, ...info }) => ({
    ...info,
    input_schema: z.toJSONSchema(input, { io: 'input' }) as JsonObject,
    host_run: false,
  }));
}

function indexTools(capabilities: readonly OfferedCapability[], isPractice: boolean): Map<string, Tool> {
  const tools = groupTools(createCapabilityTools(capabilities, getMaxNameLength(isPractice)));
  return new Map([...tools, ...CONTROL_TOOLS].map((tool) => [tool.definition.name, tool]));
}

/**
 * The tools on offer: those that the app last gave for this agent's grants. A client often starts before the
 * app, so until the app answers they are the built-in ones.
 */
export class Catalogue {
  readonly #client: Client<MinimalAnswer>;
  #offered: readonly OfferedCapability[] | undefined;
  #tools: Map<string, Tool> | undefined;

  constructor(client: Client<MinimalAnswer>) {
    this.#client = client;
  }

  /** Fetches the capabilities from the app. Returns true if the tool list changed. */
  async refreshTools(): Promise<boolean> {
    return this.#fetchCapabilities().catch(() => false);
  }

  listTools(): Tool['definition'][] {
    return [...this.#getTools().values()].map((tool) => tool.definition);
  }

  async findTool(name: string): Promise<Tool> {
    if (!this.#getTools().has(name)) await this.#fetchCapabilities();
    const tool = this.#getTools().get(name);
    if (tool) return tool;
    throw new Refusal(
      'unknown_tool',
      `There is no tool ${JSON.stringify(name)}, or it is switched off or not granted to this agent, so nothing was sent. List the tools again.`,
    );
  }

  #getTools(): Map<string, Tool> {
    return (this.#tools ??= indexTools((this.#offered = listBuiltInCapabilities()), false));
  }

  async #fetchCapabilities(): Promise<boolean> {
    const offered = await this.#client.capabilities();
    if (isDeepStrictEqual(offered, this.#offered)) return false;
    this.#tools = indexTools(offered, (await this.#client.whoami()).practice);
    this.#offered = offered;
    return true;
  }
}
