import {
  missionRequestSchema,
  spendCheckSchema,
  spendRecordSchema,
} from '../../../shared/missions/request.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { parseWaitMs, isJoinRequested, type Route } from '../route.ts';

export const missionsRoutes: Route[] = [
  {
    method: 'POST',
    path: '/v1/missions',
    async handle({ workspace: { missions }, caller, body, headers, query, signal }) {
      const timeoutMs = parseWaitMs(query);
      const id = missions.proposeMission(
        caller,
        parseOrRefuse(missionRequestSchema, body, 'body'),
        isJoinRequested(headers),
      );
      return { json: await missions.awaitAnswer(caller, id, timeoutMs, signal) };
    },
  },
  {
    method: 'GET',
    path: '/v1/missions',
    handle: ({ workspace: { missions }, caller }) => ({
      json: { missions: missions.listVisibleMissions(caller) },
    }),
  },
  {
    method: 'GET',
    path: '/v1/missions/:id',
    handle: async ({ workspace: { missions }, caller, id, query, signal }) => ({
      json: await missions.awaitAnswer(caller, id, parseWaitMs(query), signal),
    }),
  },
  {
    method: 'DELETE',
    path: '/v1/missions/:id',
    async handle({ workspace: { missions }, caller, id }) {
      missions.withdrawMission(caller, id);
      return { json: await missions.awaitAnswer(caller, id) };
    },
  },
  {
    method: 'POST',
    path: '/v1/missions/:id/spend/check',
    handle: ({ workspace: { missions }, caller, id, body }) => ({
      json: missions.checkSpend(caller, id, parseOrRefuse(spendCheckSchema, body ?? {}, 'body')),
    }),
  },
  {
    method: 'POST',
    path: '/v1/missions/:id/spend/record',
    handle: ({ workspace: { missions }, caller, id, body }) => ({
      json: missions.recordSpend(caller, id, parseOrRefuse(spendRecordSchema, body, 'body')),
    }),
  },
  {
    method: 'POST',
    path: '/v1/missions/:id/tokens',
    handle: ({ workspace: { missions }, caller, id }) => ({ json: missions.tokens.issueToken(caller, id) }),
  },
  {
    method: 'DELETE',
    path: '/v1/mission-tokens/:id',
    handle({ workspace: { missions }, caller, id }) {
      missions.tokens.closeToken(id, caller);
      return { json: { closed: true } };
    },
  },
];
