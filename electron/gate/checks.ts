/** The checks that an action must pass before its execution. Each throws a `Refusal`. */
import type { ActionRecord, Ending } from '../../shared/actions/action.ts';
import type { Agent, Caller } from '../../shared/agents/agent.ts';
import type { JsonObject } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { Refusal } from '../../shared/refusal.ts';
import { createSignInExpiredError } from '../accounts/access-tokens.ts';
import { checkGranted } from '../policy/grants.ts';
import { checkNotDeniedByRule, listDecidingRules } from '../policy/rule-decision.ts';
import type { Provider } from '../providers/provider.ts';
import { removeNonce } from '../secrets/nonce.ts';
import { createStoreAlteredError } from '../store/actions.ts';
import { findActionAccount } from './account-selection.ts';
import { APPROVAL_TIMEOUT_MS, requireAuthority } from './authority.ts';
import type { GateContext } from './context.ts';

/** Temporary refusals that the principal can lift. An approved action stays approved during one, until it lapses. */
export const HOLD_CODES = new Set([
  'paused',
  'agent_paused',
  'custody_hold',
  'clock_behind',
  'sign_in_expired',
]);

/** Refusals that are resolved by preparing the action again. */
export const STALE_CODES = new Set(['credential_changed', 'policy_changed', 'dependency_failed']);

