/** Ends hooked calls that can no longer run, or whose result is no longer expected. */
import { isUnexecuted, type ActionRecord, type Ending } from '../../shared/actions/action.ts';
import { isAwaitingOptionalReport } from '../../shared/actions/host-call.ts';
import { SECOND_MS } from '../../shared/time.ts';
import { endAsNotReported, type CallTracker, type HostRunContext } from '../gate/host-run.ts';

/** The longest gap between two requests of a live hook. A hook that is killed in such a gap closes no wait. */
const RECONNECT_TIMEOUT_MS = 15 * SECOND_MS;

const HOOK_EXITED: Ending = {
  code: 'withdrawn',
  message: 'The agent program stopped waiting for the decision. Nothing was done.',
};
const APP_CLOSED: Ending = {
  code: 'withdrawn',
  message: 'Countersign closed while the agent program waited for the decision. Nothing was done.',
};

function isUnclaimedHookedCall(action: ActionRecord): boolean {
  return action.hook !== undefined && isUnexecuted(action.status);
}

interface Waits {
  openCount: number;
  lastClosedAtMs: number;
}

export class HookedCalls implements CallTracker {
  readonly #context: HostRunContext;
  /** By the id of the proposed action. A replacement shares the entry of the action that it supersedes. */
  readonly #waits = new Map<string, Waits>();
  #closed = false;

  /** No hook outlives the connection that it waited on, so those found at start-up have all exited. */
  constructor(context: HostRunContext) {
    this.#context = context;
    context.ledger.revokeMatchingActions(isUnclaimedHookedCall, APP_CLOSED);
  }

  /** Counts an open wait until the returned function is called, with whether the caller disconnected. */
  trackWait(action: ActionRecord): (disconnected: boolean) => void {
    if (!isUnclaimedHookedCall(action)) return () => undefined;
    const waits = this.#getWaits(action);
    waits.openCount += 1;
    return (disconnected) => {
      waits.openCount -= 1;
      waits.lastClosedAtMs = this.#context.vault.now();
      if (!disconnected || waits.openCount > 0 || this.#closed) return;
      this.#context.ledger.revokeMatchingActions(
        (other) => isUnclaimedHookedCall(other) && this.#getWaits(other) === waits,
        HOOK_EXITED,
      );
    };
  }

  /** Revokes each unclaimed call that has had no open wait for `RECONNECT_TIMEOUT_MS`. */
  revokeAbandoned(): void {
    const { actions, ledger, vault } = this.#context;
    const unclaimed = actions.listUnsettled().filter(isUnclaimedHookedCall);
    const liveWaits = new Set(unclaimed.map((action) => this.#getWaits(action)));
    for (const [id, waits] of this.#waits) if (!liveWaits.has(waits)) this.#waits.delete(id);
    ledger.revokeMatchingActions((action) => {
      if (!isUnclaimedHookedCall(action)) return false;
      const { openCount, lastClosedAtMs } = this.#getWaits(action);
      return openCount === 0 && vault.now() - lastClosedAtMs > RECONNECT_TIMEOUT_MS;
    }, HOOK_EXITED);
  }

  /**
   * A program reports a call before it starts the next, so `next` shows that a claimed call of the same session,
   * or an identical one, was interrupted or refused. One that merely runs in parallel is settled by its late report.
   */
  endCallsBefore(next: ActionRecord): void {
    if (!next.hook || next.admitted_at) return;
    const { session_id } = next.hook;
    for (const action of this.#context.actions.listDecided()) {
      if (!isAwaitingOptionalReport(action) || action.agent_id !== next.agent_id) continue;
      const sameSession = session_id !== null && action.hook?.session_id === session_id;
      if (sameSession || action.fingerprint === next.fingerprint) endAsNotReported(this.#context, action);
    }
  }

  close(): void {
    this.#closed = true;
  }

  #getWaits(action: ActionRecord): Waits {
    const superseded = action.supersedes && this.#context.actions.get(action.supersedes);
    if (superseded) return this.#getWaits(superseded);
    const waits = this.#waits.get(action.id) ?? {
      openCount: 0,
      lastClosedAtMs: Date.parse(action.created_at),
    };
    this.#waits.set(action.id, waits);
    return waits;
  }
}
