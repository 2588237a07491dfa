import { EventEmitter } from 'node:events';
import {
  isOpen,
  isUnexecuted,
  type ActionRecord,
  type ConfirmedBy,
  type Ending,
  type Finding,
  type Status,
} from '../../shared/actions/action.ts';
import { ACTION_ERASED, type ErasureCause } from '../../shared/actions/storage.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import type { Decision } from '../../shared/protocol/objects.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { VaultPort } from '../custody/vault.ts';
import type { Confirmed } from '../providers/provider.ts';
import { mayHoldSecret, readSecrets } from '../secrets/action-secrets.ts';
import { maskJson } from '../secrets/mask.ts';
import type { ActionStore } from '../store/actions.ts';
import { requireAuthority, signDecision, signReceipt, type Decider } from './authority.ts';

/** The valid status transitions. None returns to `working`, which makes a grant single-use. */
const STATUS_TRANSITIONS: Partial<Record<Status, readonly Status[]>> = {
  awaiting_approval: ['approved', 'revoked'],
  approved: ['queued', 'working', 'revoked'],
  queued: ['approved', 'working', 'revoked'],
  working: ['completed', 'failed', 'failed_safe', 'outcome_unknown'],
  outcome_unknown: ['completed', 'failed_safe'],
};

/** Events for which `runApprovalTransaction` defers writing the record, since admission usually follows immediately. */
const STAGED_EVENT_TYPES = new Set(['action.proposed', 'action.decided']);

/** Every change to an action: the new record and its custody event, in one transaction. */
export class Ledger {
  /** `changed` is emitted once a change is on disk. */
  readonly events = new EventEmitter<{ changed: [ActionRecord] }>();
  readonly #vault: VaultPort<'signer' | 'custody'>;
  readonly #actions: ActionStore;
  /** Unsettled actions as they were found on disk, which have yet to be compared with custody. */
  readonly #unchecked: Set<string>;

  /** Inside `runApprovalTransaction`: the ids of actions that have changed only in memory. */
  #staged: Set<string> | null = null;

  constructor(vault: VaultPort<'signer' | 'custody'>, actions: ActionStore) {
    this.#vault = vault;
    this.#actions = actions;
    this.#unchecked = new Set(actions.getCachedIds());
  }

  requireAction(id: string): ActionRecord {
    const action = this.#actions.get(id);
    if (!action) throw new Refusal('not_found', `There is no action ${JSON.stringify(id)}.`);
    return action;
  }

  /**
   * Whether the digest of `action` matches its latest custody event. An edited row could otherwise restore a used
   * grant.
   */
  isIntact(action: ActionRecord): boolean {
    if (!this.#unchecked.has(action.id)) return true;
    // Ending an edited record logs its digest, which must not make it pass this check.
    if (action.ending?.code === 'store_altered') return false;
    const last = this.#vault.custody.readSubjectEvents(action.id).findLast((event) => event.data['record']);
    return last?.data['record'] === digestJson(action) && this.#unchecked.delete(action.id);
  }

  /** Whether a key that is still trusted signed its approval. One signed in this transaction needs no check. */
  hasValidApproval(action: ActionRecord): boolean {
    const decision = action.authority?.decision;
    return (
      decision?.outcome === 'approved' &&
      (this.#staged?.has(action.id) || this.#vault.signer.hasValidSignature(decision))
    );
  }

  /**
   * The latest of now, `action.updated_at` and the key's creation time, so a chain stays ordered if the clock is set
   * back.
   */
  getMonotonicTime(action: ActionRecord): string {
    const now = this.#vault.signer.getSigningTime();
    return now > action.updated_at ? now : action.updated_at;
  }

  /** `value` without secrets, among them those of the action's payload, which a provider's reply may quote. */
  maskSecrets<T extends Json>(action: ActionRecord, value: T): T {
    return maskJson(value, { known: readSecrets(action, this.#actions) });
  }

  /** Runs work that approves actions and admits those it can, in one transaction that writes each record once. */
  runApprovalTransaction(work: () => void): void {
    this.#vault.db.transaction(() => {
      const staged = (this.#staged = new Set<string>());
      try {
        work();
        for (const id of staged) this.#writeRecord(this.requireAction(id), 'action.queued', {});
      } finally {
        this.#staged = null;
      }
    });
  }

  openAction(action: ActionRecord): ActionRecord {
    const { agent_id, mission_id, capability, input_hash, ending } = action;
    const data = { agent_id, capability, code: ending?.code, input_hash, mission_id };
    return this.#writeRecord(action, action.authority ? 'action.proposed' : 'action.refused', data);
  }

  approveAction(action: ActionRecord, decider: Decider, after: string | null): ActionRecord {
    // The time in the queue is not known yet, so that decision is signed as valid until the grant expires.
    // `getExpiryReason` still lapses it when the queue stalls.
    const willQueue =
      after !== null ||
      (action.lane !== null &&
        this.#actions.listDecided().some(({ lane, status }) => lane === action.lane && isOpen(status)));
    return this.#recordDecision(
      action,
      'approved',
      decider,
      { status: 'approved', after },
      willQueue ? Infinity : undefined,
    );
  }

  rejectAction(action: ActionRecord, decider: Decider, note: string): ActionRecord {
    const message = note.trim() ? `Rejected by the principal: ${note}` : 'Rejected by the principal.';
    return this.#recordDecision(action, 'rejected', decider, {
      status: 'revoked',
      ending: { code: 'rejected', message },
    });
  }

  /** Switches between `approved` (ready to execute) and `queued` (blocked by another action). */
  setQueueStatus(action: ActionRecord, status: 'approved' | 'queued'): void {
    if (action.status !== status) this.#applyTransition(action, 'action.queued', { status });
  }

  /** Consumes the grant. `at` is the time at which the admission checks held. */
  admitAction(action: ActionRecord, at: string): ActionRecord {
    const authority = requireAuthority(action);
    const grant = { ...authority.grant, execution_count: 1 };
    return this.#applyTransition(action, 'action.admitted', {
      status: 'working',
      admitted_at: at,
      updated_at: at,
      authority: { ...authority, grant },
    });
  }

