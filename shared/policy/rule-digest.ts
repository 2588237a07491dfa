/** The form in which evidence carries a rule, and how a decision names it. */
import * as z from 'zod';
import { digestJson } from '../protocol/digest.ts';
import { jsonObjectSchema, timeSchema } from '../protocol/objects.ts';
import type { RuleDefinition } from './saved-rule.ts';

export const ruleDefinitionSchema: z.ZodType<RuleDefinition, RuleDefinition> = z.strictObject({
  effect: z.enum(['allow', 'ask', 'deny']),
  capability: z.string(),
  bounds: jsonObjectSchema,
  agent_id: z.string().nullable(),
  project: z.string().nullable(),
  expires_at: timeSchema.nullable(),
  note: z.string().nullable(),
});

/** The `authentication.method` of a decision that the principal's rules made. */
export const RULE_METHOD = 'rule';

/**
 * How a decision names the rules that allowed its action. `credential_id` lists their digests. `proof_digest` is the
 * digest of the only rule, or else of that list.
 */
export function createRuleProof(rules: readonly RuleDefinition[]): {
  credential_id: string;
  proof_digest: string;
} {
  const digests = rules.map((rule) => digestJson(rule));
  const [first, second] = digests;
  return { credential_id: digests.join(' '), proof_digest: first && !second ? first : digestJson(digests) };
}
