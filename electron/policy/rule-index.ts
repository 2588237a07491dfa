/** Finds the saved rules that can match an action, in a time that does not grow with the number of other rules. */
import type { JsonObject } from '../../shared/json.ts';
import type { Rule } from '../../shared/policy/rule.ts';
import { describeRuleBounds } from '../../shared/policy/rule-words.ts';
import type { RuleDefinition } from '../../shared/policy/saved-rule.ts';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';

export interface RuleEntry {
  readonly id: string;
  readonly definition: RuleDefinition;
}

/** A saved rule as the engine takes it. */
export type IndexedRule = Rule & RuleEntry & { readonly position: number };

export interface RuleQuery {
  readonly capability: string;
  readonly payload: JsonObject;
  /** If null, only the rules for every agent apply. */
  readonly agentId: string | null;
  /** The time against which expiry is checked. */
  readonly nowMs: number;
}

/** Null stands for every project, or for a rule with no index key. */
type RulesByKey = Map<string | null, IndexedRule[]>;
type RulesByProject = Map<string | null, RulesByKey>;

export function isIndexedRule(rule: Rule): rule is IndexedRule {
  return rule.source === 'saved';
}

export function isExpired({ expires_at }: RuleDefinition, nowMs: number): boolean {
  return expires_at !== null && Date.parse(expires_at) <= nowMs;
}

function getOrInsert<Key, Value>(map: Map<Key, Value>, key: Key, createValue: () => NoInfer<Value>): Value {
  const value = map.get(key) ?? createValue();
  map.set(key, value);
  return value;
}

function toScopeKey(capability: string, agentId: string | null): string {
  return `${capability}\0${agentId ?? ''}`;
}

function toIndexedRule({ id, definition }: RuleEntry, position: number): IndexedRule {
  const { effect, capability, bounds } = definition;
  const description = describeRuleBounds(definition, findCapabilityDescriptor(capability));
  const verb = { allow: 'allows', ask: 'asks about', deny: 'denies' }[effect];
  const reason = `a rule ${verb} ${description}`;
  return { id, definition, position, source: 'saved', effect, capability, bounds, reason };
}

export class RuleIndex {
  readonly #byScope = new Map<string, RulesByProject>();

  constructor(entries: readonly RuleEntry[]) {
    for (const rule of entries.map(toIndexedRule)) {
      const { capability, agent_id, project, bounds } = rule.definition;
      const byProject = getOrInsert(this.#byScope, toScopeKey(capability, agent_id), () => new Map());
      const byKey = getOrInsert(byProject, project, () => new Map());
      const keys = findCapabilityDescriptor(capability)?.rules?.indexing?.listRuleKeys(bounds);
      for (const key of keys ?? [null]) getOrInsert(byKey, key, () => []).push(rule);
    }
  }

  /** The unexpired rules in the action's scope that may match it, in the order of `entries`. */
  selectRules({ capability, payload, agentId, nowMs }: RuleQuery): IndexedRule[] {
    const scopes = [...new Set([null, agentId])].flatMap(
      (id) => this.#byScope.get(toScopeKey(capability, id)) ?? [],
    );
    if (scopes.length === 0) return [];
    const descriptor = findCapabilityDescriptor(capability);
    const project = descriptor?.rules?.extractProject?.(payload);
    const keys = listActionKeys(capability, payload);

    const candidates = scopes
      .flatMap((byProject) =>
        project === undefined
          ? [...byProject.values()]
          : [...new Set([null, project])].flatMap((root) => byProject.get(root) ?? []),
      )
      .flatMap((byKey) => (keys ? keys.flatMap((key) => byKey.get(key) ?? []) : [...byKey.values()].flat()));
    // An unknown project, like any missing attribute, fails an allow rule and matches the others.
    const isInProject = ({ effect, definition }: IndexedRule): boolean =>
      project !== undefined || definition.project === null || effect !== 'allow';
    return [...new Set(candidates)]
      .filter((rule) => isInProject(rule) && !isExpired(rule.definition, nowMs))
      .sort((left, right) => left.position - right.position);
  }
}

/** Undefined if any rule may match. */
function listActionKeys(capability: string, payload: JsonObject): (string | null)[] | undefined {
  const descriptor = findCapabilityDescriptor(capability);
  const indexing = descriptor?.rules?.indexing;
  const keysByPart =
    indexing && descriptor.extractPayloadAttributes?.(payload).map((part) => indexing.listPartKeys(part));
  if (!keysByPart?.length || !keysByPart.every((keys) => keys !== undefined)) return undefined;
  return [null, ...new Set(keysByPart.flat())];
}