  completeAction(action: ActionRecord, effect: Confirmed, by: ConfirmedBy): ActionRecord {
    const updated_at = this.getMonotonicTime(action);
    // An output may echo the secret, and its digest has no nonce.
    const output_digest = mayHoldSecret(action) ? undefined : effect.result['output_digest'];
    const result = this.maskSecrets<JsonObject>(action, { ...effect.result, output_digest });
    const receipt = signReceipt(this.#vault.signer, action, { ...effect, result }, by, updated_at);
    const authority = { ...requireAuthority(action), receipt };
    const isBackground = by === 'agent' && result['background'] === true;
    return this.#applyTransition(
      action,
      'action.completed',
      { status: 'completed', ending: null, updated_at, authority, ...(isBackground && { background: true }) },
      { receipt: digestJson(receipt) },
    );
  }

  failAction(
    action: ActionRecord,
    status: 'failed' | 'failed_safe' | 'outcome_unknown',
    ending: Ending,
  ): ActionRecord {
    return this.#applyTransition(action, 'action.ended', { status, ending }, { code: ending.code });
  }

  revokeAction(action: ActionRecord, ending: Ending, superseded_by: string | null = null): ActionRecord {
    return this.#applyTransition(
      action,
      'action.ended',
      { status: 'revoked', ending, superseded_by },
      { code: ending.code },
    );
  }

  revokeMatchingActions(matches: (action: ActionRecord) => boolean, ending: Ending): void {
    const ended = this.#actions
      .listUnsettled()
      .filter((action) => isUnexecuted(action.status) && matches(action));
    if (ended.length === 0) return;
    this.#vault.db.transaction(() => {
      for (const action of ended) this.revokeAction(action, ending);
    });
  }

  recordFinding(action: ActionRecord, happened: boolean, note: string): ActionRecord {
    const finding: Finding = { happened, note, recorded_at: this.getMonotonicTime(action) };
    const message = `The principal checked and found that it ${happened ? 'happened' : 'did not happen'}: ${note}`;
    const status = happened ? 'completed' : 'failed_safe';
    return this.#applyTransition(
      action,
      'action.finding',
      { status, finding, ending: { code: 'finding', message } },
      { happened },
    );
  }

  /** Erases the action's content and the free text of its record. What is signed stays. Joins a transaction. */
  eraseAction(action: ActionRecord, cause: ErasureCause): ActionRecord {
    const { db, custody } = this.#vault;
    const { id, status, ending, finding } = action;
    const erased: ActionRecord = {
      ...action,
      erased_at: this.getMonotonicTime(action),
      reason: null,
      flags: [],
      ending: ending && { ...ending, message: '' },
      finding: finding && { ...finding, note: '' },
    };
    db.transaction(() => {
      custody.appendEvent(ACTION_ERASED, id, { cause, record: this.#actions.eraseAction(erased), status });
      db.afterCommit(() => this.events.emit('changed', erased));
    });
    return erased;
  }

  #recordDecision(
    action: ActionRecord,
    outcome: Decision['outcome'],
    decider: Decider,
    change: Change,
    lifetimeMs?: number,
  ): ActionRecord {
    const updated_at = this.getMonotonicTime(action);
    const decision = signDecision(
      this.#vault.signer,
      requireAuthority(action),
      outcome,
      decider,
      updated_at,
      lifetimeMs,
    );
    const rules = decider.by === 'policy' ? decider.rules : undefined;
    const authority = { ...requireAuthority(action), decision, ...(rules && { rules }) };
    const data = { decided_by: decider.by, decision: digestJson(decision), outcome };
    return this.#applyTransition(
      action,
      'action.decided',
      { ...change, decided_by: decider.by, updated_at, authority },
      data,
    );
  }

  #applyTransition(action: ActionRecord, type: string, change: Change, data: JsonObject = {}): ActionRecord {
    const from = this.requireAction(action.id).status;
    if (from !== action.status || !STATUS_TRANSITIONS[from]?.includes(change.status)) {
      throw new Error(`Invalid status transition of ${action.id}: ${from} to ${change.status}`);
    }
    const { ending, finding } = change;
    const maskedText = ending && this.maskSecrets(action, finding ? { ending, finding } : { ending });
    const updated = { ...action, updated_at: this.getMonotonicTime(action), ...change, ...maskedText };
    if (updated.status !== 'revoked') return this.#writeRecord(updated, type, data);
    const authority = requireAuthority(updated);
    const grant = { ...authority.grant, revoked_at: updated.updated_at };
    return this.#writeRecord({ ...updated, authority: { ...authority, grant } }, type, data);
  }

  #writeRecord(action: ActionRecord, type: string, data: JsonObject): ActionRecord {
    const { db, custody } = this.#vault;
    return db.transaction(() => {
      const isStaged = this.#staged !== null && STAGED_EVENT_TYPES.has(type);
      if (isStaged) {
        this.#actions.stageAction(action);
        this.#staged?.add(action.id);
        custody.appendEvent(type, action.id, { ...data, status: action.status });
      } else {
        this.#staged?.delete(action.id);
        custody.appendEvent(type, action.id, {
          ...data,
          record: this.#actions.saveAction(action),
          status: action.status,
        });
        db.afterCommit(() => this.events.emit('changed', action));
      }
      return action;
    });
  }
}

type Change = Partial<ActionRecord> & Pick<ActionRecord, 'status'>;
