import type { ActionRecord, Flag, Origin } from '../../shared/actions/action.ts';
import type { Agent, OrdinaryGrants } from '../../shared/agents/agent.ts';
import type { CapabilityInfo } from '../../shared/capabilities/capability.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import type { PolicyDecision, PolicyInputs } from '../../shared/policy/engine.ts';
import type { GrantScope } from '../policy/grants.ts';

/** A proposal that has passed the agent's ordinary grants. */
export interface Call {
  readonly agent: Agent;
  readonly capability: CapabilityInfo;
  readonly scope: GrantScope;
  /** The mission that the request names, or else the one that its token is bound to. */
  readonly mission_id: string | null;
  readonly bound_to: string | null;
  readonly origin: Origin;
  /** It replaces an earlier request, so the agent made no new call. */
  readonly is_replacement?: boolean;
}

export interface MissionResult {
  /** The contract of the call's mission, which a decision names if it allows the action. */
  readonly contract?: { readonly mission_id: string; readonly contract_digest: string };
  readonly flags: readonly Flag[];
}

/** What the gate asks of missions, and of the workspace mode when there is no mission. A "no" is a `Refusal`. */
export interface MissionGuard {
  /** Whether a mission is `ancestorId` or lies under it. */
  isWithinMission(missionId: string, ancestorId: string): boolean;
  /** Whether the contract of the mission, or of an ancestor, has a clause for `capability`. */
  isListed(missionId: string, capability: string): boolean;
  /** The grants that a provider enforces for `agent`: its own, narrowed to those of the mission's delegators. */
  getEffectiveGrants(agent: Agent, missionId: string | null): OrdinaryGrants;
  /** Before the provider fetches anything. */
  precheckInput(call: Call, input: JsonObject): void;
  /** The constraints on `boundName` in those clauses of the call's contracts whose other bounds cover `payload`. */
  listConstraints(call: Call, boundName: string, payload: JsonObject): Json[];
  /** The contracts and rules that the call's mission adds to the evaluation. */
  getPolicyInputs(call: Call, payload: JsonObject): PolicyInputs;
  /** Inside the transaction that stores the proposal, for a `decision` that is not a denial. */
  applyDecision(call: Call, payload: JsonObject, decision: PolicyDecision): MissionResult;
  /** Throws if `admitAction` would, and changes nothing. */
  checkAdmission(action: ActionRecord, capability: CapabilityInfo): void;
  /** Inside the admission transaction: checks again, and reserves the write. */
  admitAction(action: ActionRecord, capability: CapabilityInfo): void;
  /**
   * Inside each transaction that ends an admitted action, and again when evidence or a finding settles an
   * unknown outcome.
   */
  settleAction(action: ActionRecord, capability: CapabilityInfo, payload: JsonObject): void;
  /** Inside the transaction that stores an outcome seen at the provider, never one recorded by hand. */
  recordObservation(action: ActionRecord, evidence: JsonObject): void;
}
