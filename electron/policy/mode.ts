import { z } from 'zod';
import type { Origin } from '../../shared/actions/action.ts';
import { MODES, type Mode, type ObservedCalls } from '../../shared/policy/workspace-policy.ts';
import { DAY_MS, formatIsoTimestamp } from '../../shared/time.ts';
import type { Vault } from '../custody/vault.ts';
import type { ObservedCallStore } from '../store/observed-calls.ts';
import type { RecordSet } from '../providers/ports.ts';

/** How external calls outside any mission are treated, and what Observe has seen of them. */
export class ModeSetting {
  readonly #now: () => number;
  readonly #calls: ObservedCallStore;
  readonly #setting: RecordSet<Mode>;

  constructor(vault: Pick<Vault, 'now' | 'openRecordSet'>, calls: ObservedCallStore) {
    this.#now = vault.now;
    this.#calls = calls;
    this.#setting = vault.openRecordSet('mission-mode', z.enum(MODES));
  }

  get(): Mode {
    return this.#setting.get('mode') ?? 'observe';
  }

  set(mode: Mode): void {
    this.#setting.put('mode', mode);
  }

  recordCall(agentId: string, origin: Origin, capability: string): void {
    this.#calls.countCall(agentId, origin, capability, formatIsoTimestamp(this.#now()));
  }

  /** The most frequent first. */
  listObservedCalls(days: number): Omit<ObservedCalls, 'agent_name'>[] {
    return this.#calls.listCallsSince(formatIsoTimestamp(this.#now() - days * DAY_MS));
  }
}
