/**
 * A mission's current status. Expiry, suspension and inherited containment are computed at each use instead of
 * being stored, so no missed timer or failed write can leave authority in force.
 */
import type { Limits } from '../../shared/missions/contract.ts';
import {
  hasEnded,
  type Mission,
  type MissionStatus,
  type MissionSummary,
  type Usage,
} from '../../shared/missions/mission.ts';
import { Refusal } from '../../shared/refusal.ts';
import { getAgentName, type MissionContext } from './context.ts';
import type { MissionState } from './store.ts';

const STATUS_DESCRIPTIONS: Record<MissionStatus, string> = {
  awaiting_authorisation:
    'waits for the principal to authorise it. Nothing can run in it yet: wait for it to become active',
  active: 'is active. Pass its mission_id with each action',
  contained: 'is contained, so nothing new is admitted. Wait for the principal to lift the containment',
  suspended:
    'is suspended, because a credential changed after it was authorised. Wait for the principal to review it again',
  completed: 'is complete, and its authority has ended. Propose a new mission for further work',
  cancelled: 'was cancelled, and its authority has ended. Propose a new mission for further work',
  expired: 'has expired, and its authority has ended. Propose a new mission for further work',
  rejected: 'was rejected by the principal. Do not propose it again unchanged',
};

export function formatStatusMessage({ ending }: Pick<Mission, 'ending'>, status: MissionStatus): string {
  return `The mission ${STATUS_DESCRIPTIONS[status]}.${ending ? ` ${ending.message}` : ''}`;
}

export function isExpired({ vault, store }: MissionContext<'store' | 'vault'>, state: MissionState): boolean {
  return Date.parse(store.getTerms(state).expires_at) <= vault.now();
}

function hasCredentialChanged({ vault }: MissionContext<'vault'>, state: MissionState): boolean {
  return Object.entries(state.credentials).some(
    ([name, reviewed]) => vault.openConnection(name).get()?.credential_id !== reviewed,
  );
}

export function getMissionStatus(
  context: MissionContext<'store' | 'vault'>,
  state: MissionState,
): MissionStatus {
  if (hasEnded(state.stage)) return state.stage;
  if (isExpired(context, state)) return 'expired';
  if (state.stage !== 'active') return state.stage;
  const lineage = context.store.getLineage(state.mission_id);
  if (lineage.some((one) => hasCredentialChanged(context, one))) return 'suspended';
  return lineage.some((one) => one.contained) ? 'contained' : 'active';
}

export function checkLive(context: MissionContext<'agents' | 'store' | 'vault'>, state: MissionState): void {
  if (hasEnded(getMissionStatus(context, state))) checkActive(context, state);
}

export function checkAwaitingPrincipal(
  context: MissionContext<'store' | 'vault'>,
  state: MissionState,
): void {
  if (isAwaitingPrincipal(context, state)) return;
  throw new Refusal('not_pending', formatStatusMessage(state, getMissionStatus(context, state)));
}

export function checkActive(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  state: MissionState,
): void {
  const status = getMissionStatus(context, state);
  if (status === 'active') return checkDelegatorsNotPaused(context, state);
  throw new Refusal(
    hasEnded(status) ? 'mission_ended' : `mission_${status}`,
    formatStatusMessage(state, status),
  );
}

/** A paused agent must not keep working through another agent to which it delegated a child mission. */
function checkDelegatorsNotPaused(
  { store, agents }: MissionContext<'agents' | 'store'>,
  state: MissionState,
): void {
  for (const { agent_id } of store.getLineage(state.mission_id)) {
    const delegator = agent_id === state.agent_id ? undefined : agents.get(agent_id);
    if (delegator?.status !== 'paused') continue;
    throw new Refusal(
      'agent_paused',
      `${delegator.name}, which delegated mission ${state.mission_id}, is paused. Nothing runs in it until the principal resumes that agent.`,
    );
  }
}

/** Whether the principal has something to authorise: a proposal, or a tree whose credential has changed. */
export function isAwaitingPrincipal(
  context: MissionContext<'store' | 'vault'>,
  state: MissionState,
): boolean {
  return (
    state.parent_id === null &&
    ['awaiting_authorisation', 'suspended'].includes(getMissionStatus(context, state))
  );
}

/** The smallest remainder of the limit `name` over the mission and its ancestors, or null if none sets it. */
export function getMinRemainingQuota(
  { store }: MissionContext<'store'>,
  id: string,
  name: keyof Limits,
  getUsed: (usage: Usage) => number,
): number | null {
  const remaining = store.getLineage(id).flatMap((state) => {
    const limit = store.getTerms(state).limits[name];
    return limit === undefined ? [] : [limit - getUsed(state.usage)];
  });
  return remaining.length > 0 ? Math.min(...remaining) : null;
}

export function getRemainingWrites(context: MissionContext<'store'>, id: string): number | null {
  return getMinRemainingQuota(context, id, 'writes', (usage) => usage.writes);
}

export function getRemainingSpend(context: MissionContext<'store'>, id: string): number | null {
  const remaining = getMinRemainingQuota(
    context,
    id,
    'model_spend',
    (usage) => usage.model_spend + usage.model_reserved,
  );
  return remaining === null ? null : Math.max(0, remaining);
}

export function toMissionSummary(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  state: MissionState,
): MissionSummary {
  const { mission_id, parent_id, agent_id, created_at } = state;
  const { title, expires_at } = context.store.getTerms(state);
  const status = getMissionStatus(context, state);
  const agent_name = getAgentName(context, agent_id);
  return { mission_id, status, title, parent_id, agent_id, agent_name, created_at, expires_at };
}

export function toMissionView(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  state: MissionState,
): Mission {
  const { mission_id, reason, ending, contract_digest, usage } = state;
  const { capabilities, limits, completion } = context.store.getTerms(state);
  const summary = toMissionSummary(context, state);
  return {
    ...summary,
    reason,
    authorised_at: context.store.getContract(mission_id)?.authorised_at ?? null,
    ended_at: state.ended_at ?? (summary.status === 'expired' ? summary.expires_at : null),
    ending,
    contract_digest,
    capabilities,
    limits,
    completion,
    met_by: state.proofs.map((proof) => (proof?.holds ? proof.action_id : null)),
    usage: {
      ...usage,
      model_overshoot: Math.max(0, usage.model_spend - (limits.model_spend ?? Infinity)),
      external_cost: 0,
    },
    remaining: {
      writes: getRemainingWrites(context, mission_id),
      model_spend: getRemainingSpend(context, mission_id),
    },
    reservations: state.reservations,
  };
}
