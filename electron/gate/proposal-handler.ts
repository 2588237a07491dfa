import type { AccountInfo } from '../../shared/accounts/account.ts';
import { isOpen, type ActionRecord } from '../../shared/actions/action.ts';
import { createCallerFields } from '../../shared/actions/host-call.ts';
import { checkInputSize } from '../../shared/providers/input-size.ts';
import type { Proposal } from '../../shared/actions/proposal.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import { LIMITS } from '../../shared/limits.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { createTraceContext } from '../../shared/protocol/trace-context.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp, MINUTE_MS } from '../../shared/time.ts';
import { findSecrets, maskJson, maskText } from '../secrets/mask.ts';
import { createNonce } from '../secrets/nonce.ts';
import { checkNotHeld, checkStorage, toEnding, isWithinTokenScope } from './checks.ts';
import type { GateContext } from './context.ts';
import {
  checkRequest,
  createBlankRecord,
  evaluatePreparedAction,
  prepareAction,
  yieldIfLarge,
  type ActionRequest,
} from './prepared-action.ts';
import { NotGrantedRefusal } from '../policy/missing-grants.ts';
import { createRefusedInput } from './refused-input.ts';
import { computeRequestHash } from './request-hash.ts';
import { isVisibleToRun } from './run-scope.ts';
import type { Runner } from './runner.ts';

type ProposalContext = GateContext<
  | 'actions'
  | 'agents'
  | 'ledger'
  | 'missions'
  | 'policies'
  | 'registry'
  | 'runs'
  | 'sessions'
  | 'storage'
  | 'vault'
>;

const JOIN_AFTER_END_MS = 5 * MINUTE_MS;
/** About what a record takes on disk, with its custody events and indexes. */
const RECORD_BYTES = 8 * 1024;

export interface ProposeOptions {
  readonly traceparent?: string;
  /** With no idempotency key, join this agent's identical request if it is open, or is a write that a click just decided. */
  readonly join?: boolean;
}

/** Handles proposals: each creates one action, joins an earlier one, or is stored as refused. */
export class ProposalHandler {
  readonly #context: ProposalContext;
  readonly #runner: Runner;
  /** Proposals whose provider is still preparing them, so that a repeat waits for the first. */
  readonly #preparing = new Map<string, Promise<unknown>>();

  constructor(context: ProposalContext, runner: Runner) {
    this.#context = context;
    this.#runner = runner;
  }

