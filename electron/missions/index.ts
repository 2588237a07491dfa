import { once } from 'node:events';
import { summariseAction, type ActionSummary } from '../../shared/actions/action.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import type { MissionDetail, Review } from '../../shared/ipc/missions.ts';
import type { Contract } from '../../shared/missions/contract.ts';
import { createNarrowestRequest } from '../../shared/missions/draft.ts';
import {
  hasEnded,
  type Mission,
  type MissionAnswer,
  type MissionSummary,
  type SpendAnswer,
} from '../../shared/missions/mission.ts';
import type { MissionRequest, SpendCheck, SpendRecord } from '../../shared/missions/request.ts';
import type { AgentCoverage, EnforcePreview } from '../../shared/policy/workspace-policy.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { MissionGuard } from '../gate/mission-guard.ts';
import { maskRecord } from '../secrets/action-secrets.ts';
import { AccessTokens, requireAssignedMission, requireVisibleMission, canAccessMission } from './access.ts';
import {
  notifyPrincipal,
  authoriseMission,
  draftMission,
  proposeMission,
  createReview,
} from './authorise.ts';
import type { MissionPorts, MissionServices } from './context.ts';
import { listCoverage, previewEnforceMode } from './coverage.ts';
import { createGuard } from './guard.ts';
import { InternalTools } from '../policy/internal-tools.ts';
import {
  cancelMission,
  setContained,
  containAllMissions,
  rejectMission,
  sweepMissions,
} from './lifecycle.ts';
import { ModeSetting } from '../policy/mode.ts';
import { checkSpend, recordSpend } from './spend.ts';
import {
  isAwaitingPrincipal,
  formatStatusMessage,
  getMissionStatus,
  toMissionSummary,
  toMissionView,
  checkActive,
} from './status.ts';
import { MissionStore, type MissionState } from './store.ts';

const MAX_ACTIVITY_ENTRIES = 100;
const MAX_ENDED_MISSIONS = 100;

/** A request of the principal's own, and the agent that is to work under it. */
type MissionDraft = { readonly agent_id: string; readonly request: MissionRequest };

export class Missions {
  readonly guard: MissionGuard;
  readonly internalTools: InternalTools;
  readonly mode: ModeSetting;
  readonly tokens: AccessTokens;
  readonly #store: MissionStore;
  readonly #context: MissionServices;

