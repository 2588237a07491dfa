/** The gate's checks on each action: the contracts inside a mission, and the workspace mode outside one. */
import type { ActionRecord, Flag } from '../../shared/actions/action.ts';
import type { Agent } from '../../shared/agents/agent.ts';
import { narrowToDelegator } from '../../shared/agents/delegated-grants.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import { isCountedWrite } from '../../shared/missions/contract.ts';
import { checkNotDenied, type PolicyDecision, type PolicyInputs } from '../../shared/policy/engine.ts';
import { findBoundViolation } from '../../shared/policy/matching.ts';
import { createAskRule, type PolicyContract, type Rule } from '../../shared/policy/rule.ts';
import {
  findCapabilityDescriptor,
  findContractCapability,
  policyEngine,
} from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Call, MissionGuard, MissionResult } from '../gate/mission-guard.ts';
import { checkGranted, type GrantScope } from '../policy/grants.ts';
import { requireAssignedMission } from './access.ts';
import type { MissionContext } from './context.ts';
import { applyCompletionEvidence } from './lifecycle.ts';
import { checkActive, getMissionStatus, getRemainingWrites } from './status.ts';
import type { MissionState } from './store.ts';

type GuardContext = MissionContext<
  'actions' | 'agents' | 'internalTools' | 'mode' | 'revoke' | 'store' | 'vault'
>;

export function createGuard(context: GuardContext): MissionGuard {
  const { store, actions } = context;
  return {
    isWithinMission: (id, ancestorId) => store.within(id, ancestorId),
    isListed: (id, capability) => isListed(context, id, capability),
    getEffectiveGrants: (agent, missionId) =>
      (missionId === null ? [] : listDelegators(context, missionId, agent.id))
        .map(({ grants }) => grants)
        .reduce(narrowToDelegator, agent.grants),
    precheckInput: (call, input) => precheckInput(context, call, input),
    listConstraints: (call, boundName, payload) => listConstraints(context, call, boundName, payload),
    getPolicyInputs: (call, payload) => getPolicyInputs(context, call, payload),
    applyDecision: (call, payload, decision) => applyDecision(context, call, payload, decision),
    checkAdmission: (action) => checkAdmissible(context, action),
    admitAction(action) {
      checkAdmissible(context, action);
      if (action.mission_id !== null && isChargedAction(context, action))
        store.charge(action.mission_id, { writes: 1 });
    },
    settleAction(action, _capability, payload) {
      // An unknown outcome keeps its reservation, and a finding that it happened has no receipt to be evidence.
      if (action.mission_id === null) return;
      if (action.status === 'failed_safe' && isChargedAction(context, action, payload))
        store.charge(action.mission_id, { writes: -1 });
      const result = action.authority?.receipt?.result as JsonObject | undefined;
      const evidence =
        result && findCapabilityDescriptor(action.capability)?.extractCompletionEvidence?.(payload, result);
      if (evidence) applyCompletionEvidence(context, action, action.mission_id, evidence);
    },
    recordObservation(action, outcome) {
      if (action.mission_id === null) return;
      const evidence = findCapabilityDescriptor(action.capability)?.extractOutcomeEvidence?.(
        actions.readPayload(action),
        outcome,
      );
      if (evidence) applyCompletionEvidence(context, action, action.mission_id, evidence);
    },
  };
}

/**
 * The contracts of the mission and of its ancestors. Narrowing already keeps a child inside its parent; evaluating
 * all of them also prevents a child from adding a pin to skip an approval.
 */
function listContracts({ store }: MissionContext<'store'>, missionId: string): PolicyContract[] {
  return store
    .getLineage(missionId)
    .map((state) => ({ id: state.mission_id, clauses: store.getTerms(state).capabilities }));
}

/** Whether the contract of the mission, or of an ancestor, has a clause for `capability`. */
function isListed(context: MissionContext<'store'>, missionId: string, capability: string): boolean {
  return listContracts(context, missionId).some(({ clauses }) =>
    clauses.some((clause) => clause.capability === capability),
  );
}

/** An internal tool needs no clause, but a contract that has one for it is enforced. */
function isExempt(
  context: MissionContext<'internalTools' | 'store'>,
  missionId: string | null,
  capability: string,
): boolean {
  return (
    context.internalTools.has(capability) && (missionId === null || !isListed(context, missionId, capability))
  );
}

