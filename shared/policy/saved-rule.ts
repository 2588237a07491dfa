/** The rules that the principal saves, and what the window shows of them. */
import { z } from 'zod';
import type { Flag } from '../flag.ts';
import type { BoundSet } from './bound.ts';
import type { PolicyEffect } from './rule.ts';

export const RULE_LIMITS = {
  ruleCount: 5000,
  /** Of one rule as JSON. */
  ruleCharacters: 32_768,
  noteCharacters: 500,
  /** Of a rules file, or of another program's settings. */
  fileBytes: 8 * 1024 * 1024,
  /** The latest actions that a replay or a suggestion reads. */
  historyActionCount: 1000,
} as const;

/** A rule as it is written in the editor or in a file. Each bound is in its written form. */
export const ruleDraftSchema = z.strictObject({
  effect: z.enum(['allow', 'ask', 'deny']),
  capability: z.string().min(1).max(300),
  bounds: z.record(z.string(), z.unknown()).optional(),
  agent_id: z.string().min(1).max(200).nullish(),
  project: z.string().min(1).max(4096).nullish(),
  expires_at: z.iso.datetime({ offset: true }).nullish(),
  note: z.string().max(RULE_LIMITS.noteCharacters).nullish(),
});
export type RuleDraft = z.infer<typeof ruleDraftSchema>;

/** A normalised rule, which is also a valid draft. A decision names its digest, and exports carry it. */
export type RuleDefinition = {
  readonly effect: PolicyEffect;
  readonly capability: string;
  readonly bounds: BoundSet;
  /** Null for every agent. */
  readonly agent_id: string | null;
  /** The root directory of a project, which includes its worktrees. Null for every project. */
  readonly project: string | null;
  readonly expires_at: string | null;
  /** A deny rule gives it to the agent, as what to do instead. */
  readonly note: string | null;
};

export const RULE_ORIGINS = ['offer', 'editor', 'suggestion', 'import', 'file'] as const;
export type RuleOrigin = (typeof RULE_ORIGINS)[number] | 'built_in';

export type SavedRule = {
  readonly id: string;
  readonly definition: RuleDefinition;
  readonly enabled: boolean;
  /** A built-in rule can be switched off, but not edited or deleted. */
  readonly origin: RuleOrigin;
  /** Null for a built-in rule. */
  readonly created_at: string | null;
};

export type DescribedRule = {
  readonly definition: RuleDefinition;
  readonly digest: string;
  /** What it matches, without its effect and scope. It contains untrusted text. */
  readonly description: string;
  /** The agent, project and expiry: "for AGENT in DIRECTORY". */
  readonly scope: string;
  /** What to know before saving it, such as that it runs the project's own code. */
  readonly warnings: readonly string[];
};

export type RuleView = SavedRule &
  DescribedRule & {
    readonly is_expired: boolean;
    /** The actions that it allowed, denied or made ask. */
    readonly use_count: number;
    readonly last_used_at: string | null;
  };

export type RuleList = {
  /** Built-in rules first, then the newest. */
  readonly rules: readonly RuleView[];
  /** What a rule can name. Without `can_allow`, only ask and deny rules are accepted. */
  readonly capabilities: readonly { id: string; label: string; can_allow: boolean }[];
  /** The roots that rules and recent actions name. */
  readonly projects: readonly string[];
};

export type RuleReplay = {
  /** The recent actions that were evaluated. */
  readonly action_count: number;
  readonly change_count: number;
  /** The latest 50 of those changes. */
  readonly changes: readonly {
    readonly id: string;
    readonly title: string;
    readonly agent_name: string;
    readonly created_at: string;
    readonly before: PolicyEffect;
    readonly after: PolicyEffect;
  }[];
};

/** What saving some drafts would do. */
export type RuleReview = {
  readonly rules: readonly (DescribedRule & { readonly is_saved: boolean })[];
  readonly replay: RuleReplay;
  readonly needs_step_up: boolean;
};

export type RuleImport = {
  /** The files that were read. */
  readonly paths: readonly string[];
  /** `source` is the entry as its file has it. */
  readonly rules: readonly (DescribedRule & { readonly source: string; readonly is_saved: boolean })[];
  readonly skipped: readonly { readonly source: string; readonly reason: string }[];
};

/** Rules that are saved together. */
export type RuleChoice = {
  readonly id: string;
  /** Binds all of `rules`. */
  readonly digest: string;
  /** All that `rules` grant. It follows "Allow", and `scope` follows it. It contains untrusted text. */
  readonly description: string;
  readonly scope: string;
  readonly warnings: readonly string[];
  readonly rules: readonly DescribedRule[];
};

/** By default an offer is for the action's agent and does not expire. */
export const offerScopeSchema = z.strictObject({
  all_agents: z.boolean().optional(),
  /** Groups that are added to every choice for a command or an edit. */
  groups: z.array(z.enum(['edit', 'git', 'build'])).optional(),
  expires_at: z.iso.datetime().optional(),
});
export type OfferScope = z.infer<typeof offerScopeSchema>;

export type ActionOffer = {
  /** Narrowest first. */
  readonly choices: readonly RuleChoice[];
  readonly default_choice: string;
};

/** How rules bear on one action. */
export type ActionRules = {
  /** Null unless the action is pending and saving a choice would let its like run. */
  readonly offer: ActionOffer | null;
  /** For a decided action, the rules that allowed it, as they were then. For a pending one, those that make it ask. */
  readonly rules: readonly DescribedRule[];
  /** For a pending action: why it asks. It follows "because". */
  readonly reason: string | null;
  /** For a pending action: the effect for each of its parts, in order. */
  readonly part_effects: readonly PolicyEffect[];
};

export type RuleSuggestion = RuleChoice & {
  /** The recent prompts that it would have saved. */
  readonly prompt_count: number;
  /** The headlines of up to three of them. */
  readonly examples: readonly string[];
};

/** The result of a dry run. */
export type RuleCheck = {
  readonly effect: PolicyEffect;
  /** It follows "because". */
  readonly reason: string;
  /** The saved and built-in rules that gave `effect`. */
  readonly rules: readonly { id: string; digest: string; effect: PolicyEffect; description: string }[];
  readonly flags: readonly Flag[];
  readonly part_effects: readonly PolicyEffect[];
};
