/** Converts an `ActionRequest` into a `PreparedAction`, evaluates it and stores it. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { AccountInfo, AccountRef } from '../../shared/accounts/account.ts';
import { type ActionRecord, type DecidedBy, type Flag } from '../../shared/actions/action.ts';
import {
  checkNoCallerFields,
  getCallerDeadlineMs,
  pickCallerFields,
  type CallerFields,
} from '../../shared/actions/host-call.ts';
import { toWellFormedJson, type JsonObject } from '../../shared/json.ts';
import { parseOrRefuse } from '../../shared/parse.ts';
import { checkNotDenied, type PolicyDecision } from '../../shared/policy/engine.ts';
import { createAskRule, type Rule } from '../../shared/policy/rule.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { digestBytes } from '../../shared/protocol/digest.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { formatIsoTimestamp, SECOND_MS } from '../../shared/time.ts';
import { checkGranted, EMPTY_GRANT_SCOPE, getGrantScope } from '../policy/grants.ts';
import {
  checkNotDeniedByRule,
  createRuleFlags,
  getAllowingRules,
  listDecidingRules,
} from '../policy/rule-decision.ts';
import { countBytes, digestJsonAsync, isLargeJson } from '../large-json.ts';
import type { Description, PrepareContext, Provider } from '../providers/provider.ts';
import { createSecretFlags, findPayloadSecrets } from '../secrets/action-secrets.ts';
import { findSecretsAsync, maskJson, maskText, type FoundSecrets } from '../secrets/mask.ts';
import { addNonce, createNonce } from '../secrets/nonce.ts';
import { runStepsAsync } from '../steps-async.ts';
import { createPayloadBlob, type PayloadBlob } from '../store/actions.ts';
import { findAccountProvider, selectAccount, toAccountRef } from './account-selection.ts';
import { createAuthority, type Decider } from './authority.ts';
import { catchRefusal, checkNoUnresolvedDuplicate, requireLiveAgent } from './checks.ts';
import type { GateContext } from './context.ts';
import { mergeDuplicateFlags } from './duplicates.ts';
import { findEarlierErrorFlags } from './earlier-error.ts';
import type { Call } from './mission-guard.ts';
import { listLaterActions, listOpenActions } from './open-actions.ts';

export type PreparationContext = GateContext<
  'actions' | 'agents' | 'ledger' | 'missions' | 'policies' | 'registry' | 'runs' | 'vault'
>;

/** Serialising, storing and answering with a larger payload each get their own turn of the event loop. */
const LARGE_PAYLOAD_CHARACTERS = 256 * 1024;

/** The fields of an action that are known before its provider prepares it. */
export type ActionRequest = Pick<
  ActionRecord,
  | 'agent_id'
  | 'agent_name'
  | 'mission_id'
  | 'capability'
  | 'reason'
  | 'origin'
  | 'idempotency_key'
  | 'request_hash'
  | 'trace'
  | 'supersedes'
> &
  CallerFields & {
    readonly asked_at?: string;
    readonly bound_to: string | null;
    readonly input: JsonObject;
    /** For a replacement, the name of the account to use whatever `input` says. */
    readonly pinned_account?: string;
  };

export interface PreparedAction {
  readonly id: string;
  readonly request: ActionRequest;
  readonly call: Call;
  readonly provider: Provider;
  readonly payload: JsonObject;
  /** `payload` with its nonce, as canonical JSON. */
  readonly payloadText: string | PayloadBlob;
  readonly description: Description & { readonly fingerprint: string };
  readonly input_hash: string;
  /** With `payloadText`, if that is a blob. */
  readonly blobs: Map<string, Uint8Array>;
  readonly flags: readonly Flag[];
  readonly secrets: FoundSecrets;
  readonly credential_id: string | null;
}

/** Creates the initial record for `request`. Its keys are in canonical order, which spread copies preserve. */
export function createBlankRecord(
  id: string,
  request: ActionRequest,
  now: string,
  known: FoundSecrets,
): ActionRecord {
  return {
    admitted_at: null,
    after: null,
    agent_id: request.agent_id,
    agent_name: request.agent_name,
    asked_at: request.asked_at ?? now,
    authority: null,
    bytes: 0,
    capability: request.capability,
    created_at: now,
    credential_id: null,
    decided_by: null,
    ending: null,
    expires_at: now,
    finding: null,
    fingerprint: id,
    flags: [],
    ...pickCallerFields(request),
    id,
    idempotency_key: request.idempotency_key,
    input_hash: '',
    lane: null,
    mission_id: request.mission_id,
    nonce: createNonce(),
    origin: request.origin,
    reason: request.reason && maskText(request.reason, { known }),
    ...EMPTY_GRANT_SCOPE,
    request_hash: request.request_hash,
    status: 'refused',
    superseded_by: null,
    supersedes: request.supersedes,
    target: '',
    title: request.capability,
    trace: { enqueue_span_id: request.trace.enqueue_span_id, trace_id: request.trace.trace_id },
    updated_at: now,
  };
}