  constructor(ports: MissionPorts) {
    const store = (this.#store = new MissionStore(ports.vault));
    const internalTools = (this.internalTools = new InternalTools(ports.vault, ports.registry));
    const mode = (this.mode = new ModeSetting(ports.vault, ports.observedCalls));
    const context = (this.#context = { ...ports, store, internalTools, mode });
    this.guard = createGuard(context);
    this.tokens = new AccessTokens(context);
    if (ports.vault.custody.getHoldReason()) containAllMissions(context);
    ports.vault.onChange((kind) => {
      if (kind === 'agent') this.sweep();
      if (kind !== 'connection') return;
      for (const state of this.#listPendingStates()) if (!state.proposed) notifyPrincipal(context, state);
    });
  }

  // For agents.

  proposeMission(caller: Caller, request: MissionRequest, join = false): string {
    return proposeMission(this.#context, caller, request, join).mission_id;
  }

  /** Waits up to `waitMs` for the principal to decide on a proposal. */
  async awaitAnswer(caller: Caller, id: string, waitMs = 0, signal?: AbortSignal): Promise<MissionAnswer> {
    const state = requireVisibleMission(this.#context, caller, id);
    if (waitMs > 0 && getMissionStatus(this.#context, state) === 'awaiting_authorisation') {
      const timeoutController = new AbortController();
      const timer = setTimeout(() => timeoutController.abort(), waitMs).unref();
      const combinedSignal = AbortSignal.any(
        signal ? [signal, timeoutController.signal] : [timeoutController.signal],
      );
      await once(this.#store.events, id, { signal: combinedSignal }).catch(() => undefined);
      clearTimeout(timer);
    }
    const mission = toMissionView(this.#context, this.#store.require(id));
    return { mission, message: formatStatusMessage(mission, mission.status) };
  }

  listVisibleMissions(caller: Caller): Mission[] {
    const visible = this.#store
      .listMissions()
      .filter((state) => canAccessMission(this.#context, caller, state.mission_id));
    const older = new Set(visible.filter((state) => hasEnded(state.stage)).slice(0, -MAX_ENDED_MISSIONS));
    return visible.filter((state) => !older.has(state)).map((state) => toMissionView(this.#context, state));
  }

  withdrawMission(caller: Caller, id: string): void {
    cancelMission(this.#context, requireVisibleMission(this.#context, caller, id), 'agent');
  }

  checkSpend(caller: Caller, id: string, check: SpendCheck): SpendAnswer {
    return checkSpend(this.#context, requireVisibleMission(this.#context, caller, id), check);
  }

  recordSpend(caller: Caller, id: string, record: SpendRecord): SpendAnswer {
    return recordSpend(this.#context, requireVisibleMission(this.#context, caller, id), record);
  }

  // For the principal.

  listMissions(): MissionSummary[] {
    return this.#store.listMissions().map((state) => toMissionSummary(this.#context, state));
  }

  listPendingMissions(): Mission[] {
    return this.#listPendingStates().map((state) => toMissionView(this.#context, state));
  }

  getDetail(id: string): MissionDetail {
    const state = this.#store.require(id);
    return {
      mission: toMissionView(this.#context, state),
      contract: this.getContract(id) ?? null,
      review: isAwaitingPrincipal(this.#context, state) ? createReview(this.#context, state) : null,
      contained_by: this.#store.getLineage(id).find((one) => one.contained)?.mission_id ?? null,
      tokens: this.tokens.listTokens(id).map(({ token_id, created_at }) => ({ token_id, created_at })),
    };
  }

  listActivity(id: string): ActionSummary[] {
    return this.#store
      .listMissions()
      .filter((state) => this.#store.within(state.mission_id, id))
      .flatMap((state) => this.#context.actions.listByMission(state.mission_id, MAX_ACTIVITY_ENTRIES))
      .toSorted((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at))
      .slice(0, MAX_ACTIVITY_ENTRIES)
      .map((action) => summariseAction(maskRecord(action, this.#context.actions)));
  }

  authoriseMission(id: string, reviewDigest: string): void {
    authoriseMission(this.#context, this.#store.require(id), reviewDigest);
  }

  rejectMission(id: string, note: string): void {
    rejectMission(this.#context, this.#store.require(id), note);
  }

  setContained(id: string, contained: boolean): void {
    setContained(this.#context, this.#store.require(id), contained);
  }

  cancelMission(id: string): void {
    cancelMission(this.#context, this.#store.require(id), 'principal');
  }

  draftFromAction(actionId: string): MissionDraft & { review: Review } {
    const { actions, vault } = this.#context;
    const action = actions.get(actionId);
    if (!action?.authority)
      throw new Refusal('unknown_action', `There is no action ${actionId} to draft from.`);
    const request = createNarrowestRequest(action.capability, actions.readPayload(action), vault.now());
    const draft = { agent_id: action.agent_id, request };
    return { ...draft, review: this.reviewDraft(draft) };
  }

  reviewDraft({ agent_id, request }: MissionDraft): Review {
    return createReview(this.#context, draftMission(this.#context, agent_id, request));
  }

  authoriseDraft({ agent_id, request }: MissionDraft, reviewDigest: string): string {
    return authoriseMission(this.#context, draftMission(this.#context, agent_id, request), reviewDigest)
      .mission_id;
  }

  listCoverage(): AgentCoverage[] {
    return listCoverage(this.#context);
  }

  previewEnforceMode(): EnforcePreview {
    return previewEnforceMode(this.#context);
  }

  // For the workspace.

  authenticate(token: string): { agent_id: string; mission_id: string } | undefined {
    return this.tokens.findHolder(token);
  }

  /** Throws unless `id` is assigned to `caller` and, if `mustBeActive` is set, is active. */
  checkAssigned(caller: Caller, id: string, mustBeActive: boolean): void {
    const state = requireAssignedMission(this.#context, caller, id);
    if (mustBeActive) checkActive(this.#context, state);
  }

  getContract(id: string): Contract | undefined {
    return this.#store.getContract(id);
  }

  waiting(): number {
    return this.#listPendingStates().length;
  }

  sweep(): void {
    sweepMissions(this.#context);
  }

  #listPendingStates(): MissionState[] {
    return this.#store.listLiveMissions().filter((state) => isAwaitingPrincipal(this.#context, state));
  }
}

export function createMissions(ports: MissionPorts): Missions {
  return new Missions(ports);
}