/** Runs checks and returns the refusal, if there is one. */
export function catchRefusal(check: () => void): Refusal | null {
  try {
    check();
    return null;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export function toEnding({ code, message }: Ending): Ending {
  return { code, message: message.toWellFormed() };
}

export function checkNotHeld({ vault, policies }: GateContext<'policies' | 'vault'>, agent: Agent): void {
  const hold = vault.custody.getHoldReason();
  if (hold)
    throw new Refusal('custody_hold', `Nothing runs until the principal has dealt with this: ${hold}`);
  const { since } = vault.signer;
  if (vault.now() < Date.parse(since)) {
    throw new Refusal(
      'clock_behind',
      `The clock is behind ${since}, when the signing key was made, so no receipt would verify. The principal must correct the clock or, if it is right now, rotate that key.`,
    );
  }
  if (policies.isPaused()) {
    throw new Refusal('paused', 'Countersign is paused. Nothing runs until the principal resumes it.');
  }
  if (agent.status === 'paused') {
    throw new Refusal(
      'agent_paused',
      `${agent.name} is paused. None of its actions runs until the principal resumes it.`,
    );
  }
}

export function checkStorage({ storage }: GateContext<'storage'>, agentId: string): void {
  if (storage.getBalance(agentId) <= 0) {
    throw new Refusal(
      'storage_limit',
      `An agent's requests and their results may take ${LIMITS.storedBytesPerAgentPerDay / 2 ** 30} GiB of the principal's disk a day, and yours have. Nothing was done. If you are in a loop, stop; otherwise try again later.`,
    );
  }
}

export function requireLiveAgent({ agents }: GateContext<'agents'>, id: string): Agent {
  const agent = agents.get(id);
  if (agent && agent.status !== 'revoked') return agent;
  throw new Refusal('agent_revoked', 'The principal revoked this agent. Pair again with `countersign pair`.');
}

/** Whether `caller` may access `missionId`. A token that is bound to a mission is limited to that mission's subtree. */
export function isWithinTokenScope(
  { missions }: GateContext<'missions'>,
  caller: Caller,
  missionId: string | null,
): boolean {
  return (
    caller.mission_id === null ||
    (missionId !== null && missions.isWithinMission(missionId, caller.mission_id))
  );
}

/** Throws if a duplicate's outcome is unknown. The message has the duplicate's id only if `agentId` proposed it. */
export function checkNoUnresolvedDuplicate(
  { actions }: GateContext<'actions'>,
  agentId: string,
  isDuplicate: (other: ActionRecord) => boolean,
): void {
  const duplicate = actions
    .listDecided()
    .find((other) => other.status === 'outcome_unknown' && isDuplicate(other));
  if (!duplicate) return;
  const idSuffix = duplicate.agent_id === agentId ? ` (${duplicate.id})` : '';
  throw new Refusal(
    'outcome_unknown',
    `The same action may already have taken effect${idSuffix}, so this one is blocked. Do not retry until evidence or the principal settles that outcome.`,
  );
}

export type Expiry = Ending & { readonly code: 'expired' | 'lapsed' };

/**
 * Why the time for an unexecuted action has run out, or null. An approval lapses `APPROVAL_TIMEOUT_MS` after the
 * decision, or after `lastQueuedMs`, the last time at which the action was waiting for a call in progress.
 */
export function getExpiryReason(action: ActionRecord, now: string, lastQueuedMs = 0): Expiry | null {
  if (now >= action.expires_at) {
    return { code: 'expired', message: 'It expired before it could run. Nothing was done.' };
  }
  const decision = action.authority?.decision;
  if (!decision) return null;
  const idleMs = Date.parse(now) - Math.max(Date.parse(decision.decided_at), lastQueuedMs);
  return now >= decision.expires_at || idleMs >= APPROVAL_TIMEOUT_MS
    ? {
        code: 'lapsed',
        message: 'The approval lapsed after five minutes without being acted on. Nothing was done.',
      }
    : null;
}

/** Throws unless the current credential and policy are those that `action` was prepared under. */
export function checkNotStale(
  { policies, vault }: GateContext<'policies' | 'vault'>,
  action: ActionRecord,
  provider: Provider,
): void {
  const credential =
    provider.getCredentialId?.() ?? findActionAccount({ vault }, action)?.credential_id ?? null;
  if (credential === null && action.credential_id !== null) {
    throw new Refusal(
      'not_connected',
      `${action.account ? `The account ${action.account.name}` : 'The connection that this needs'} has been removed. Connect it again under Connections.`,
    );
  }
  if (credential !== action.credential_id) {
    throw new Refusal(
      'credential_changed',
      'The connection has changed since this was prepared, so it needs a new review.',
    );
  }
  const decider = action.decided_by ?? 'click';
  const policy = policies.createSnapshot(provider.capability, decider);
  if (
    serialiseCanonicalJson(policy) !== serialiseCanonicalJson(requireAuthority(action).policy) ||
    (decider !== 'click' && policies.listAskRules(provider.capability).length > 0)
  ) {
    throw createPolicyChangedError();
  }
}

function createPolicyChangedError(): Refusal {
  return new Refusal(
    'policy_changed',
    'The policy for this class has changed since this was prepared, so it needs a new review.',
  );
}

/** Checks every precondition of an execution except the decision, the expiry and the mission. */
export function checkRunnable(
  context: GateContext<'actions' | 'agents' | 'ledger' | 'missions' | 'policies' | 'registry' | 'vault'>,
  action: ActionRecord,
): { provider: Provider; payload: JsonObject } {
  if (!context.ledger.isIntact(action)) throw createStoreAlteredError(`The record of ${action.id}`);
  const agent = requireLiveAgent(context, action.agent_id);
  checkNotHeld(context, agent);
  const provider = context.registry.requireProvider(action.capability);
  const account = findActionAccount(context, action);
  checkGranted(agent, action.capability, { ...action, account });
  checkNotStale(context, action, provider);
  if (account && context.vault.accounts.tokens.isExpired(account.id)) throw createSignInExpiredError(account);
  provider.checkSignIn?.();
  checkNoUnresolvedDuplicate(context, agent.id, (other) => other.fingerprint === action.fingerprint);
  const payload = context.actions.readPayload(action);
  provider.checkGrants?.(payload, context.missions.getEffectiveGrants(agent, action.mission_id));
  checkRulesStillAllow(context, action, provider, removeNonce(payload));
  return { provider, payload };
}

/** Rules are not part of the policy object, so they are evaluated again. A deny rule also overrides a click. */
function checkRulesStillAllow(
  { policies }: GateContext<'policies'>,
  { capability, agent_id: agentId, flags, decided_by, authority }: ActionRecord,
  provider: Provider,
  payload: JsonObject,
): void {
  const isByPolicy = decided_by === 'policy';
  const decision = isByPolicy
    ? policies.evaluateAction(provider, payload, { agentId, flags })
    : policies.evaluateSavedRules(capability, payload, agentId);
  checkNotDeniedByRule(decision);
  const isStale = isByPolicy
    ? decision.effect !== 'allow' || authority?.rules?.some((rule) => !policies.rules.isInForce(rule))
    : decided_by === 'mission' && decision.effect === 'ask' && listDecidingRules(decision).length > 0;
  if (isStale) throw createPolicyChangedError();
}