interface CheckedRequest {
  readonly provider: Provider;
  readonly call: Call;
  /** Parsed, and naming the selected account. */
  readonly input: unknown;
  readonly account: AccountInfo | undefined;
}

/** Checks the agent's grants, selects the account, then checks the mission or the workspace mode. */
export async function checkRequest(
  context: PreparationContext,
  request: ActionRequest,
): Promise<CheckedRequest> {
  const provider = context.registry.requireProvider(request.capability);
  const { capability } = provider;
  if (provider.execute) checkNoCallerFields(request, capability.id);
  const agent = requireLiveAgent(context, request.agent_id);
  checkGranted(agent, capability.id);
  let input = parseOrRefuse(capability.input, request.input, 'input');
  const scope = getGrantScope(provider, input);
  checkGranted(agent, capability.id, scope);
  checkNoUnresolvedDuplicate(
    context,
    agent.id,
    (other) => other.request_hash === request.request_hash && !other.supersedes,
  );

  let call: Call = {
    agent,
    capability,
    scope,
    mission_id: request.mission_id,
    bound_to: request.bound_to,
    origin: request.origin,
    is_replacement: request.supersedes !== null,
  };
  const precheckInput = (candidate?: AccountRef): void =>
    context.missions.precheckInput(
      { ...call, scope: { ...scope, account: candidate } },
      candidate ? { ...request.input, account: candidate.name } : request.input,
    );
  let account: AccountInfo | undefined;
  if (provider.listCandidateAccounts || findAccountProvider(capability.id) !== undefined) {
    const parsed = input as JsonObject;
    account = await selectAccount(context, {
      agent: { ...agent, grants: context.missions.getEffectiveGrants(agent, request.mission_id) },
      provider,
      input: { ...parsed, account: request.pinned_account ?? parsed['account'] },
      findMissionRefusal: (candidate) => catchRefusal(() => precheckInput(candidate)),
    });
    input = { ...parsed, account: account?.name };
    if (account) call = { ...call, scope: { ...scope, account: toAccountRef(account) } };
    checkGranted(agent, capability.id, call.scope);
  }
  precheckInput(account);
  return { provider, call, input, account };
}

/** Checks `request`, then calls the provider's `prepare`. Stores nothing. */
export async function prepareAction(
  context: PreparationContext,
  request: ActionRequest,
  replaced?: PrepareContext['replaced'],
): Promise<PreparedAction> {
  const { provider, call, input, account } = await checkRequest(context, request);
  const { agent, capability } = call;
  const id = generateId('exec');
  const blobs = new Map<string, Uint8Array>();
  // Read first: if the credential changes while the provider works, the action is stale rather than mislabelled.
  const credential_id = provider.getCredentialId?.() ?? account?.credential_id ?? null;
  const {
    payload,
    flags = [],
    blobContent,
  } = await provider.prepare(input, {
    execution_id: id,
    agent_id: agent.id,
    grants: context.missions.getEffectiveGrants(agent, request.mission_id),
    account,
    listOpenActions: (target) => listOpenActions(context.actions, target, request.supersedes),
    listLaterActions: (target) => listLaterActions(context.actions, target, request.supersedes),
    replaced,
    run: request.run && context.runs.findContext(request.run),
    listMissionConstraints: (boundName, proposed) =>
      context.missions.listConstraints(call, boundName, proposed),
    readBlob: context.actions.readBlob,
    storeBlob(bytes) {
      const name = digestBytes(bytes);
      blobs.set(name, bytes);
      return name;
    },
  });
  const secrets = await findSecretsAsync(blobContent, await findPayloadSecrets(payload, blobs));
  const description = provider.describe(payload);
  const fingerprint = await digestJsonAsync([request.capability, description.effect]);
  const payloadText = isLargeJson(payload)
    ? await runStepsAsync(createPayloadBlob(addNonce(payload)))
    : serialiseCanonicalJson(addNonce(payload));
  const input_hash = typeof payloadText === 'string' ? digestBytes(payloadText) : payloadText.digest;
  if (typeof payloadText !== 'string') blobs.set(input_hash, payloadText.bytes);
  await yieldIfLarge(payloadText);
  return {
    id,
    request,
    call,
    provider,
    payload,
    payloadText,
    description: { ...description, fingerprint },
    input_hash,
    blobs,
    flags: [...createSecretFlags(capability, payload, secrets), ...flags],
    secrets,
    credential_id,
  };
}

export async function yieldIfLarge(payloadText: string | PayloadBlob): Promise<void> {
  if (typeof payloadText !== 'string' || payloadText.length > LARGE_PAYLOAD_CHARACTERS)
    await yieldToEventLoop();
}

