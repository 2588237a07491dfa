import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { HistoryFilter } from '../../shared/actions/history.ts';
import { hasEnded, type ErasureCause, type ErasureResult } from '../../shared/actions/storage.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { Refusal } from '../../shared/refusal.ts';
import { readRecordDigest } from '../custody/log-reader.ts';
import type { Vault } from '../custody/vault.ts';
import { catchRefusal } from '../gate/checks.ts';
import type { GateContext } from '../gate/context.ts';
import { maskRecord } from '../secrets/action-secrets.ts';
import { compactDatabase } from '../store/disk-space.ts';
import type { History } from './history.ts';
import { ReplacedWorkspaces } from './replaced-workspaces.ts';

/** One transaction erases this many actions, or fewer once their payloads and blobs add up to `BATCH_BYTES`. */
const BATCH_ACTIONS = 5;
const BATCH_BYTES = 100_000;

export interface ErasureOptions {
  /** Aborting stops after the batch under way. What was erased stays erased. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
  readonly cause?: ErasureCause;
}

type ErasureContext = GateContext<'actions' | 'ledger' | 'outcomeStore'> & {
  readonly vault: Pick<Vault, 'db' | 'home' | 'signer'>;
};

/** Erases the content of actions that have ended. What is signed stays, so receipts and exports still verify. */
export class Erasure {
  readonly replacedWorkspaces: ReplacedWorkspaces;
  readonly #context: ErasureContext;
  readonly #history: History;
  /** True at first, since a kill may have come between an erasure and its compaction. */
  #needsCompaction = true;
  #hasStaleCopies = true;

  constructor(context: ErasureContext, history: History) {
    this.#context = context;
    this.#history = history;
    this.replacedWorkspaces = new ReplacedWorkspaces(context.vault);
  }

  /** An action that was erased before counts as neither erased nor skipped. */
  async eraseActions(ids: readonly string[], options: ErasureOptions = {}): Promise<ErasureResult> {
    const { db } = this.#context.vault;
    const { signal, onProgress, cause = 'principal' } = options;
    const result = { erased: 0, skipped: 0 };
    await this.#history.updateIndex();
    try {
      for (let done = 0; done < ids.length;) {
        signal?.throwIfAborted();
        if (!db.isOpen) throw new Refusal('locked', 'The workspace closed during the erasure.');
        done += db.transaction(() => this.#eraseBatch(ids.slice(done, done + BATCH_ACTIONS), cause, result));
        onProgress?.(done, ids.length);
        await yieldToEventLoop();
      }
    } finally {
      await this.compactIfNeeded();
    }
    return result;
  }

  async eraseMatchingActions(filter: HistoryFilter, options?: ErasureOptions): Promise<ErasureResult> {
    return this.eraseActions(await this.#history.findIds({ ...filter, is_erased: false }), options);
  }

  /** An export or a backup under way keeps the write-ahead log in use, so each sweep tries again. */
  async compactIfNeeded(): Promise<void> {
    const { db } = this.#context.vault;
    if (this.#hasStaleCopies && db.isOpen) {
      this.#hasStaleCopies = false;
      await this.replacedWorkspaces.updateAll();
    }
    if (!this.#needsCompaction || !db.isOpen) return;
    this.#needsCompaction = false;
    let isCompacted = false;
    try {
      isCompacted = await compactDatabase(db);
    } finally {
      this.#needsCompaction ||= !isCompacted;
    }
  }

  /** Returns how many of `ids` it dealt with, and adds them to `result`. */
  #eraseBatch(
    ids: readonly string[],
    cause: ErasureCause,
    result: { erased: number; skipped: number },
  ): number {
    const { actions, ledger, outcomeStore, vault } = this.#context;
    let [count, bytes] = [0, 0];
    for (const id of ids) {
      if (bytes > BATCH_BYTES) break;
      count += 1;
      const action = catchRefusal(() => actions.get(id)) ? undefined : actions.get(id);
      if (action?.erased_at) continue;
      // The erasure's event holds the new record's digest, which would vouch for a record that was replaced.
      if (!action || !hasEnded(action) || readRecordDigest(vault.db, id) !== digestJson(action)) {
        result.skipped += 1;
        continue;
      }
      // The headline of an old action may hold a secret that only its payload lets us recognise.
      this.#history.reindexErasedAction(id, () => ledger.eraseAction(maskRecord(action, actions), cause));
      outcomeStore.deleteWatch(id);
      this.#needsCompaction = this.#hasStaleCopies = true;
      result.erased += 1;
      bytes += action.bytes;
    }
    return count;
  }
}
