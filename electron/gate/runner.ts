import { isOpen, type ActionRecord } from '../../shared/actions/action.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { getErrorLogFields } from '../log.ts';
import type { Effect } from '../providers/provider.ts';
import { checkRunnable, toEnding, HOLD_CODES, getExpiryReason, catchRefusal, type Expiry } from './checks.ts';
import type { GateContext } from './context.ts';
import { findUnmetDependencies, isInProgress, returnToInbox } from './dependencies.ts';
import { createExecuteContext, settleAction, type AdmittedAction } from './settle.ts';

type RunnerContext = GateContext<
  | 'actions'
  | 'agents'
  | 'ledger'
  | 'log'
  | 'missions'
  | 'outcomeStore'
  | 'policies'
  | 'registry'
  | 'storage'
  | 'vault'
>;

/** Admits approved actions in queue order, and calls their providers. */
export class Runner {
  readonly #context: RunnerContext;
  readonly #calls = new Set<Promise<void>>();
  /** Results that could not be stored, as on a full disk. They are kept until they can be. */
  readonly #unsaved = new Map<AdmittedAction, Effect>();
  /** Those of `#unsaved` whose first attempt is under way, which for a large output takes many turns of the event loop. */
  readonly #saving = new Set<AdmittedAction>();
  /** For each queued action, the last time at which it waited for a call in progress. A restart forgets it. */
  readonly #lastQueuedMs = new Map<string, number>();
  #state: 'running' | 'draining' | 'closed' = 'running';

  constructor(context: RunnerContext) {
    this.#context = context;
  }

