import { setTimeout as sleep } from 'node:timers/promises';
import type { AccountInfo } from '../../shared/accounts/account.ts';
import {
  isOpen,
  isUnexecuted,
  type ActionDetail,
  type ActionRecord,
  type ActionSummary,
} from '../../shared/actions/action.ts';
import { checkInputSize } from '../../shared/providers/input-size.ts';
import type { ActionAnswer, ActionUpdate, Proposal, Report } from '../../shared/actions/proposal.ts';
import type { Caller } from '../../shared/agents/agent.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { Chain } from '../../shared/protocol/objects.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp, SECOND_MS } from '../../shared/time.ts';
import type { SavedChain } from '../../shared/export/parts.ts';
import { getErrorLogFields } from '../log.ts';
import { withholdFromChain } from '../secrets/withholding.ts';
import { OS_SESSION, type AuthenticationProof } from '../policy/authentication.ts';
import { runSteps, type Steps } from '../../shared/diff/steps.ts';
import { runStepsAsync } from '../steps-async.ts';
import { ActionUpdates } from './action-updates.ts';
import { checkNotHeld, checkNotStale, isWithinTokenScope, catchRefusal, STALE_CODES } from './checks.ts';
import type { GateServices } from './context.ts';
import {
  approveActions,
  getPendingInput,
  rejectActions,
  supersedeAction,
  type ReviewedActionRef,
  type RejectionNote,
} from './decisions.ts';
import {
  claimHostRun,
  endUnreportedActions,
  isHostRun,
  reportHostRun,
  type CallTracker,
} from './host-run.ts';
import { evaluateRequest, type DryRun } from './dry-run.ts';
import { inheritMission } from './inherited-mission.ts';
import { createActionRequest, ProposalHandler, type ProposeOptions } from './proposal-handler.ts';
import { setObstacles, summariseChanges, summariseWithLiveFlags } from './live-flags.ts';
import { OutcomeObserver } from './outcomes.ts';
import { isVisibleToRun } from './run-scope.ts';
import { Runner } from './runner.ts';
import { OutcomeReconciler } from './outcome-reconciler.ts';
import { createActionAnswer, buildChain, createActionDetail, getSavedChain } from './views.ts';
import { Waiters } from './waiters.ts';

const DRAIN_TIMEOUT_MS = 5 * SECOND_MS;

const HISTORY_LOST = {
  code: 'custody_hold',
  message:
    'The workspace was found changed or rolled back, so its unused grants were ended. This may have run in the part of the history that is missing: check before proposing it again.',
};

/** The entry point for an action's lifecycle, from proposal to outcome. */
export class Gate {
  readonly reconciler: OutcomeReconciler;
  readonly outcomes: OutcomeObserver;
  readonly #context: GateServices;
  readonly #runner: Runner;
  readonly #proposalHandler: ProposalHandler;
  readonly #waiters: Waiters;
  readonly #updates = new ActionUpdates();
  readonly #callTracker: CallTracker;
  #reviewing: Promise<void> = Promise.resolve();

  constructor(context: GateServices, createCallTracker: (context: GateServices) => CallTracker) {
    this.#context = context;
    this.#runner = new Runner(context);
    this.#proposalHandler = new ProposalHandler(context, this.#runner);
    this.#waiters = new Waiters(context.ledger);
    this.reconciler = new OutcomeReconciler(context);
    this.outcomes = new OutcomeObserver(context);
    this.reconciler.recoverInterruptedActions();
    if (context.vault.custody.getHoldReason()) context.ledger.revokeMatchingActions(() => true, HISTORY_LOST);
    this.#callTracker = createCallTracker(context);
  }

  // For agents. The caller must first check each `id` with `requireCallerAction`.

  async proposeAction(caller: Caller, proposal: Proposal, options?: ProposeOptions): Promise<ActionRecord> {
    const action = await this.#proposalHandler.proposeAction(caller, proposal, options);
    this.#callTracker.endCallsBefore(action);
    return action;
  }

  /** Runs the checks that precede a provider's `prepare`, and resolves with the selected account. It records only a refusal. */
  precheckProposal(caller: Caller, proposal: Proposal): Promise<AccountInfo | undefined> {
    return this.#proposalHandler.precheckProposal(caller, proposal);
  }

