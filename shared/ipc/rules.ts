import { z } from 'zod';
import type { ActionSummary } from '../actions/action.ts';
import type { JsonObject } from '../json.ts';
import {
  offerScopeSchema,
  RULE_LIMITS,
  RULE_ORIGINS,
  ruleDraftSchema,
  type ActionRules,
  type RuleCheck,
  type RuleImport,
  type RuleList,
  type RuleReview,
  type RuleSuggestion,
} from '../policy/saved-rule.ts';
import { stepUpProofSchema } from './actions.ts';
import { defineChannel } from '../ipc-channel.ts';

const byId = z.strictObject({ id: z.string() });
const withStepUp = { step_up: stepUpProofSchema.optional() };
const draftsSchema = z.strictObject({
  rules: z.array(ruleDraftSchema).min(1).max(RULE_LIMITS.ruleCount),
  /** The id of the rule that is being edited. */
  replaces: z.string().optional(),
});

/** A change that widens authority over a class with step-up is refused with `step_up_required` unless it has proof. */
export const rulesChannels = {
  'rules.list': defineChannel(z.void()).withResult<RuleList>(),
  /** Validates drafts, and replays recent history with them. It saves nothing. */
  'rules.review': defineChannel(draftsSchema).withResult<RuleReview>(),
  /** Saves all or none. A rule that is already saved is switched on, not duplicated. */
  'rules.save': defineChannel(
    draftsSchema.extend({ origin: z.enum(RULE_ORIGINS), ...withStepUp }),
  ).withResult<{ ids: string[] }>(),
  'rules.set-enabled': defineChannel(byId.extend({ enabled: z.boolean(), ...withStepUp })).withResult(),
  'rules.delete': defineChannel(byId.extend(withStepUp)).withResult(),
  /** A dry run, with `drafts` as if they were saved. Without `agent_id`, only rules for every agent apply. */
  'rules.try': defineChannel(
    z.strictObject({
      command: z.string().min(1),
      cwd: z.string().min(1),
      agent_id: z.string().optional(),
      drafts: z.array(ruleDraftSchema).optional(),
    }),
  ).withResult<RuleCheck & { payload: JsonObject }>(),
  /** The most prompts saved first. */
  'rules.suggest': defineChannel(z.void()).withResult<RuleSuggestion[]>(),
  /** Reads the user's own settings of an agent program. It saves nothing. */
  'rules.import': defineChannel(
    z.strictObject({ program: z.enum(['claude-code', 'codex']) }),
  ).withResult<RuleImport>(),
  /** Reads a rules file that the user chooses. It saves nothing. Null if the dialog is cancelled. */
  'rules.load-file': defineChannel(z.void()).withResult<RuleImport | null>(),
  /** Writes the enabled rules to a file that the user chooses, and returns its path. */
  'rules.save-file': defineChannel(z.void()).withResult<string | null>(),

  'rules.for-action': defineChannel(
    byId.extend({ scope: offerScopeSchema.optional() }),
  ).withResult<ActionRules>(),
  /**
   * Approves the action and saves the choice with `choice_digest`, both or neither. `covered` are the other pending
   * actions that would now run by rule: `actions.approve` releases them.
   */
  'rules.approve-and-allow': defineChannel(
    byId.extend({
      input_hash: z.string(),
      choice_digest: z.string(),
      scope: offerScopeSchema.optional(),
      ...withStepUp,
    }),
  ).withResult<{ ids: string[]; covered: ActionSummary[] }>(),
};
