import type { ActionRecord } from '../../shared/actions/action.ts';
import { toWellFormedJson, type JsonObject } from '../../shared/json.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import type { Outcome } from '../../shared/protocol/objects.ts';
import { Refusal } from '../../shared/refusal.ts';
import { DAY_MS, formatIsoTimestamp, MINUTE_MS, SECOND_MS } from '../../shared/time.ts';
import { getErrorLogFields } from '../log.ts';
import type { Observation, Provider, WatchedAction } from '../providers/provider.ts';
import type { OutcomeStore } from '../store/outcome-rows.ts';
import type { GateContext } from './context.ts';

type ObserverContext = GateContext<
  'actions' | 'ledger' | 'log' | 'missions' | 'outcomeStore' | 'registry' | 'vault'
>;

const WINDOW_DAYS = 7;
const POLL_INTERVAL_MS = 5 * MINUTE_MS;
const FIRST_POLL_DELAY_MS = 20 * SECOND_MS;

export function startWatch(outcomeStore: OutcomeStore, action: ActionRecord): void {
  const until = formatIsoTimestamp(Date.parse(action.updated_at) + WINDOW_DAYS * DAY_MS);
  outcomeStore.insertWatch(action.id, action.capability, until);
}

function createNoResponseObservation(action_id: string): Observation {
  const evidence = {
    window_hours: WINDOW_DAYS * 24,
    summary: `No response was seen in ${WINDOW_DAYS} days.`,
  };
  return { action_id, key: 'window-closed', signal: 'no_response', evidence };
}

/** Observes the later outcomes of completed actions. An outcome is signed and appended; it never alters a receipt. */
export class OutcomeObserver {
  readonly #context: ObserverContext;
  #nextPollMs: number;

  constructor(context: ObserverContext) {
    this.#context = context;
    this.#nextPollMs = context.vault.now() + FIRST_POLL_DELAY_MS;
  }

  listOutcomes(id: string): Outcome[] {
    return this.#context.outcomeStore.readOutcomes(id);
  }

  recordManualOutcome(id: string, signal: Outcome['signal'], note: string): void {
    const evidence = { detector: 'principal', recorded_by: 'principal', summary: note };
    this.#recordOutcome({ action_id: id, key: generateId('by-hand'), signal, evidence });
  }

  async pollIfDue(): Promise<void> {
    const now = this.#context.vault.now();
    // A clock that was set back must not postpone the next poll.
    if (now < this.#nextPollMs && this.#nextPollMs - now <= POLL_INTERVAL_MS) return;
    this.#nextPollMs = now + POLL_INTERVAL_MS;
    await this.pollProviders();
  }

  async pollProviders(): Promise<void> {
    for (const provider of this.#context.registry.listProviders()) {
      await this.#pollProvider(provider).catch((error: unknown) => {
        this.#context.log('outcomes.look_failed', {
          capability: provider.capability.id,
          ...getErrorLogFields(error),
        });
      });
    }
  }

  async #pollProvider(provider: Provider): Promise<void> {
    if (!provider.observe) return;
    const { vault, missions, ledger, outcomeStore } = this.#context;
    const { db, now } = vault;
    const started = formatIsoTimestamp(now());
    const watches = outcomeStore.readWatches(provider.capability.id);
    if (watches.length === 0) return;
    const observations = await provider.observe(
      watches.flatMap((watch) => this.#getWatchedActions(watch.action_id)),
    );
    db.transaction(() => {
      for (const observation of observations) {
        // It may have been erased during the provider's call.
        if (ledger.requireAction(observation.action_id).erased_at) continue;
        if (!observation.unseen && this.#recordOutcome(observation))
          missions.recordObservation(ledger.requireAction(observation.action_id), observation.evidence);
      }
      // `no_response` is recorded only after a successful poll that started after the observation window closed.
      const finalIds = new Set(observations.filter(({ final }) => final).map(({ action_id }) => action_id));
      const gaps = new Map(observations.filter(({ unseen }) => unseen).map((gap) => [gap.action_id, gap]));
      for (const { action_id, until } of watches)
        if (until <= started && !finalIds.has(action_id))
          this.#closeWindow(gaps.get(action_id) ?? createNoResponseObservation(action_id), until);
    });
  }

  #getWatchedActions(id: string): WatchedAction<JsonObject>[] {
    const action = this.#context.ledger.requireAction(id);
    const receipt = action.authority?.receipt;
    if (!receipt) return [];
    return [
      {
        id,
        payload: this.#context.actions.readPayload(action),
        result: receipt.result,
        completed_at: receipt.completed_at,
      },
    ];
  }

  #closeWindow(last: Observation, until: string): void {
    if (this.listOutcomes(last.action_id).every((outcome) => outcome.signal === 'unknown'))
      this.#recordOutcome(last, until);
    this.#endWatch(last.action_id);
  }

  #endWatch(id: string): void {
    this.#context.outcomeStore.deleteWatch(id);
  }

  /** False when it had been recorded already. */
  #recordOutcome({ action_id, key, signal, evidence, final }: Observation, closedAt?: string): boolean {
    const { vault, ledger, outcomeStore } = this.#context;
    const action = ledger.requireAction(action_id);
    const receipt = action.authority?.receipt;
    if (!receipt)
      throw new Refusal('no_receipt', 'An outcome can be recorded only for an action that has a receipt.');
    if (outcomeStore.hasOutcome(action_id, key)) return false;
    const outcome: Outcome = vault.signer.sign({
      schema: 'mission-outcome/v1' as const,
      outcome_id: generateId('outcome'),
      receipt_id: receipt.receipt_id,
      grant_id: receipt.grant_id,
      workspace_id: receipt.workspace_id,
      observed_at: ledger.getMonotonicTime(action),
      signal,
      evidence: toWellFormedJson(ledger.maskSecrets(action, evidence)),
      observation_window_closed_at: closedAt,
    });
    vault.db.transaction(() => {
      outcomeStore.insertOutcome(action_id, key, outcome);
      vault.custody.appendEvent('action.outcome', action_id, { signal, outcome: digestJson(outcome) });
      if (final) this.#endWatch(action_id);
      vault.db.afterCommit(() => ledger.events.emit('changed', action));
    });
    return true;
  }
}
