/** Whether the rules in a chain are those that its decision names. Their bounds are not evaluated again. */
import type { Parts } from '../export/parts.ts';
import { createRuleProof, RULE_METHOD } from '../policy/rule-digest.ts';
import { getGrantUseTime } from './authority.ts';
import { createProblem, quoteValue, type Problem } from './problem.ts';

export function checkRules({ decision, receipt, rules }: Parts): Problem[] {
  const createRuleProblem = (code: string, message: string): Problem =>
    createProblem('authority', code, '/rules', message);
  if (decision?.authentication.method !== RULE_METHOD)
    return rules ? [createRuleProblem('rule_mismatch', 'There are rules, but no decision names them.')] : [];
  if (!rules) return [createRuleProblem('rule_missing', 'The decision rests on a rule that is missing.')];

  const { credential_id, proof_digest } = createRuleProof(rules);
  const { authentication, capability } = decision;
  if (authentication.credential_id !== credential_id || authentication.proof_digest !== proof_digest)
    return [createRuleProblem('rule_mismatch', 'The rules do not have the digests that the decision names.')];

  const usedAt = receipt ? getGrantUseTime(receipt) : decision.decided_at;
  return rules.flatMap((rule) => {
    if (rule.effect !== 'allow' || rule.capability !== capability)
      return createRuleProblem('outside_rule', `A rule does not allow ${quoteValue(capability)}.`);
    return rule.expires_at !== null && Date.parse(usedAt) > Date.parse(rule.expires_at)
      ? createRuleProblem('outside_rule', `A rule had expired by ${usedAt}.`)
      : [];
  });
}
