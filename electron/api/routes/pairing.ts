import { z } from 'zod';
import { agentNameSchema, DEFAULT_GRANTS, ordinaryGrantsSchema } from '../../../shared/agents/agent.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { parseWaitMs, type UnpairedRoute } from '../route.ts';

const pairingRequestSchema = z.strictObject({
  name: agentNameSchema,
  grants: ordinaryGrantsSchema.partial().optional(),
});

export const pairingRoutes: UnpairedRoute[] = [
  {
    method: 'POST',
    path: '/v1/pairings',
    unpaired: true,
    handle({ workspace, body }) {
      const { name, grants } = parseOrRefuse(pairingRequestSchema, body, 'body');
      return { json: workspace.pairings.requestPairing(name, { ...DEFAULT_GRANTS, ...grants }) };
    },
  },
  {
    method: 'GET',
    path: '/v1/pairings/:id',
    unpaired: true,
    async handle({ workspace, id, token, query }) {
      return {
        json: await workspace.pairings.waitForAnswer(id, token, AbortSignal.timeout(parseWaitMs(query) ?? 0)),
      };
    },
  },
];
