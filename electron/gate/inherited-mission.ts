/** The mission of a request that comes from a process which a host-run call started, and which cannot name its session. */
import { isAwaitingOptionalReport } from '../../shared/actions/host-call.ts';
import type { Proposal } from '../../shared/actions/proposal.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import type { GateContext } from './context.ts';

/**
 * Puts a `proposal` that names no mission in that of the caller's running host-run calls, if they all have the same one
 * and it lists the capability. The agent could name that mission itself, so this confers nothing.
 */
export function inheritMission(
  { actions, missions }: GateContext<'actions' | 'missions'>,
  caller: Caller,
  proposal: Proposal,
): Proposal {
  if (proposal.mission_id !== undefined || caller.mission_id !== null) return proposal;
  const running = actions
    .listUnsettled()
    .filter(
      (action) =>
        isAwaitingOptionalReport(action) &&
        action.agent_id === caller.agent.id &&
        action.run?.id === caller.run?.id,
    );
  const [mission_id, ...otherIds] = new Set(running.map((action) => action.mission_id));
  if (!mission_id || otherIds.length > 0) return proposal;
  return missions.isListed(mission_id, proposal.capability) ? { ...proposal, mission_id } : proposal;
}
