import type { ActionRecord } from '../../shared/actions/action.ts';
import type { Ledger } from './ledger.ts';

/** Lets callers wait for the next change to an action. */
export class Waiters {
  readonly #waitersById = new Map<string, Set<(changed: ActionRecord | null) => void>>();
  #closed = false;

  constructor(ledger: Ledger) {
    ledger.events.on('changed', (action) => this.notifyWaiters(action));
  }

  notifyWaiters(action: ActionRecord): void {
    for (const resolveWait of this.#waitersById.get(action.id) ?? []) resolveWait(action);
  }

  /**
   * Resolves with the changed action, or with null if `timeoutMs` elapses, `signal` aborts or the gate closes first.
   */
  waitForChange(id: string, timeoutMs: number, signal?: AbortSignal): Promise<ActionRecord | null> {
    if (timeoutMs <= 0 || signal?.aborted || this.#closed) return Promise.resolve(null);
    const waiting = this.#waitersById.get(id) ?? new Set();
    this.#waitersById.set(id, waiting);
    return new Promise((resolve) => {
      const cancelWait = (): void => resolveWait(null);
      const timer = setTimeout(cancelWait, timeoutMs);
      const resolveWait = (changed: ActionRecord | null): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', cancelWait);
        waiting.delete(resolveWait);
        if (waiting.size === 0) this.#waitersById.delete(id);
        resolve(changed);
      };
      waiting.add(resolveWait);
      signal?.addEventListener('abort', cancelWait);
    });
  }

  close(): void {
    this.#closed = true;
    for (const waiting of this.#waitersById.values()) for (const resolveWait of waiting) resolveWait(null);
  }
}
