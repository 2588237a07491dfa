/** The lists of MCP servers behind the gate. No text of the agent's reaches a server here: reads are actions. */
import { z } from 'zod';
import { grantsCapability } from '../../../shared/agents/agent.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import {
  getMcpCapabilityId,
  LIST_FEATURES,
  READ_METHODS,
  type ListName,
  type OfferedServer,
} from '../../../shared/providers/mcp/capabilities.ts';
import { inputResponseSchema } from '../../../shared/providers/mcp/input-requests.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { checkNotHeld } from '../../gate/checks.ts';
import type { ApiRequest, Route } from '../route.ts';

const listNameSchema = z.enum(Object.keys(LIST_FEATURES) as ListName[]);

function listGrantedServers({ workspace, caller }: ApiRequest): OfferedServer[] {
  return workspace.providers.mcp.listOfferedServers().flatMap((server) => {
    const features = server.features.filter((feature) =>
      grantsCapability(caller.agent.grants, getMcpCapabilityId(server.name, READ_METHODS[feature])),
    );
    return features.length > 0 ? { ...server, features } : [];
  });
}

export const mcpServerRoutes: Route[] = [
  {
    method: 'GET',
    path: '/v1/mcp/servers',
    handle: (request) => ({ json: { servers: listGrantedServers(request) } }),
  },
  {
    method: 'GET',
    path: '/v1/mcp/servers/:id',
    async handle(request) {
      const { workspace, caller, id, query } = request;
      const list = parseOrRefuse(listNameSchema, query['list'], 'list');
      checkNotHeld(workspace, caller.agent);
      const server = listGrantedServers(request).find(({ name }) => name === id);
      if (!server?.features.includes(LIST_FEATURES[list]))
        throw new Refusal(
          'not_granted',
          `The ${LIST_FEATURES[list]} of ${JSON.stringify(id)} are off, or not granted to this agent.`,
        );
      return { json: { items: await workspace.providers.mcp.listItems(id, list) } };
    },
  },
  {
    method: 'POST',
    path: '/v1/mcp/input-requests/:id',
    async handle({ workspace, caller, id, body }) {
      const { inputBroker } = workspace.providers.mcp;
      checkNotHeld(workspace, caller.agent);
      for (const executionId of inputBroker.requireRequest(id, 'agent').execution_ids)
        workspace.gate.requireCallerAction(caller, executionId);
      await inputBroker.answerRequest(id, parseOrRefuse(inputResponseSchema, body, 'body'), 'agent');
      return { json: {} };
    },
  },
];