function isChargedWrite(
  context: MissionContext<'store'>,
  missionId: string,
  capability: string,
  readPayload: () => JsonObject,
): boolean {
  if (!isCountedWrite(capability) || !isListed(context, missionId, capability)) return false;
  return !findContractCapability(capability)?.clause.isReadOnly?.(readPayload());
}

/** Only a write has a lane. The result depends on nothing that can change, so a refund matches its charge. */
function isChargedAction(
  context: MissionContext<'actions' | 'store'>,
  action: ActionRecord,
  payload?: JsonObject,
): boolean {
  const { mission_id, capability, lane } = action;
  if (mission_id === null || lane === null) return false;
  return isChargedWrite(
    context,
    mission_id,
    capability,
    () => payload ?? context.actions.readPayload(action),
  );
}

function precheckInput(context: GuardContext, call: Call, input: JsonObject): void {
  const capability = call.capability.id;
  const state = resolveMission(context, call);
  if (!state || isExempt(context, state.mission_id, capability)) return;
  checkDelegatorGrants(context, state, capability, call.scope);
  const contracts = listContracts(context, state.mission_id);
  checkNotDenied(policyEngine.evaluateAction({ capability, input }, { contracts }));
}

function listConstraints(
  context: MissionContext<'store'>,
  call: Call,
  boundName: string,
  payload: JsonObject,
): Json[] {
  const descriptor = findContractCapability(call.capability.id);
  if (!descriptor || call.mission_id === null) return [];
  const parts = descriptor.extractPayloadAttributes?.(payload) ?? [];
  return listContracts(context, call.mission_id)
    .flatMap(({ clauses }) => clauses.filter(({ capability }) => capability === descriptor.id))
    .flatMap(({ bounds: { [boundName]: constraint, ...otherBounds } }) => {
      const isCovering = parts.some(
        (attributes) =>
          !findBoundViolation(descriptor.bounds, otherBounds, { attributes, isProvisional: false }),
      );
      return isCovering && constraint !== undefined ? [constraint] : [];
    });
}

function getPolicyInputs(context: GuardContext, call: Call, payload: JsonObject): PolicyInputs {
  const capability = call.capability.id;
  const state = resolveMission(context, call);
  if (!state || isExempt(context, state.mission_id, capability)) return {};
  return {
    contracts: listContracts(context, state.mission_id),
    rules: listDependencyRules(context, capability, payload),
  };
}

/** An action that ran at once would overtake an action that it follows and that still awaits approval. */
function listDependencyRules(
  { actions }: MissionContext<'actions'>,
  capability: string,
  payload: JsonObject,
): Rule[] {
  const hasPendingDependency = ((payload['follows'] ?? []) as readonly string[])
    .map((id) => actions.get(id))
    .some((earlier) => earlier?.status === 'awaiting_approval' || earlier?.superseded_by);
  const reason = 'it builds on a request that still waits for one';
  return hasPendingDependency ? [createAskRule(capability, 'mission', 'pending_dependency', reason)] : [];
}

function applyDecision(
  context: GuardContext,
  call: Call,
  payload: JsonObject,
  decision: PolicyDecision,
): MissionResult {
  const { store, mode } = context;
  const capability = call.capability.id;
  if (isExempt(context, call.mission_id, capability)) return { flags: [] };
  if (call.mission_id === null) {
    if (mode.get() === 'observe' && !call.is_replacement)
      mode.recordCall(call.agent.id, call.origin, capability);
    return { flags: getMissionHintFlags(context, call, payload, decision) };
  }
  const state = store.require(call.mission_id);
  if (
    call.capability.effect === 'write' &&
    isChargedWrite(context, call.mission_id, capability, () => payload)
  )
    checkWriteLimit(context, state);
  const { mission_id, contract_digest } = state;
  if (contract_digest === null) throw new Error(`The active mission ${mission_id} has no contract_digest`);
  const reason = decision.matchedRules.find((rule) => rule.source === 'mission' && rule.reason)?.reason;
  return {
    contract: { mission_id, contract_digest },
    flags: reason
      ? [{ code: 'mission_asks', level: 'info', message: `Its mission asks for a click because ${reason}.` }]
      : [],
  };
}