/** A prepared action that its mission or the workspace mode allows. */
export interface EvaluatedAction {
  /** The decider that approves it without a click, or null. A replacement always needs a click. */
  readonly standing: Decider | null;
  /** Stores it as `awaiting_approval`. */
  storeAction(): ActionRecord;
}

/** Call it, and `storeAction` on its result, inside one transaction. */
export function evaluatePreparedAction(
  context: PreparationContext,
  prepared: PreparedAction,
): EvaluatedAction {
  const { request, provider, payload } = prepared;
  const { fingerprint } = prepared.description;
  checkNoUnresolvedDuplicate(context, request.agent_id, (other) => other.fingerprint === fingerprint);

  const call = { ...prepared.call, agent: requireLiveAgent(context, request.agent_id) };
  const errorFlags = findEarlierErrorFlags(context, provider, fingerprint);
  const decision = evaluatePolicy(context, { ...prepared, call }, errorFlags.length > 0);
  const decidingRuleIds = listDecidingRules(decision).map(({ id }) => id);
  if (!request.supersedes) context.policies.ruleUsage.recordUses(request, decidingRuleIds);
  checkNotDeniedByRule(decision);
  checkNotDenied(decision);
  const { contract, flags: missionFlags } = context.missions.applyDecision(call, payload, decision);
  const flags = toWellFormedJson([
    ...errorFlags,
    ...prepared.flags,
    ...missionFlags,
    ...createRuleFlags(decision),
  ]);
  const standing: Decider = contract
    ? { by: 'mission', ...contract }
    : { by: 'policy', rules: getAllowingRules(decision) };
  const by = decision.effect === 'allow' ? standing.by : 'click';
  return {
    standing: by === 'click' ? null : standing,
    storeAction: () => storePreparedAction(context, { ...prepared, flags }, by),
  };
}

/** The decision of the class's policy, the saved rules and the mission together. It changes nothing. */
export function evaluatePolicy(
  { missions, policies }: GateContext<'missions' | 'policies'>,
  { request, call, provider, payload, flags }: PreparedAction,
  hasFailedBefore = false,
): PolicyDecision {
  const { contracts, rules = [] } = missions.getPolicyInputs(call, payload);
  return policies.evaluateAction(provider, payload, {
    agentId: request.agent_id,
    flags,
    contracts,
    rules: [...rules, ...listRequestRules(request, hasFailedBefore)],
  });
}

function listRequestRules({ capability, supersedes }: ActionRequest, hasFailedBefore: boolean): Rule[] {
  return [
    supersedes !== null &&
      createAskRule(capability, 'request', 'replacement', 'it replaces an earlier request'),
    hasFailedBefore && createAskRule(capability, 'request', 'failed_before', 'the same write failed before'),
  ].filter((rule) => rule !== false);
}

function storePreparedAction(
  context: PreparationContext,
  prepared: PreparedAction,
  by: DecidedBy,
): ActionRecord {
  const { vault, actions, policies } = context;
  const { id, request, provider, blobs, description } = prepared;
  const { lane, fingerprint } = description;
  const known = prepared.secrets;
  // The payload is masked first, since a headline's truncation could leave half a secret that no pattern matches.
  const { title, target } = known.isEmpty
    ? description
    : provider.describe(maskJson(prepared.payload, { known }));
  const policy = policies.createSnapshot(provider.capability, by);
  const { payloadText: text, input_hash } = prepared;
  const now = vault.now();
  // The caller's deadline applies only to a click. A standing approval is claimed at once, even with a wait of 0.
  const callerDeadlineMs = by === 'click' ? getCallerDeadlineMs(request) : Infinity;
  const record: ActionRecord = {
    ...createBlankRecord(id, request, formatIsoTimestamp(now), known),
    status: 'awaiting_approval',
    title: title.toWellFormed(),
    target,
    fingerprint,
    input_hash,
    expires_at: formatIsoTimestamp(
      Math.max(now, Math.min(now + policy.default_expiry_seconds * SECOND_MS, callerDeadlineMs)),
    ),
    flags: maskJson(prepared.flags, { known }),
    bytes: countBytes([...blobs.values()]) + (typeof text === 'string' ? text.length : 0),
    lane: provider.capability.effect === 'write' ? (lane ?? fingerprint) : null,
    ...prepared.call.scope,
    credential_id: prepared.credential_id,
  };
  const action = context.ledger.openAction({
    ...record,
    flags: by === 'click' ? mergeDuplicateFlags(context, record) : record.flags,
    authority: createAuthority(vault.signer.workspace_id, record, policy),
  });
  const needsInput = by === 'click' && !provider.toEditableInput && !provider.restoreInput;
  actions.savePayload(action, text, needsInput ? request.input : null, blobs);
  return action;
}