  /** Admits every approved action that is not blocked. Inside a transaction, the admissions join it. */
  advanceQueue(): void {
    const busyLanes = this.#getBusyLanes();
    const advancingIds = new Set<string>();
    for (const id of this.#lastQueuedMs.keys()) {
      if (!isInProgress(this.#context.ledger.requireAction(id))) this.#lastQueuedMs.delete(id);
    }
    for (const { id, status } of this.#context.actions.listDecided()) {
      if (status !== 'approved' && status !== 'queued') continue;
      // An earlier step may have ended this one, as when a mission completes.
      const action = this.#context.ledger.requireAction(id);
      if (action.status !== status) continue;
      const refusal = catchRefusal(() => this.#advanceAction(action, busyLanes, advancingIds));
      if (refusal && !HOLD_CODES.has(refusal.code))
        this.#context.ledger.revokeAction(action, toEnding(refusal));
    }
  }

  /** Starts one newly approved action, or queues it. Throws when it is refused admission. */
  startAction(action: ActionRecord): void {
    const busyLanes = this.#getBusyLanes();
    for (const other of this.#context.actions.listDecided()) {
      if (other.status === 'queued' && other.lane) busyLanes.add(other.lane);
    }
    this.#advanceAction(action, busyLanes, new Set());
  }

  /** Why the time for an unexecuted action has run out, or null. Time spent behind other calls does not count. */
  getExpiryReason(action: ActionRecord, now: string): Expiry | null {
    return getExpiryReason(action, now, this.#lastQueuedMs.get(action.id));
  }

  /** The ordering point: every check and the consumption of the grant, in one transaction. */
  admitAction(action: ActionRecord): AdmittedAction {
    const { vault, ledger, missions } = this.#context;
    const at = ledger.getMonotonicTime(action);
    const expiry = this.getExpiryReason(action, at);
    if (expiry) throw new Refusal(expiry.code, expiry.message);
    const { provider, payload } = checkRunnable(this.#context, action);
    if (!ledger.hasValidApproval(action)) {
      throw new Refusal(
        'decision_invalid',
        'The key that signed its approval has been revoked. Nothing was done.',
      );
    }
    return vault.db.transaction(() => {
      missions.admitAction(action, provider.capability);
      return { action: ledger.admitAction(action, at), provider, payload };
    });
  }

  saveResults(): void {
    for (const admitted of this.#unsaved.keys()) {
      if (this.#state === 'running' && this.#saving.has(admitted)) continue;
      try {
        this.#context.vault.db.transaction(() => this.#saveResult(admitted));
      } catch (error) {
        this.#logUnsavedResult(admitted, error);
      }
    }
  }

  /** Resolves when no provider call is under way. */
  async waitUntilIdle(): Promise<void> {
    while (this.#calls.size > 0) await Promise.all(this.#calls);
  }

  /** Admits nothing more, and lets the calls under way finish until `deadline` resolves. */
  async close(deadline: Promise<unknown>): Promise<void> {
    this.#state = 'draining';
    await Promise.race([this.waitUntilIdle(), deadline]);
    this.saveResults();
    this.#state = 'closed';
  }

  /** Call it inside a transaction. It does nothing if the result has been stored. */
  #saveResult(admitted: AdmittedAction): void {
    const effect = this.#unsaved.get(admitted);
    if (!effect) return;
    this.#context.vault.db.afterCommit(() => this.#unsaved.delete(admitted));
    const confirmedBy = admitted.provider?.capability.effect === 'local' ? 'gate' : 'provider';
    settleAction(this.#context, admitted, effect, confirmedBy);
  }

  #logUnsavedResult({ action }: AdmittedAction, error: unknown): void {
    this.#context.log('result.unsaved', { id: action.id, ...getErrorLogFields(error) });
  }

  #getBusyLanes(): Set<string> {
    const lanes = new Set<string>();
    for (const { status, lane } of this.#context.actions.listDecided())
      if (status === 'working' && lane) lanes.add(lane);
    return lanes;
  }

  /** The action that must end first to keep the order of a set. A member that ended without running is passed over. */
  #findPredecessor({ after }: ActionRecord): ActionRecord | undefined {
    for (let id = after; id !== null;) {
      const earlier = this.#context.ledger.requireAction(id);
      if (isOpen(earlier.status)) return earlier;
      id = earlier.admitted_at === null ? earlier.after : null;
    }
    return undefined;
  }

  /** `advancingIds` collects the queued actions whose wait leads back to a call in progress. */
  #advanceAction(action: ActionRecord, busyLanes: Set<string>, advancingIds: Set<string>): void {
    const { ledger, registry, vault, actions } = this.#context;
    if (!ledger.isIntact(action)) checkRunnable(this.#context, action);
    const now = ledger.getMonotonicTime(action);
    const expiry = this.getExpiryReason(action, now);
    if (expiry) throw new Refusal(expiry.code, expiry.message);

    const hostRun = !registry.requireProvider(action.capability).execute;
    const isLaneBusy = !hostRun && action.lane !== null && busyLanes.has(action.lane);
    let blocker = this.#findPredecessor(action);
    if (!blocker && !isLaneBusy && action.decided_by === 'click') {
      const dependencies = findUnmetDependencies(actions, actions.readPayload(action));
      const failed = dependencies.find((dependency) => !isInProgress(dependency));
      if (failed) return returnToInbox(this.#context, action, failed);
      [blocker] = dependencies;
    }
    if (blocker || isLaneBusy) {
      if (isLaneBusy || blocker?.status === 'working' || advancingIds.has(blocker?.id ?? '')) {
        advancingIds.add(action.id);
        this.#lastQueuedMs.set(action.id, Date.parse(now));
      }
      return ledger.setQueueStatus(action, 'queued');
    }
    if (hostRun || this.#state !== 'running') return ledger.setQueueStatus(action, 'approved');

    const admitted = this.admitAction(action);
    if (action.lane) busyLanes.add(action.lane);
    vault.db.afterCommit(() => {
      const call = this.#executeAndSettle(admitted).finally(() => this.#calls.delete(call));
      this.#calls.add(call);
    });
  }

  async #executeAndSettle(admitted: AdmittedAction): Promise<void> {
    // Returns from the commit's callbacks first, since a provider may start its own transaction.
    await Promise.resolve();
    const effect = await this.#callProvider(admitted);
    if (this.#state === 'closed') return;
    this.#unsaved.set(admitted, effect);
    this.#saving.add(admitted);
    try {
      const { actions, vault } = this.#context;
      await actions.withStagedOutput(effect.output, () =>
        vault.db.commitInGroup(() => this.#saveResult(admitted)),
      );
    } catch (error) {
      if (this.#unsaved.has(admitted)) this.#logUnsavedResult(admitted, error);
    }
    this.#saving.delete(admitted);
    try {
      this.advanceQueue();
    } catch (error) {
      this.#context.log('advance.failed', getErrorLogFields(error));
    }
  }

  async #callProvider({ action, provider, payload }: AdmittedAction): Promise<Effect> {
    try {
      if (!provider?.execute) throw new Error(`${action.capability} has no provider to call`);
      return await provider.execute(payload, createExecuteContext(this.#context, action));
    } catch (error) {
      this.#context.log('provider.threw', { id: action.id, ...getErrorLogFields(error) });
      return {
        kind: 'unknown',
        code: error instanceof Refusal ? error.code : 'provider_fault',
        message: getErrorMessage(error),
      };
    }
  }
}
