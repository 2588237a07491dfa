import { PROVIDER_ROUTES } from '../../providers/index.ts';
import type { ProviderRequest } from '../../providers/route.ts';
import type { ApiRequest, Route } from '../route.ts';

/** It authenticates again for each step, since the token may be closed while a large body is received. */
function createProviderRequest(request: ApiRequest): ProviderRequest {
  const { workspace, caller, authenticateCaller, id, query, bodyChunks, signal } = request;
  const { gate, actions } = workspace;
  return {
    agentId: caller.agent.id,
    query,
    bodyChunks,
    signal,
    inheritMission: (proposal) => gate.inheritMission(caller, proposal),
    precheckProposal: (proposal) => gate.precheckProposal(authenticateCaller(), proposal),
    proposeAction: (proposal, options) => gate.proposeAction(authenticateCaller(), proposal, options),
    requireAction: () => gate.requireCallerAction(caller, id),
    readPayload: (action) => actions.readPayload(action),
    async waitForAnswer(actionId, waitMs) {
      const answer = await gate.waitForAnswer(actionId, waitMs, signal);
      return { ...answer, execution: { ...answer.execution, input: undefined } };
    },
  };
}

export const providerRoutes: Route[] = PROVIDER_ROUTES.map(({ method, path, handleRequest }) => ({
  method,
  path,
  hasBinaryBody: true,
  handle: (request) => handleRequest(request.workspace.providers, createProviderRequest(request)),
}));
