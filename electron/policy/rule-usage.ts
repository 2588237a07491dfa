import { z } from 'zod';
import type { RuleView } from '../../shared/policy/saved-rule.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import type { Vault } from '../custody/vault.ts';
import type { Notes } from '../providers/ports.ts';
import { openNotes } from '../store/notes.ts';

type Usage = Pick<RuleView, 'use_count' | 'last_used_at'>;

const usageSchema: z.ZodType<Usage> = z.object({
  use_count: z.number(),
  last_used_at: z.string().nullable(),
});

/** How often each rule decided an action. The counts confer nothing, so they are written in batches. */
export class RuleUsage {
  readonly #vault: Vault;
  readonly #stored: Notes<Usage>;
  readonly #unsaved = new Map<string, Usage>();
  readonly #countedRequests = new WeakSet<object>();

  constructor(vault: Vault) {
    this.#vault = vault;
    this.#stored = openNotes(vault.db, 'rule-usage', usageSchema);
  }

  getUsage(ruleId: string): Usage {
    return this.#unsaved.get(ruleId) ?? this.#stored.get(ruleId) ?? { use_count: 0, last_used_at: null };
  }

  /** Counts `request` once, although a commit group that is rolled back evaluates it again. */
  recordUses(request: object, ruleIds: readonly string[]): void {
    if (this.#countedRequests.has(request)) return;
    this.#countedRequests.add(request);
    for (const id of ruleIds) {
      const use_count = this.getUsage(id).use_count + 1;
      this.#unsaved.set(id, { use_count, last_used_at: formatIsoTimestamp(this.#vault.now()) });
    }
  }

  saveCounts(): void {
    if (this.#unsaved.size === 0) return;
    this.#vault.db.transaction(() => this.#unsaved.forEach((usage, id) => this.#stored.set(id, usage)));
    this.#unsaved.clear();
  }
}
