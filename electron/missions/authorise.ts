/** Gives a mission authority: by the principal's click, or by narrowing one that has it. */
import type { Agent, Caller } from '../../shared/agents/agent.ts';
import type { Review } from '../../shared/ipc/missions.ts';
import type { Limits, Terms } from '../../shared/missions/contract.ts';
import { findWideningViolation } from '../../shared/missions/narrowing.ts';
import { normaliseTerms, collectPinnedTexts } from '../../shared/missions/normalise.ts';
import { MISSION_LIMITS, type MissionRequest } from '../../shared/missions/request.ts';
import { getContractWarnings, getUnseenContentFlags } from '../../shared/missions/warnings.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { findProviderDescriptor, findContractCapability } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { DAY_MS, formatIsoTimestamp } from '../../shared/time.ts';
import { requireAssignedMission } from './access.ts';
import { resolveClauseAccounts, selectClauseAccount } from './accounts.ts';
import { getAgentName, type MissionContext } from './context.ts';
import { checkActive, checkAwaitingPrincipal, getMinRemainingQuota } from './status.ts';
import type { MissionState } from './store.ts';

/** With `join` and no key, an identical proposal that still awaits authorisation is returned instead. */
export function proposeMission(
  context: MissionContext<'agents' | 'attention' | 'checkNotHeld' | 'registry' | 'store' | 'vault'>,
  caller: Caller,
  request: MissionRequest,
  join: boolean,
): MissionState {
  const parentId = request.parent_id ?? caller.mission_id;
  const parent = parentId === null ? null : requireAssignedMission(context, caller, parentId);
  const proposed_by = caller.agent.id;
  const key = request.idempotency_key;
  const idempotency = key === undefined ? null : { key, request_hash: digestJson([request, parentId]) };
  const earlier = idempotency && findByIdempotencyKey(context, proposed_by, idempotency);
  if (earlier) return earlier;
  context.checkNotHeld(caller.agent);
  checkRate(context, proposed_by);

  const agentId = request.agent_id ?? proposed_by;
  // A child must fit its parent's patterns as written, and is refused with the reason if it does not.
  const interpreted = parent ? request : interpretAgentRequest(request);
  const state = {
    ...draftMission(context, agentId, interpreted, parent ? context.store.getTerms(parent) : undefined),
    parent_id: parentId,
    proposed_by,
    idempotency,
  };
  if (parent) return delegateMission(context, parent, state);
  if (agentId !== proposed_by) {
    throw new Refusal(
      'invalid_input',
      'Only a child mission can be handed to another agent. Give parent_id, or leave agent_id out.',
    );
  }
  return (join && !idempotency && findPendingDuplicate(context, state)) || submitProposal(context, state);
}

function interpretAgentRequest(request: MissionRequest): MissionRequest {
  const capabilities = request.capabilities.map((clause) => {
    const bounds =
      clause.bounds && findProviderDescriptor(clause.capability)?.interpretAgentBounds?.(clause.bounds);
    return bounds ? { ...clause, bounds } : clause;
  });
  return { ...request, capabilities };
}

function findPendingDuplicate(
  { store }: MissionContext<'store'>,
  { agent_id, proposed }: MissionState,
): MissionState | undefined {
  const terms = digestJson(proposed);
  return store
    .listLiveMissions()
    .find((other) => other.agent_id === agent_id && other.proposed && digestJson(other.proposed) === terms);
}

/** Every mission is loaded at start-up, so an agent in a loop must not be able to create an unlimited number. */
function checkRate({ store, vault }: MissionContext<'store' | 'vault'>, agentId: string): void {
  const maxCount = MISSION_LIMITS.perAgentPerDay;
  const oldestCounted = store.getRecentProposal(agentId, maxCount);
  if (!oldestCounted || oldestCounted.created_at <= formatIsoTimestamp(vault.now() - DAY_MS)) return;
  throw createTooManyMissionsError(
    `You have proposed ${maxCount} missions within a day. Work in one that you have, or wait.`,
  );
}

