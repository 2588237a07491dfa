/** How a mission's authority pauses and ends. */
import type { ActionRecord, Ending } from '../../shared/actions/action.ts';
import { isCountedWrite } from '../../shared/missions/contract.ts';
import { hasEnded, type EndedStatus } from '../../shared/missions/mission.ts';
import { CRITERION_DESCRIPTORS, findProviderDescriptor } from '../../shared/providers/index.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import type { MissionContext } from './context.ts';
import { checkAwaitingPrincipal, checkLive, isExpired } from './status.ts';
import type { MissionState, Proof } from './store.ts';

type LifecycleContext = MissionContext<'agents' | 'revoke' | 'store' | 'vault'>;

const EXPIRED = { code: 'expired', message: 'Its time ran out.' };
const CRITERIA_MET = { code: 'criteria_met', message: 'Provider evidence met every completion criterion.' };
const AGENT_REVOKED = { code: 'agent_revoked', message: 'Its agent was revoked.' };

/** Ends the mission and its descendants, and revokes their actions that have not been admitted. */
function endMission(
  context: MissionContext<'revoke' | 'store' | 'vault'>,
  state: MissionState,
  stage: EndedStatus,
  ending: Ending,
): void {
  const { vault, store } = context;
  const id = state.mission_id;
  const ended_at = formatIsoTimestamp(vault.now());
  const descendants = store
    .listLiveMissions()
    .filter((other) => other.mission_id !== id && store.within(other.mission_id, id));
  const inherited = { code: 'parent_ended', message: `A mission above it ended as ${stage}.` };
  const ids = new Set([id, ...descendants.map((other) => other.mission_id)]);
  vault.db.transaction(() => {
    store.save({ ...state, stage, texts: {}, ended_at, ending }, stage, { code: ending.code });
    for (const other of descendants) {
      const descendantStage = stage === 'expired' ? stage : 'cancelled';
      store.save({ ...other, stage: descendantStage, ended_at, ending: inherited }, descendantStage, {
        code: inherited.code,
      });
    }
    context.revoke((action) => action.mission_id !== null && ids.has(action.mission_id), {
      code: 'mission_ended',
      message: `Its mission ended as ${stage} before it ran.`,
    });
  });
}

export function cancelMission(
  context: LifecycleContext,
  state: MissionState,
  by: 'principal' | 'agent',
): void {
  checkLive(context, state);
  const message = by === 'agent' ? 'An agent withdrew it.' : 'The principal cancelled it.';
  endMission(context, state, 'cancelled', { code: `cancelled_by_${by}`, message });
}

export function rejectMission(
  context: MissionContext<'revoke' | 'store' | 'vault'>,
  state: MissionState,
  note: string,
): void {
  checkAwaitingPrincipal(context, state);
  const message = note.trim() === '' ? 'The principal left no note.' : `The principal's note: ${note.trim()}`;
  endMission(context, state, state.proposed ? 'rejected' : 'cancelled', { code: 'rejected', message });
}

export function setContained(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  state: MissionState,
  contained: boolean,
): void {
  checkLive(context, state);
  if (state.contained !== contained)
    context.store.save({ ...state, contained }, contained ? 'contained' : 'released');
}

/** In a workspace that was rolled back, a mission may have been ended, or used its limits, in the part that is lost. */
export function containAllMissions({ vault, store }: MissionContext<'store' | 'vault'>): void {
  vault.db.transaction(() => {
    for (const state of store.listLiveMissions()) {
      if (state.parent_id === null && state.stage === 'active' && !state.contained)
        store.save({ ...state, contained: true }, 'contained', { code: 'custody_hold' });
    }
  });
}

/** Ends what has expired, and what belongs to a revoked agent. */
export function sweepMissions(context: LifecycleContext): void {
  for (const { mission_id } of context.store.listLiveMissions()) {
    // Ending an earlier one may have ended this one.
    const state = context.store.require(mission_id);
    if (hasEnded(state.stage)) continue;
    if (isExpired(context, state)) endMission(context, state, 'expired', EXPIRED);
    else if (context.agents.get(state.agent_id)?.status === 'revoked')
      endMission(context, state, 'cancelled', AGENT_REVOKED);
  }
}

/**
 * Evaluates `evidence` against the criteria of the action's mission and of each ancestor. Evidence that comes late still
 * completes a mission that has expired meanwhile, which restores no authority. A cancelled one stays cancelled.
 */
export function applyCompletionEvidence(
  context: MissionContext<'revoke' | 'store' | 'vault'>,
  action: ActionRecord,
  missionId: string,
  evidence: object,
): void {
  const { store } = context;
  // A read shows the commit that was pinned when it was proposed.
  const at = (isCountedWrite(action.capability) && action.admitted_at) || action.created_at;
  // Evidence has a meaning only for the criteria of the provider that produced it, and for those that name its source.
  const criteria = [
    ...(findProviderDescriptor(action.capability)?.criteria ?? []),
    ...CRITERION_DESCRIPTORS.filter(({ foreignCapabilities }) =>
      foreignCapabilities?.includes(action.capability),
    ),
  ];
  for (const state of store.getLineage(missionId)) {
    if (state.stage === 'completed') continue;
    const proofs = store.getTerms(state).completion.map((criterion, index): Proof | null => {
      const known = state.proofs[index] ?? null;
      const holds =
        criteria.find(({ type }) => type === criterion.type)?.evaluateEvidence(criterion, evidence) ?? null;
      return holds === null || (known && known.at > at) ? known : { action_id: action.id, at, holds };
    });
    if (proofs.every((proof, index) => proof === state.proofs[index])) continue;
    const updated = store.save({ ...state, proofs }, 'evidence', { action_id: action.id });
    if (state.stage !== 'cancelled' && proofs.every((proof) => proof?.holds)) {
      endMission(context, updated, 'completed', CRITERIA_MET);
    }
  }
}