  inheritMission(caller: Caller, proposal: Proposal): Proposal {
    return inheritMission(this.#context, caller, proposal);
  }

  /** What proposing would decide. It stores nothing. */
  async evaluateProposal(caller: Caller, proposal: Proposal): Promise<DryRun> {
    checkNotHeld(this.#context, caller.agent);
    checkInputSize(proposal.capability, proposal.input);
    return evaluateRequest(this.#context, await createActionRequest(this.#context, caller, proposal, {}));
  }

  /** The latest replacement of the action that the caller proposed under `idempotencyKey`. */
  findByKey(caller: Caller, idempotencyKey: string): ActionRecord | undefined {
    const action = this.#context.actions.findByKey(caller.agent.id, idempotencyKey);
    return action && this.#getLatestReplacement(action.id);
  }

  /** Returns the caller's action `id`. Another agent's action gives the same `not_found` as an unknown id. */
  requireCallerAction(caller: Caller, id: string): ActionRecord {
    const action = this.#context.actions.get(id);
    if (action && this.isVisibleTo(caller, action)) return action;
    throw new Refusal('not_found', `You have no action ${JSON.stringify(id)}. Check the execution id.`);
  }

  isVisibleTo(caller: Caller, action: ActionRecord): boolean {
    if (action.agent_id !== caller.agent.id || !action.authority) return false;
    return isVisibleToRun(caller.run, action) && isWithinTokenScope(this.#context, caller, action.mission_id);
  }

  /** Resolves once the action or its replacement has ended or can be claimed, has an update after `updatesAfter`, or after `waitMs`. */
  async waitForAnswer(
    id: string,
    waitMs = 0,
    signal?: AbortSignal,
    updatesAfter?: number,
  ): Promise<ActionAnswer> {
    const deadline = performance.now() + waitMs;
    let action = this.#getLatestReplacement(id);
    const endWait = this.#callTracker.trackWait(action);
    try {
      while (this.#shouldKeepWaiting(action) && !this.#updates.listUpdatesAfter(action.id, updatesAfter)) {
        const changed = await this.#waiters.waitForChange(action.id, deadline - performance.now(), signal);
        if (!changed) break;
        action = changed.status === 'completed' ? changed : this.#getLatestReplacement(id);
      }
    } finally {
      endWait(signal?.aborted ?? false);
    }
    const answer = createActionAnswer(this.#context, action, id);
    const updates = this.#updates.listUpdatesAfter(action.id, updatesAfter);
    return updates ? { ...answer, updates } : answer;
  }

  withdrawAction(id: string): void {
    const action = this.#getLatestReplacement(id);
    if (action.status === 'revoked') return;
    if (!isUnexecuted(action.status)) {
      throw new Refusal('too_late', `${action.id} is ${action.status}, so it can no longer be withdrawn.`);
    }
    this.#context.ledger.revokeAction(action, { code: 'withdrawn', message: 'Withdrawn by the agent.' });
    this.#runner.advanceQueue();
  }

  /** Does not follow replacements of `id`, so that an agent never runs a superseded input. */
  claimAction(id: string): void {
    claimHostRun(this.#context, this.#runner, this.#getActionAndExpireIfDue(id));
  }

  reportResult(id: string, reported: Report): void {
    reportHostRun(this.#context, this.#getActionAndExpireIfDue(id), reported);
    this.#runner.advanceQueue();
  }

  /** Runs `changeAction`, a claim or a report of the action `id`, in one commit with other agents' changes. */
  commitInGroup(id: string, changeAction: () => void): Promise<void> {
    // An expiry is committed first, since the refusal that it causes would roll it back.
    this.#getActionAndExpireIfDue(id);
    return this.#context.vault.db.commitInGroup(changeAction);
  }

  getChain(id: string): Chain {
    return buildChain(this.#context, this.#getLatestReplacement(id));
  }

  /** The chain as it leaves the app: without its secrets, unless `includeSecrets` is set. */
  exportChain(id: string, includeSecrets = false): SavedChain {
    const action = this.#getLatestReplacement(id);
    const chain = getSavedChain(this.#context, action);
    return includeSecrets ? chain : withholdFromChain(action, chain);
  }

  // For the principal.

  /** Open actions and unknown outcomes, oldest first. */
  listUnsettled(): ActionSummary[] {
    return summariseWithLiveFlags(this.#context, this.#context.actions.listUnsettled());
  }

  /** `changed` with live flags, and the pending duplicates whose flags those changes affect. */
  expandChanges(changed: readonly ActionSummary[]): ActionSummary[] {
    return summariseChanges(this.#context, changed);
  }

  /** Records why the provider says that a pending action cannot succeed now. Returns the rows that this changes. */
  reportObstacles(id: string, reasons: readonly string[]): ActionSummary[] {
    const action = this.#getActionAndExpireIfDue(id);
    const hasChanged = action.status === 'awaiting_approval' && setObstacles(action, reasons);
    return summariseWithLiveFlags(this.#context, hasChanged ? [action] : []);
  }

  getDetail(id: string): ActionDetail {
    return runSteps(this.#createDetail(id));
  }

  /** As `getDetail`, in time slices. */
  loadDetail(id: string): Promise<ActionDetail> {
    return runStepsAsync(this.#createDetail(id));
  }

  *#createDetail(id: string): Steps<ActionDetail> {
    return yield* createActionDetail(
      this.#context,
      this.#getActionAndExpireIfDue(id),
      this.outcomes.listOutcomes(id),
    );
  }

  approveActions(
    reviewed: readonly ReviewedActionRef[],
    authentication: AuthenticationProof = OS_SESSION,
  ): void {
    for (const { id } of reviewed) this.#getActionAndExpireIfDue(id);
    approveActions(this.#context, this.#runner, reviewed, authentication);
  }

  rejectActions(ids: readonly string[], note: RejectionNote): void {
    for (const id of ids) this.#getActionAndExpireIfDue(id);
    rejectActions(this.#context, ids, note);
  }

  getInput(id: string): JsonObject {
    return getPendingInput(this.#context, this.#getActionAndExpireIfDue(id).id);
  }

  editAction(id: string, input: JsonObject, signal?: AbortSignal): Promise<ActionRecord> {
    return supersedeAction(this.#context, this.#getActionAndExpireIfDue(id).id, input, signal);
  }

  prepareAgain(id: string, signal?: AbortSignal): Promise<ActionRecord> {
    return supersedeAction(this.#context, this.#getActionAndExpireIfDue(id).id, undefined, signal);
  }

  setPaused(paused: boolean): void {
    this.#context.policies.setPaused(paused);
    this.#runner.advanceQueue();
  }

  // For the workspace.

  reportUpdate(id: string, update: ActionUpdate): void {
    this.#updates.appendUpdate(id, update);
    this.#waiters.notifyWaiters(this.#context.ledger.requireAction(id));
  }

  /** Runs the expiries, retries and polls that are due. Resolves when the provider calls that it started have ended. */
  async runDueTasks(): Promise<void> {
    const { vault, actions, log } = this.#context;
    try {
      this.#runner.saveResults();
      this.#context.sweepMissions();
      const now = formatIsoTimestamp(vault.now());
      const expired = actions
        .listUnsettled()
        .filter((action) => isUnexecuted(action.status) && this.#runner.getExpiryReason(action, now));
      if (expired.length > 0)
        vault.db.transaction(() => expired.map((action) => this.#getActionAndExpireIfDue(action.id)));
      this.#callTracker.revokeAbandoned();
      endUnreportedActions(this.#context);
      this.#runner.advanceQueue();
      this.#context.policies.ruleUsage.saveCounts();
      await Promise.all([this.reconciler.reconcileDueActions(), this.outcomes.pollIfDue()]);
    } catch (error) {
      log('sweep.failed', getErrorLogFields(error));
    }
  }

  /**
   * Prepares again each pending action whose credential or policy has changed. If that fails, the action stays on hold.
   */
  prepareStaleActions(): void {
    const { actions, registry, log } = this.#context;
    this.#reviewing = this.#reviewing.then(async () => {
      for (const action of actions.listUnsettled()) {
        const provider = registry.findProvider(action.capability);
        if (action.status !== 'awaiting_approval' || !provider) continue;
        try {
          if (STALE_CODES.has(catchRefusal(() => checkNotStale(this.#context, action, provider))?.code ?? ''))
            await this.prepareAgain(action.id);
        } catch (error) {
          log('review.failed', { id: action.id, ...getErrorLogFields(error) });
        }
      }
    });
  }

  /** Resolves when no provider call and no review is under way. */
  async waitUntilIdle(): Promise<void> {
    await this.#reviewing;
    await this.#runner.waitUntilIdle();
  }

  /** Calls that are still under way after `drainMs` are abandoned, to be found unknown at the next start. */
  async close(drainMs = DRAIN_TIMEOUT_MS): Promise<void> {
    this.#callTracker.close();
    await this.#runner.close(sleep(drainMs, undefined, { ref: false }));
    this.#waiters.close();
  }

  /**
   * Returns the action, revoking it first if it has expired. Timers do not run during sleep, so each use checks this.
   */
  #getActionAndExpireIfDue(id: string): ActionRecord {
    const { ledger } = this.#context;
    const action = ledger.requireAction(id);
    const expired =
      isUnexecuted(action.status) && this.#runner.getExpiryReason(action, ledger.getMonotonicTime(action));
    return expired ? ledger.revokeAction(action, expired) : action;
  }

  #getLatestReplacement(id: string): ActionRecord {
    let action = this.#getActionAndExpireIfDue(id);
    while (action.superseded_by) action = this.#getActionAndExpireIfDue(action.superseded_by);
    return action;
  }

  #shouldKeepWaiting(action: ActionRecord): boolean {
    return isOpen(action.status) && !(action.status === 'approved' && isHostRun(this.#context, action));
  }
}
