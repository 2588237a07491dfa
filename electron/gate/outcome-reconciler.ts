import type { ActionRecord } from '../../shared/actions/action.ts';
import { isReportOptional } from '../../shared/actions/host-call.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';
import { HOUR_MS, SECOND_MS } from '../../shared/time.ts';
import { getErrorLogFields } from '../log.ts';
import type { Effect } from '../providers/provider.ts';
import { catchRefusal } from './checks.ts';
import type { GateContext } from './context.ts';
import { NOT_REPORTED_EFFECT } from './host-run.ts';
import { loadAdmittedAction, createExecuteContext, settleAction, notifyMissionGuard } from './settle.ts';

type ReconcilerContext = GateContext<
  'actions' | 'ledger' | 'log' | 'missions' | 'outcomeStore' | 'policies' | 'registry' | 'storage' | 'vault'
>;

const INITIAL_BACKOFF_MS = 5 * SECOND_MS;
const MAX_BACKOFF_MS = HOUR_MS;

const INTERRUPTED = {
  kind: 'unknown',
  code: 'interrupted',
  message: 'Countersign stopped while this was under way, before the provider had answered.',
} as const;

const HISTORY_LOST = {
  kind: 'unknown',
  code: 'history_lost',
  message:
    'This was under way in a workspace that was then found changed or rolled back, so its end is missing.',
} as const;

export interface ReconcileResult {
  readonly settled: boolean;
  readonly message: string;
}

/** Marks interrupted actions as `outcome_unknown` at start-up, and settles them by provider evidence or a finding. */
export class OutcomeReconciler {
  readonly #context: ReconcilerContext;
  readonly #schedule = new Map<string, { dueMs: number; backoffMs: number }>();
  readonly #inFlight = new Map<string, Promise<ReconcileResult>>();

  constructor(context: ReconcilerContext) {
    this.#context = context;
  }

  /** Whatever is `working` at start-up may or may not have happened. */
  recoverInterruptedActions(): void {
    const effect = this.#context.vault.custody.getHoldReason() ? HISTORY_LOST : INTERRUPTED;
    for (const action of this.#context.actions.listDecided()) {
      if (action.status !== 'working') continue;
      const refusal = catchRefusal(() =>
        settleAction(
          this.#context,
          loadAdmittedAction(this.#context, action),
          isReportOptional(action) ? NOT_REPORTED_EFFECT : effect,
          'provider',
        ),
      );
      if (refusal)
        this.#context.ledger.failAction(action, 'outcome_unknown', {
          code: refusal.code,
          message: refusal.message,
        });
    }
  }

  /** Reconciles each unknown outcome whose next attempt is due. The backoff doubles after each attempt. */
  async reconcileDueActions(): Promise<void> {
    const { actions, registry, vault, log } = this.#context;
    const attempts = [];
    for (const action of actions.listDecided()) {
      if (action.status !== 'outcome_unknown' || !registry.findProvider(action.capability)?.reconcile)
        continue;
      const { dueMs, backoffMs } = this.#schedule.get(action.id) ?? {
        dueMs: Date.parse(action.updated_at) + INITIAL_BACKOFF_MS,
        backoffMs: INITIAL_BACKOFF_MS,
      };
      if (vault.now() < dueMs) continue;
      this.#schedule.set(action.id, {
        dueMs: vault.now() + backoffMs * 2,
        backoffMs: Math.min(backoffMs * 2, MAX_BACKOFF_MS / 2),
      });
      attempts.push(
        this.reconcileAction(action.id).catch((error: unknown) =>
          log('reconcile.failed', { id: action.id, ...getErrorLogFields(error) }),
        ),
      );
    }
    await Promise.all(attempts);
  }

  reconcileAction(id: string): Promise<ReconcileResult> {
    const attempt =
      this.#inFlight.get(id) ?? this.#queryProvider(id).finally(() => this.#inFlight.delete(id));
    this.#inFlight.set(id, attempt);
    return attempt;
  }

  recordFinding(id: string, happened: boolean, note: string): void {
    const { vault, ledger, registry, actions } = this.#context;
    const action = this.#requireUnknownAction(id);
    // A finding must be possible even when the payload has been damaged.
    const payload = catchRefusal(() => actions.readPayload(action)) ? {} : actions.readPayload(action);
    const run = { action, provider: registry.findProvider(action.capability), payload };
    vault.db.transaction(() =>
      notifyMissionGuard(this.#context, run, ledger.recordFinding(action, happened, note)),
    );
    this.#schedule.delete(id);
  }

  async #queryProvider(id: string): Promise<ReconcileResult> {
    const run = loadAdmittedAction(this.#context, this.#requireUnknownAction(id));
    if (!run.provider?.reconcile) {
      return {
        settled: false,
        message: 'This provider offers nothing to check. Look for yourself, then record what you found.',
      };
    }
    const effect = await run.provider
      .reconcile(run.payload, createExecuteContext(this.#context, run.action))
      .catch((error: unknown): Effect => ({
        kind: 'unknown',
        code: 'look_failed',
        message: `Could not check: ${getErrorMessage(error)}`,
      }));
    if (effect.kind === 'unknown') return { settled: false, message: effect.message };
    // A provider may infer `no_effect` from its saved progress, which the rollback may have lost.
    if (effect.kind === 'no_effect' && run.action.ending?.code === HISTORY_LOST.code) {
      return {
        settled: false,
        message:
          'What is left of its record cannot show that nothing happened. Look for yourself, then record what you found.',
      };
    }
    settleAction(this.#context, { ...run, action: this.#requireUnknownAction(id) }, effect, 'evidence');
    this.#schedule.delete(id);
    return {
      settled: true,
      message: effect.kind === 'confirmed' ? 'The provider shows that it happened.' : effect.message,
    };
  }

  #requireUnknownAction(id: string): ActionRecord {
    const action = this.#context.ledger.requireAction(id);
    if (action.status === 'outcome_unknown') return action;
    throw new Refusal(
      'already_settled',
      `This action's outcome is no longer unknown: it is ${action.status}.`,
    );
  }
}