function createTooManyMissionsError(message: string): Refusal {
  return new Refusal('too_many_missions', message);
}

function findByIdempotencyKey(
  { store }: MissionContext<'store'>,
  agentId: string,
  idempotency: NonNullable<MissionState['idempotency']>,
): MissionState | undefined {
  const earlier = store.findByIdempotencyKey(agentId, idempotency.key);
  if (!earlier || earlier.idempotency?.request_hash === idempotency.request_hash) return earlier;
  throw new Refusal(
    'idempotency_conflict',
    'This idempotency key was used for a different mission. Use a new key.',
  );
}

/** Any well-formed id could name a class that the principal adds later, whose meaning they have not reviewed. */
function checkCapabilitiesExist(
  { registry }: MissionContext<'registry'>,
  { capabilities }: MissionRequest,
): void {
  for (const { capability } of capabilities) {
    if (!findContractCapability(capability)?.clause.isOptIn || registry.findProvider(capability)) continue;
    throw new Refusal(
      'no_mission_adapter',
      `A contract cannot cover ${capability}, because this workspace has no such capability. Check its id, or take it out.`,
    );
  }
}

/** A mission with no parent and no authority, not yet stored. */
export function draftMission(
  context: MissionContext<'agents' | 'registry' | 'vault'>,
  agentId: string,
  request: MissionRequest,
  parentTerms?: Terms,
): MissionState {
  const { vault } = context;
  checkCapabilitiesExist(context, request);
  const agent = requirePairedAgent(context, agentId);
  const terms = normaliseTerms(request, (connection, bounds, requestedName) =>
    selectClauseAccount(context, { agent, connection, bounds, requestedName, parentTerms }),
  );
  const now = formatIsoTimestamp(vault.now());
  if (terms.expires_at <= now) {
    throw new Refusal(
      'invalid_input',
      `expires_at (${terms.expires_at}) has passed: it is now ${now}. Give a later time.`,
    );
  }
  return {
    mission_id: generateId('mission'),
    parent_id: null,
    agent_id: agent.id,
    reason: request.reason ?? null,
    proposed_by: null,
    idempotency: null,
    created_at: now,
    stage: 'awaiting_authorisation',
    contained: false,
    proposed: terms,
    texts: collectPinnedTexts(request),
    contract_digest: null,
    credentials: {},
    usage: { writes: 0, model_spend: 0, model_reserved: 0 },
    reservations: {},
    proofs: terms.completion.map(() => null),
    ended_at: null,
    ending: null,
  };
}

function requirePairedAgent({ agents }: MissionContext<'agents'>, id: string): Agent {
  const agent = agents.get(id);
  if (agent && agent.status !== 'revoked') return agent;
  throw new Refusal(
    'unknown_agent',
    `No paired agent has the id ${JSON.stringify(id)}. Check it, or pair the agent first.`,
  );
}

function submitProposal(
  context: MissionContext<'agents' | 'attention' | 'store'>,
  state: MissionState,
): MissionState {
  const { store } = context;
  const { agent_id } = state;
  const maxCount = MISSION_LIMITS.pendingPerAgent;
  if (
    store.listLiveMissions().filter((other) => other.agent_id === agent_id && other.proposed).length >=
    maxCount
  ) {
    throw createTooManyMissionsError(
      `${maxCount} of your missions await authorisation. Withdraw one, or wait.`,
    );
  }
  store.save(state, 'proposed', { agent_id, terms_digest: digestJson(state.proposed) });
  notifyPrincipal(context, state);
  return state;
}

export function notifyPrincipal(
  context: MissionContext<'agents' | 'attention' | 'store'>,
  state: MissionState,
): void {
  const { title } = context.store.getTerms(state);
  context.attention({
    kind: 'mission',
    id: state.mission_id,
    title: `${state.proposed ? 'Mission' : 'Mission suspended'}: ${title}`,
    agent_name: getAgentName(context, state.agent_id),
  });
}

