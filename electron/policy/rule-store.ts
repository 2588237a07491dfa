import { z } from 'zod';
import { ruleDefinitionSchema } from '../../shared/policy/rule-digest.ts';
import {
  RULE_LIMITS,
  RULE_ORIGINS,
  type RuleDefinition,
  type RuleOrigin,
  type SavedRule,
} from '../../shared/policy/saved-rule.ts';
import { digestJson } from '../../shared/protocol/digest.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { CAPABILITY_DESCRIPTORS } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import type { Vault } from '../custody/vault.ts';
import type { RecordSet } from '../providers/ports.ts';
import { isExpired, RuleIndex } from './rule-index.ts';

const savedRuleSchema: z.ZodType<SavedRule> = z.object({
  id: z.string(),
  definition: ruleDefinitionSchema,
  enabled: z.boolean(),
  origin: z.enum(RULE_ORIGINS),
  created_at: z.string().nullable(),
});

const UNSCOPED = { agent_id: null, project: null, expires_at: null, note: null } as const;

const BUILT_IN_RULES = CAPABILITY_DESCRIPTORS.flatMap(({ id: capability, rules }) =>
  Object.entries(rules?.builtInRules ?? {}).map(([id, bounds]): SavedRule => ({
    id,
    definition: { effect: 'allow', capability, bounds, ...UNSCOPED },
    enabled: true,
    origin: 'built_in',
    created_at: null,
  })),
);

interface RuleCache {
  readonly index: RuleIndex;
  readonly byDigest: ReadonlyMap<string, SavedRule>;
}

/** The principal's rules. They are sealed records, so one that was changed on disk is never loaded. */
export class RuleStore {
  readonly #vault: Vault;
  readonly #records: RecordSet<SavedRule>;
  /** Whether each built-in rule is enabled. */
  readonly #builtInStates: RecordSet<boolean>;
  #cache: RuleCache | undefined;

  constructor(vault: Vault) {
    this.#vault = vault;
    this.#records = vault.openRecordSet('rule', savedRuleSchema);
    this.#builtInStates = vault.openRecordSet('built-in-rule', z.boolean());
  }

  /** Built-in rules first, then the oldest. */
  listRules(): SavedRule[] {
    const builtIn = BUILT_IN_RULES.map((rule) => ({
      ...rule,
      enabled: this.#builtInStates.get(rule.id) ?? true,
    }));
    return [...builtIn, ...this.#records.all()];
  }

  requireRule(id: string): SavedRule {
    const rule = this.#records.get(id) ?? this.listRules().find((candidate) => candidate.id === id);
    if (!rule) throw new Refusal('not_found', `There is no rule ${JSON.stringify(id)}.`);
    return rule;
  }

  /** The enabled rules. */
  getIndex(): RuleIndex {
    return this.#getCache().index;
  }

  /** Whether a rule with exactly this definition is enabled and has not expired. */
  isInForce(definition: RuleDefinition): boolean {
    const isEnabled = this.#getCache().byDigest.get(digestJson(definition))?.enabled ?? false;
    return isEnabled && !isExpired(definition, this.#vault.now());
  }

  /** Saves all or none, and returns their ids. A definition that is already saved is enabled, not duplicated. */
  saveRules(definitions: readonly RuleDefinition[], origin: RuleOrigin): string[] {
    const byDigest = new Map(this.#getCache().byDigest);
    const created_at = formatIsoTimestamp(this.#vault.now());
    return this.#changeRules(() =>
      definitions.map((definition) => {
        const digest = digestJson(definition);
        const rule = byDigest.get(digest) ?? { id: generateId('rule'), definition, origin, created_at };
        const enabled = { ...rule, enabled: true };
        if (byDigest.set(digest, enabled).size > RULE_LIMITS.ruleCount) {
          const message = `A workspace holds at most ${RULE_LIMITS.ruleCount} rules. Delete some first.`;
          throw new Refusal('too_many_rules', message);
        }
        this.#putRule(enabled);
        return rule.id;
      }),
    );
  }

  /** The first of `definitions` keeps the id and the enabled state of the rule `id`, unless it is a duplicate. */
  replaceRule(id: string, definitions: readonly RuleDefinition[], origin: RuleOrigin): string[] {
    const rule = this.#requireEditableRule(id);
    const [definition, ...others] = definitions;
    const duplicate = definition && this.#getCache().byDigest.get(digestJson(definition));
    return this.#vault.db.transaction(() => {
      if (!definition || (duplicate && duplicate.id !== id)) {
        this.deleteRule(id);
        return this.saveRules(definitions, origin);
      }
      this.#changeRules(() => this.#putRule({ ...rule, definition }));
      return [id, ...this.saveRules(others, origin)];
    });
  }

  setEnabled(id: string, enabled: boolean): void {
    this.#changeRules(() => this.#putRule({ ...this.requireRule(id), enabled }));
  }

  deleteRule(id: string): void {
    this.#changeRules(() => this.#records.delete(this.#requireEditableRule(id).id));
  }

  #requireEditableRule(id: string): SavedRule {
    const rule = this.requireRule(id);
    if (rule.origin !== 'built_in') return rule;
    throw new Refusal('invalid_rule', 'A built-in rule cannot be edited or deleted. Switch it off instead.');
  }

  #putRule(rule: SavedRule): void {
    if (rule.origin === 'built_in') this.#builtInStates.put(rule.id, rule.enabled);
    else this.#records.put(rule.id, rule);
  }

  #changeRules<Result>(change: () => Result): Result {
    const { db } = this.#vault;
    return db.transaction(() => {
      db.onRollback(() => (this.#cache = undefined));
      const result = change();
      this.#cache = undefined;
      return result;
    });
  }

  #getCache(): RuleCache {
    if (this.#cache) return this.#cache;
    const rules = this.listRules();
    return (this.#cache = {
      index: new RuleIndex(rules.filter(({ enabled }) => enabled)),
      byDigest: new Map(rules.map((rule) => [digestJson(rule.definition), rule])),
    });
  }
}
