import type { agentChannels } from '../../../shared/ipc/agents.ts';
import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { Host } from '../host.ts';

export function createAgentHandlers({ getWorkspace }: Host): Handlers<typeof agentChannels> {
  return {
    'agents.list': () =>
      getWorkspace()
        .agents.list()
        .map((agent) => ({ ...agent, last_seen_at: getWorkspace().getLastSeenTime(agent.id) })),
    'agents.set-grants': ({ id, grants }) => getWorkspace().agents.setGrants(id, grants),
    'agents.set-status': ({ id, status }) => getWorkspace().agents.setStatus(id, status),
    'agents.missing-grants': () => getWorkspace().agents.missingGrants.listGrants(),
    'agents.add-missing-grant': (grant) => getWorkspace().agents.missingGrants.addGrant(grant),
    'agents.dismiss-missing-grant': (grant) => getWorkspace().agents.missingGrants.dismissGrant(grant),
    'pairing.list': () => getWorkspace().pairings.listPending(),
    'pairing.confirm': ({ id, name, grants }) => getWorkspace().pairings.confirmPairing(id, name, grants),
    'pairing.decline': ({ id }) => getWorkspace().pairings.declinePairing(id),
  };
}
