/** Validates and normalises a rule, wherever it comes from. */
import { isAbsolute } from 'node:path';
import { isSameAccountName } from '../../shared/accounts/account.ts';
import type { Json } from '../../shared/json.ts';
import { parseOrRefuse } from '../../shared/parse.ts';
import type { BoundSet } from '../../shared/policy/bound.ts';
import { createBoundsError } from '../../shared/policy/constraint.ts';
import { RULE_LIMITS, type RuleDefinition, type RuleDraft } from '../../shared/policy/saved-rule.ts';
import { serialiseCanonicalJson } from '../../shared/protocol/canonical.ts';
import { findCapabilityDescriptor, findProviderDescriptor } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import { listCandidateAccounts } from '../accounts/candidates.ts';
import { resolveProject } from '../providers/host/shell/project.ts';
import { findSecrets } from '../secrets/mask.ts';
import type { RuleDependencies } from './dependencies.ts';

type Dependencies = Pick<RuleDependencies, 'accounts' | 'agents' | 'registry' | 'now'>;

function createRuleError(message: string): Refusal {
  return new Refusal('invalid_rule', message);
}

function parseBounds({ capability, bounds = {} }: RuleDraft): BoundSet {
  const declared = findCapabilityDescriptor(capability)?.bounds ?? [];
  const entries = Object.entries(bounds).map(([name, written]): [string, Json] => {
    const bound = declared.find((candidate) => candidate.name === name);
    if (!bound) {
      const names = declared.map((candidate) => candidate.name).join(', ') || 'none';
      throw createBoundsError(
        `${capability} has no bound ${JSON.stringify(name)}. Its bounds are: ${names}.`,
      );
    }
    return [name, bound.type.parseConstraint(parseOrRefuse(bound.schema, written, `bounds.${name}`))];
  });
  return Object.fromEntries(entries);
}

/**
 * An allow rule without an account would come to cover every account that is connected later, so it is bound to the only
 * one. A name takes the account's own spelling, since a deny rule that differs in case would match nothing.
 */
function bindAccount(
  { accounts }: Dependencies,
  { capability, effect }: RuleDraft,
  bounds: BoundSet,
): BoundSet {
  const connection = findProviderDescriptor(capability)?.connection;
  if (connection === undefined) return bounds;
  const names = listCandidateAccounts(accounts, connection, bounds).map((account) => account.name);
  const name = bounds['account'];
  if (typeof name === 'string')
    return { ...bounds, account: names.find((candidate) => isSameAccountName(candidate, name)) ?? name };
  if (effect !== 'allow') return bounds;
  if (names.length === 1) return { ...bounds, account: names[0] };
  throw createBoundsError(
    `A rule that allows ${capability} needs the bound "account". The connected accounts are: ${names.join(', ') || 'none'}.`,
  );
}

function parseProject({ capability, project }: RuleDraft): string | null {
  if (!project) return null;
  if (!findCapabilityDescriptor(capability)?.rules?.extractProject)
    throw createRuleError(`Actions of ${capability} have no project. Leave the project empty.`);
  const root = isAbsolute(project) ? resolveProject(project)?.root : undefined;
  if (root !== undefined) return root;
  throw createRuleError(
    `The project ${JSON.stringify(project)} must be the absolute path of a repository or directory, other than the home directory and system directories.`,
  );
}

function parseExpiry({ expires_at }: RuleDraft, nowMs: number): string | null {
  if (!expires_at) return null;
  if (Date.parse(expires_at) > nowMs) return formatIsoTimestamp(Date.parse(expires_at));
  throw createRuleError(`The expiry ${expires_at} has passed. Choose a later time.`);
}

function checkCapabilityAndAgent({ agents, registry }: Dependencies, draft: RuleDraft): void {
  const { capability, effect, agent_id } = draft;
  if (!registry.findProvider(capability))
    throw createRuleError(`There is no capability ${JSON.stringify(capability)} in this workspace.`);
  if (effect === 'allow' && !findCapabilityDescriptor(capability)?.rules)
    throw createRuleError(`No rule can allow ${capability}. A rule can deny it or make it ask.`);
  if (agent_id && (agents.get(agent_id)?.status ?? 'revoked') === 'revoked')
    throw createRuleError(`No paired agent has the id ${JSON.stringify(agent_id)}.`);
}

/** A command's tokens are also scanned as one line, since a flag can mark the token after it as a password. */
function holdsSecret({ bounds, note }: RuleDefinition): boolean {
  const lines: string[] = [];
  JSON.stringify(bounds, (_key, value: Json) => {
    if (Array.isArray(value) && value.every((item) => typeof item === 'string')) lines.push(value.join(' '));
    return value;
  });
  return !findSecrets([bounds, note, ...lines]).isEmpty;
}

/** Throws `invalid_rule`, `invalid_bounds` or `invalid_input`. */
export function parseRule(dependencies: Dependencies, draft: RuleDraft): RuleDefinition {
  if (JSON.stringify(draft).length > RULE_LIMITS.ruleCharacters)
    throw createRuleError(`A rule has at most ${RULE_LIMITS.ruleCharacters} characters. Split it.`);
  checkCapabilityAndAgent(dependencies, draft);
  const definition: RuleDefinition = {
    effect: draft.effect,
    capability: draft.capability,
    bounds: bindAccount(dependencies, draft, parseBounds(draft)),
    agent_id: draft.agent_id ?? null,
    project: parseProject(draft),
    expires_at: parseExpiry(draft, dependencies.now()),
    note: draft.note?.trim() || null,
  };
  if (holdsSecret(definition))
    throw createRuleError('The rule contains a secret, and exports carry rules. Remove the secret.');
  return JSON.parse(serialiseCanonicalJson(definition)) as RuleDefinition;
}