  async proposeAction(
    caller: Caller,
    proposal: Proposal,
    options: ProposeOptions = {},
  ): Promise<ActionRecord> {
    checkInputSize(proposal.capability, proposal.input);
    const request = await createActionRequest(this.#context, caller, proposal, options);
    const name = request.idempotency_key ?? (options.join ? request.request_hash : null);
    // A bound token is refused outside its mission, and must not join an earlier action of another mission either.
    if (name === null || !isWithinTokenScope(this.#context, caller, request.mission_id))
      return this.#createAction(caller, request);

    const preparationKey = `${request.agent_id} ${name}`;
    for (let first; (first = this.#preparing.get(preparationKey));) await first;
    const earlier = this.#findEarlierAction(request);
    if (earlier) return earlier;
    const created = this.#createAction(caller, request).finally(() => this.#preparing.delete(preparationKey));
    this.#preparing.set(preparationKey, Promise.allSettled([created]));
    return created;
  }

  async precheckProposal(caller: Caller, proposal: Proposal): Promise<AccountInfo | undefined> {
    const request = await createActionRequest(this.#context, caller, proposal, {});
    this.#checkThrottles(caller, request);
    try {
      return (await checkRequest(this.#context, request)).account;
    } catch (error) {
      this.#context.storage.consumeTokens(request.agent_id, RECORD_BYTES);
      this.#recordError(request, error);
      throw error;
    }
  }

  #findEarlierAction(request: ActionRequest): ActionRecord | undefined {
    if (request.idempotency_key === null) {
      const joinable = this.#findJoinableAction(request);
      return joinable && isVisibleToRun(request.run, joinable) ? joinable : undefined;
    }
    const earlier = this.#context.actions.findByKey(request.agent_id, request.idempotency_key);
    if (!earlier || (earlier.request_hash === request.request_hash && isVisibleToRun(request.run, earlier)))
      return earlier;
    throw new Refusal(
      'idempotency_conflict',
      `This idempotency key was used for a different request (${earlier.id}). Use a new key for a new action.`,
    );
  }

  #findJoinableAction({ agent_id, request_hash }: ActionRequest): ActionRecord | undefined {
    const { actions, vault } = this.#context;
    const open = actions
      .listUnsettled()
      .findLast(
        (action) =>
          action.request_hash === request_hash && action.agent_id === agent_id && isOpen(action.status),
      );
    if (open) return open;
    const ended = actions.findLastClicked(agent_id, request_hash);
    const recent = ended?.lane && Date.parse(ended.updated_at) >= vault.now() - JOIN_AFTER_END_MS;
    if (!recent || ended.status === 'failed_safe' || ended.status === 'failed') return undefined;
    // After A and then B, another A may be meant to undo B.
    return ended.status === 'completed' && actions.isFollowedByWrite(ended) ? undefined : ended;
  }

  async #createAction(caller: Caller, request: ActionRequest): Promise<ActionRecord> {
    const { vault, actions, ledger, runs, sessions, storage } = this.#context;
    this.#checkThrottles(caller, request);
    storage.consumeTokens(request.agent_id, RECORD_BYTES);
    try {
      const prepared = await prepareAction(this.#context, request);
      const storeProposal = (): void => {
        if (request.run) runs.checkLive(request.run);
        sessions.checkActive(request);
        this.#checkOpenActionQuota(request.agent_id);
        const { standing, storeAction } = evaluatePreparedAction(this.#context, prepared);
        if (standing)
          ledger.runApprovalTransaction(() =>
            this.#runner.startAction(ledger.approveAction(storeAction(), standing, null)),
          );
        else storeAction();
      };
      await actions.withStagedBlobs(prepared.blobs, () => vault.db.commitInGroup(storeProposal));
      const action = ledger.requireAction(prepared.id);
      storage.consumeTokens(request.agent_id, action.bytes);
      await yieldIfLarge(prepared.payloadText);
      return action;
    } catch (error) {
      this.#recordError(request, error);
      throw error;
    }
  }

  /** These checks throttle an agent in a loop, so their refusals are not stored. */
  #checkThrottles(caller: Caller, request: ActionRequest): void {
    checkNotHeld(this.#context, caller.agent);
    this.#context.sessions.checkActive(request);
    this.#checkOpenActionQuota(request.agent_id);
    checkStorage(this.#context, request.agent_id);
  }

  #recordError(request: ActionRequest, error: unknown): void {
    if (error instanceof NotGrantedRefusal) this.#context.agents.missingGrants.recordRefusal(error.grant);
    if (error instanceof Refusal) this.#recordRefusal(request, error);
  }

  #checkOpenActionQuota(agentId: string): void {
    const open = this.#context.actions
      .listUnsettled()
      .filter((action) => action.agent_id === agentId && isOpen(action.status));
    const bytes = open.reduce((sum, action) => sum + action.bytes, 0);
    if (open.length < LIMITS.openActionsPerAgent && bytes < LIMITS.openBytesPerAgent) return;
    throw new Refusal(
      'too_many_pending',
      `An agent may have ${LIMITS.openActionsPerAgent} open actions, of ${LIMITS.openBytesPerAgent / 2 ** 20} MiB in all. Wait for decisions, or withdraw some.`,
    );
  }

  #recordRefusal(request: ActionRequest, refusal: Refusal): void {
    const { vault, ledger, registry, actions, storage } = this.#context;
    const known = findSecrets(request.input);
    const knownCapability = registry.findProvider(request.capability)?.capability;
    const capability = knownCapability?.id ?? maskText(request.capability, { known });
    const input = createRefusedInput(request.input, known);
    const record = {
      ...createBlankRecord(generateId('refusal'), request, formatIsoTimestamp(vault.now()), known),
      capability,
      // Custody events are exported, and the digest of a short request could be guessed.
      input_hash: digestJson([request.request_hash, createNonce()]),
      title: knownCapability?.label ?? capability,
      // A refusal does not use up the key.
      idempotency_key: null,
      ending: maskJson(toEnding(refusal), { known }),
      bytes: Buffer.byteLength(JSON.stringify(input)),
    };
    vault.db.transaction(() => actions.saveInput(ledger.openAction(record).id, input));
    storage.consumeTokens(request.agent_id, record.bytes);
  }
}

export async function createActionRequest(
  { sessions, vault }: GateContext<'sessions' | 'vault'>,
  caller: Caller,
  proposal: Proposal,
  options: ProposeOptions,
): Promise<ActionRequest> {
  const { capability, input } = proposal;
  const callerFields = createCallerFields(proposal, vault.now(), caller.run);
  const mission_id =
    sessions.findBoundMission({ agent_id: caller.agent.id, ...callerFields }) ??
    proposal.mission_id ??
    caller.mission_id;
  return {
    agent_id: caller.agent.id,
    agent_name: caller.agent.name,
    bound_to: caller.mission_id,
    mission_id,
    capability,
    input,
    reason: proposal.reason ?? null,
    origin: proposal.origin ?? 'interactive',
    idempotency_key: proposal.idempotency_key ?? null,
    request_hash: await computeRequestHash(capability, input, mission_id),
    trace: createTraceContext(options.traceparent),
    supersedes: null,
    ...callerFields,
  };
}
