/** What a capability declares so that the principal's rules can allow it. */
import type { JsonObject } from '../json.ts';
import type { ActionAttributes, BoundSet } from './bound.ts';

/** An allow rule without its scope. */
export type UnscopedRule = { readonly capability: string; readonly bounds: BoundSet };

export interface Offer {
  /** The root of the project to which the rules are scoped. */
  readonly project: string | null;
  /** Narrowest first. Without a `description`, the descriptions of the rules are used. */
  readonly choices: readonly {
    readonly id: string;
    readonly description?: string;
    readonly rules: readonly UnscopedRule[];
    readonly runsProjectCode?: boolean;
  }[];
  readonly defaultChoice: string;
}

/** If a rule has keys, it can match only a part that has one of them. Undefined on either side means any. */
export interface RuleIndexing<Attributes = ActionAttributes> {
  listRuleKeys(bounds: BoundSet): readonly string[] | undefined;
  listPartKeys(attributes: Attributes): readonly string[] | undefined;
}

export interface RuleDescriptor<Attributes = ActionAttributes> {
  /** The plural noun that the default wording starts with: "web pages". */
  readonly subject: string;
  /** What a rule with `bounds` matches, or undefined for the default wording. It follows "Allow". */
  describeBounds?(bounds: BoundSet): string | undefined;
  /** Sentences about an allow rule with `bounds`. */
  listWarnings?(bounds: BoundSet): readonly string[];
  /** The root of the action's project, null outside any, or undefined if unknown. Without it, rules have no project. */
  extractProject?(payload: JsonObject): string | null | undefined;
  /** Whether nothing in `payload` can leave this machine. */
  isLocal?(payload: JsonObject): boolean;
  /** `groups` name further rules of the provider's to add to every choice. */
  createOffer(capability: string, payload: JsonObject, groups: readonly string[]): Offer | null;
  readonly indexing?: RuleIndexing<Attributes>;
  /** Allow rules that every workspace has, by id. */
  readonly builtInRules?: Readonly<Record<string, BoundSet>>;
}

export const PROJECT_CODE_WARNING =
  'It runs this project’s own code, which an agent that may edit can change. Only a sandbox contains that code.';
