import { z } from 'zod';
import { retentionDaysSchema, type RetentionRule } from '../../shared/actions/storage.ts';
import { parseOrRefuse } from '../../shared/parse.ts';
import { DAY_MS, HOUR_MS, formatIsoTimestamp } from '../../shared/time.ts';
import type { Vault } from '../custody/vault.ts';
import type { RecordSet } from '../providers/ports.ts';
import type { Erasure } from './erasure.ts';

const SWEEP_INTERVAL_MS = HOUR_MS;

/** How long the content of each kind of action is kept. Without a rule it is kept until it is erased by hand. */
export class Retention {
  readonly #rules: RecordSet<RetentionRule>;
  readonly #erasure: Erasure;
  readonly #now: () => number;
  #lastSweepMs = -Infinity;
  #sweep: AbortController | null = null;

  constructor(vault: Vault, erasure: Erasure) {
    this.#rules = vault.openRecordSet('retention', z.object({ capability: z.string(), days: z.number() }));
    this.#erasure = erasure;
    this.#now = vault.now;
  }

  listRules(): RetentionRule[] {
    return this.#rules.all();
  }

  /** `days` null removes the rule. A sweep under the earlier rules stops, and the next starts at once. */
  setRule(capability: string, days: number | null): void {
    if (days === null) this.#rules.delete(capability);
    else this.#rules.put(capability, { capability, days: parseOrRefuse(retentionDaysSchema, days, 'days') });
    this.#lastSweepMs = -Infinity;
    this.#sweep?.abort();
  }

  async sweepIfDue(): Promise<void> {
    const now = this.#now();
    // The absolute value, so that a clock that was set back does not postpone the sweep.
    if (this.#sweep || Math.abs(now - this.#lastSweepMs) < SWEEP_INTERVAL_MS) return;
    this.#lastSweepMs = now;
    const { signal } = (this.#sweep = new AbortController());
    try {
      for (const { capability, days } of this.listRules())
        await this.#erasure.eraseMatchingActions(
          { capability, to: formatIsoTimestamp(now - days * DAY_MS) },
          { cause: 'retention', signal },
        );
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#sweep = null;
    }
  }
}