/** A contract is immutable, so its bounds are not evaluated again. Everything else is. */
function checkAdmissible(context: GuardContext, action: ActionRecord): void {
  const { mission_id, capability } = action;
  const state = mission_id === null ? null : context.store.require(mission_id);
  checkCapabilityAvailable(context, state, capability);
  if (!state || isExempt(context, mission_id, capability)) return;
  checkDelegatorGrants(context, state, capability, action);
  if (isChargedAction(context, action)) checkWriteLimit(context, state);
}

function listDelegators(
  { store, agents }: MissionContext<'agents' | 'store'>,
  missionId: string,
  delegateId: string,
): Agent[] {
  return store
    .getLineage(missionId)
    .flatMap(({ agent_id }) => (agent_id === delegateId ? [] : (agents.get(agent_id) ?? [])));
}

/** An agent cannot delegate more than its own grants allow, or a mission would widen them through another agent. */
function checkDelegatorGrants(
  context: MissionContext<'agents' | 'store'>,
  state: MissionState,
  capability: string,
  scope: GrantScope,
): void {
  for (const delegator of listDelegators(context, state.mission_id, state.agent_id))
    checkGranted(delegator, capability, scope);
}

/** The mission that the call is made in, or null. Throws if the capability cannot be used there. */
function resolveMission(
  context: GuardContext,
  { agent, mission_id, bound_to, capability }: Call,
): MissionState | null {
  const state =
    mission_id === null ? null : requireAssignedMission(context, { agent, mission_id: bound_to }, mission_id);
  checkCapabilityAvailable(context, state, capability.id);
  return state;
}

function checkCapabilityAvailable(
  context: GuardContext,
  state: MissionState | null,
  capability: string,
): void {
  if (state) checkActive(context, state);
  if (context.internalTools.has(capability)) return;
  const clause = findContractCapability(capability)?.clause;
  if (state && (!clause || (clause.isOptIn && !isListed(context, state.mission_id, capability)))) {
    throw new Refusal(
      'no_mission_adapter',
      `${capability} is refused inside a mission whose contract does not list it, unless it is in the internal-tool table. ${clause ? 'Propose a mission that covers it' : 'Ask the principal how to go on'}.`,
    );
  }
  if (!state && context.mode.get() === 'enforce') {
    const nextStep = clause
      ? 'Propose a mission that covers it, then pass its mission_id or ask the principal to bind this session to it'
      : 'No contract can cover it, so ask the principal how to go on';
    throw new Refusal(
      'mission_required',
      `This workspace is in Enforce mode, which refuses ${capability} outside a mission. ${nextStep}.`,
    );
  }
}

function checkWriteLimit(context: MissionContext<'store'>, state: MissionState): void {
  if ((getRemainingWrites(context, state.mission_id) ?? 1) > 0) return;
  throw new Refusal(
    'write_limit',
    'The mission tree has used all the writes that limits.writes allows. Propose a new mission for more.',
  );
}

/** No call joins a mission implicitly, so this flag tells an agent about one that was drafted for it or delegated to it. */
function getMissionHintFlags(
  context: MissionContext<'store' | 'vault'>,
  { agent, capability }: Call,
  payload: JsonObject,
  decision: PolicyDecision,
): Flag[] {
  // No contract overrides the user's setting for the class.
  const isAskedBySetting = decision.matchedRules.some(({ source }) => source === 'setting');
  if (capability.approval !== 'ask' || isAskedBySetting) return [];
  const isAllowedIn = (missionId: string): boolean =>
    policyEngine.evaluateAction(
      { capability: capability.id, payload },
      { contracts: listContracts(context, missionId) },
    ).effect === 'allow';
  const covering = context.store
    .listLiveMissions()
    .find(
      (state) =>
        state.agent_id === agent.id &&
        isAllowedIn(state.mission_id) &&
        getMissionStatus(context, state) === 'active' &&
        getRemainingWrites(context, state.mission_id) !== 0,
    );
  if (!covering) return [];
  const message = `This names no mission. With mission_id "${covering.mission_id}", actions like it run without a click.`;
  return [{ code: 'mission_available', level: 'info', message }];
}