function delegateMission(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  parent: MissionState,
  child: MissionState,
): MissionState {
  const { store } = context;
  checkActive(context, parent);
  if (store.getLineage(parent.mission_id).length >= MISSION_LIMITS.depth) {
    throw createTooManyMissionsError(
      `A tree is at most ${MISSION_LIMITS.depth} missions deep. Choose a parent higher up.`,
    );
  }
  const getCeiling = (name: keyof Limits): number | undefined =>
    getMinRemainingQuota(context, parent.mission_id, name, () => 0) ?? undefined;
  const ceiling = { writes: getCeiling('writes'), model_spend: getCeiling('model_spend') };
  const widening = findWideningViolation(store.getTerms(parent), ceiling, store.getTerms(child));
  if (widening !== null) {
    throw new Refusal(
      'wider_than_parent',
      `A child mission can only narrow its parent, and ${widening}. Narrow it, or propose a mission with no parent for the principal to authorise.`,
    );
  }
  return signContract(context, child);
}

function signContract(
  { vault, store }: MissionContext<'store' | 'vault'>,
  state: MissionState,
): MissionState {
  const { mission_id, agent_id, parent_id } = state;
  const parentDigest = parent_id === null ? null : store.require(parent_id).contract_digest;
  const contract = vault.signer.sign({
    ...store.getTerms(state),
    schema: 'countersign-mission-contract/v1' as const,
    workspace_id: vault.signer.workspace_id,
    mission_id,
    agent_id,
    parent: parent_id && parentDigest ? { mission_id: parent_id, contract_digest: parentDigest } : null,
    authorised_at: vault.signer.getSigningTime(),
  });
  const contract_digest = digestJson(contract);
  return vault.db.transaction(() => {
    store.saveContract(contract);
    return store.save(
      { ...state, stage: 'active', proposed: null, texts: {}, contract_digest },
      'authorised',
      {
        agent_id,
        parent_id,
        contract_digest,
        by: parent_id === null ? 'click' : 'parent',
      },
    );
  });
}

function formatDisconnectedMessage(account: string): string {
  return `This mission is bound to the account ${account}, which is no longer connected. Connect it again, or reject the mission.`;
}

export function createReview(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  state: MissionState,
): Review {
  const terms = context.store.getTerms(state);
  const agent = requirePairedAgent(context, state.agent_id);
  const { credentials, disconnectedAccount, ungrantedAccounts } = resolveClauseAccounts(
    context,
    terms,
    agent,
  );
  return {
    terms,
    texts: state.texts,
    flags: [
      ...(state.proposed ? getUnseenContentFlags(terms, state.texts) : []),
      ...getContractWarnings(terms, agent.grants, context.vault.now(), ungrantedAccounts),
    ],
    hold: disconnectedAccount === undefined ? null : formatDisconnectedMessage(disconnectedAccount),
    review_digest: digestJson([agent.id, terms, credentials]),
  };
}

/** Signs a proposal, or resumes a suspended tree with the current credentials. */
export function authoriseMission(
  context: MissionContext<'agents' | 'store' | 'vault'>,
  state: MissionState,
  reviewDigest: string,
): MissionState {
  checkAwaitingPrincipal(context, state);
  const { terms, hold, review_digest } = createReview(context, state);
  if (hold !== null) throw new Refusal('account_changed', hold);
  if (review_digest !== reviewDigest) {
    throw new Refusal(
      'review_changed',
      'The terms or a credential changed while you were reading. Review the mission again.',
    );
  }
  const { credentials } = resolveClauseAccounts(context, terms, requirePairedAgent(context, state.agent_id));
  const reviewed = { ...state, credentials };
  return state.proposed
    ? signContract(context, reviewed)
    : context.store.save(reviewed, 'reviewed', reviewed.credentials);
}
