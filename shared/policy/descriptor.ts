/** What a provider declares, so that policy and missions need no knowledge of it. */
import type { z } from 'zod';
import type { AccountRef } from '../accounts/account.ts';
import type { Flag } from '../flag.ts';
import type { OrdinaryGrants } from '../agents/agent.ts';
import type { JsonObject } from '../json.ts';
import type { ActionLocation } from '../action-location.ts';
import type { ActionAttributes, BoundDescriptor, BoundSet, FormField, Phrase } from './bound.ts';
import type { RuleDescriptor } from './rule-descriptor.ts';
import type { PolicyClause } from './rule.ts';
import type { InternalKind } from './workspace-policy.ts';

export interface CapabilityDescriptor<Attributes = ActionAttributes, Evidence = object> {
  readonly id: string;
  /** All the bounds that a rule or clause can set, in display order. */
  readonly bounds: readonly BoundDescriptor<Attributes>[];
  /** The attributes that are known before the provider fetches anything, with one entry for each part. */
  extractInputAttributes?(input: JsonObject): readonly Attributes[];
  /** One entry for each part of the action. Every part must be allowed. */
  extractPayloadAttributes?(payload: JsonObject): readonly Attributes[];
  /** Why a part needs approval although a rule or clause with `bounds` allows it. It follows "because". */
  findApprovalReason?(attributes: Attributes, bounds: BoundSet): string | null;
  /** What the `result` that the provider confirmed proves, for this provider's completion criteria. */
  extractCompletionEvidence?(payload: JsonObject, result: JsonObject): Evidence | null;
  /** The same for an outcome that was observed later. */
  extractOutcomeEvidence?(payload: JsonObject, outcome: JsonObject): Evidence | null;
  /** Where the action runs, for display. Null outside any project. */
  extractLocation?(payload: JsonObject): ActionLocation | null;
  /** Present if a contract can name the capability. */
  readonly clause?: ClauseDescriptor<Attributes>;
  /** Present if the principal's rules can allow the capability. They can deny any, or make it ask. */
  readonly rules?: RuleDescriptor<Attributes>;
  /** Set if the capability is always internal. */
  readonly internalKind?: InternalKind;
}

export interface ClauseDescriptor<Attributes = ActionAttributes> {
  /** The first words of the clause: "Read files". */
  readonly verb: string;
  /** Its actions count towards `limits.writes`. */
  readonly isWrite: boolean;
  /** Exempts one action from `limits.writes`. */
  isReadOnly?(payload: JsonObject): boolean;
  /**
   * A contract that does not list it refuses it with `no_mission_adapter`, not `out_of_bounds`, and "Allow more like
   * this…" drafts no mission for it.
   */
  readonly isOptIn?: true;
  /** A clause with the approval `standing` must set this bound. */
  readonly requiredStandingBound?: string;
  /** Its clauses have the approval `each`, whatever the request says. */
  readonly alwaysAsks?: true;
  /** Bounds that a request may set although they do not apply. They are validated, passed to `deriveBounds` and dropped. */
  readonly toleratedBounds?: readonly BoundDescriptor<Attributes>[];
  /** Defaults for the bounds that the request left out. */
  deriveBounds?(bounds: BoundSet): BoundSet;
  /** A read that its actions cannot do without. A request that does not list it gets a standing clause with these bounds. */
  readonly prerequisite?: { readonly capability: string; readonly boundNames: readonly string[] };
  /** Throws `invalid_bounds` if `bounds` are too wide for the approval `standing`. */
  checkStandingBounds?(bounds: BoundSet): void;
  /** Describes what still asks under a standing clause. */
  readonly standingException?: string;
  /** Follows `verb` in the title of a drafted mission. */
  describeTarget?(attributes: Attributes): string;
  /** The `limits.writes` of a drafted mission, where it differs from the default. */
  readonly draftWriteLimit?: number;
}

/** One type of completion criterion. */
export interface CriterionDescriptor<Written = object, Criterion = object, Evidence = object> {
  readonly type: string;
  /** The first words of the criterion: "A branch exists". */
  readonly lead: string;
  readonly fields: readonly FormField[];
  parseCriterion(written: Written): Criterion;
  /** The first phrase names the target. */
  describePhrases(criterion: Criterion): readonly Phrase[];
  /** The capabilities whose results can satisfy it. */
  listCapabilities(criterion: Criterion): readonly string[];
  /** The capabilities of other providers whose evidence it can evaluate. */
  readonly foreignCapabilities?: readonly string[];
  /** The attributes that an action is certain to have if it satisfies the criterion. */
  extractAttributes(criterion: Criterion): ActionAttributes;
  /** Null if `evidence` says nothing about the criterion. */
  evaluateEvidence(criterion: Criterion, evidence: Evidence): boolean | null;
}

export interface ConnectionDescriptor {
  /** The provider name under which its accounts are stored. */
  readonly name: string;
  readonly label: string;
  /** Other providers whose accounts it can also use. */
  readonly otherProviders?: readonly string[];
  /** Whether `account` could perform actions within `bounds`. By default any can. */
  isCandidateAccount?(account: AccountRef, bounds: BoundSet): boolean;
}

export interface ProviderDescriptor {
  readonly capabilities: readonly CapabilityDescriptor[];
  /** The prefix of the ids of capabilities that the user adds at run time. The user can mark those as internal. */
  readonly userCapabilityPrefix?: string;
  /** The descriptor of a capability that the user added, or undefined if `id` is not one of this provider's. */
  describeUserCapability?(id: string): CapabilityDescriptor | undefined;
  /** The connection whose account and credential its clauses are bound to. */
  readonly connection?: ConnectionDescriptor;
  /** The bounds in the schema of a mission request. Providers that share a bound name must share its schema. */
  readonly requestBounds?: readonly BoundDescriptor[];
  /** A sentence for the description of `approval` in that schema. */
  readonly approvalNote?: string;
  readonly criteria?: readonly CriterionDescriptor[];
  /** The written forms of `criteria`, discriminated by `type`. */
  readonly criterionSchemas?: readonly z.ZodObject[];
  /** Rewrites the bounds that an agent wrote for a mission with no parent to what they evidently mean. */
  interpretAgentBounds?(bounds: Readonly<Record<string, unknown>>): Readonly<Record<string, unknown>>;
  /** Warnings about this provider's clauses in one contract. */
  listWarnings?(clauses: readonly PolicyClause[]): readonly Flag[];
  /** What `bounds` name that `grants` do not include. */
  listMissingGrants?(bounds: BoundSet, grants: OrdinaryGrants): readonly string[];
  /** False if `grants` make every call fail, even with the capability granted. */
  isUsableWith?(grants: OrdinaryGrants): boolean;
}

/** One warning for each entry whose condition holds. */
export function createWarnings(
  entries: readonly (readonly [applies: boolean, code: string, message: string])[],
): Flag[] {
  return entries.flatMap(([applies, code, message]) => (applies ? { code, level: 'warning', message } : []));
}
