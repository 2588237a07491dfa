/** Turns a request into terms. The principal reads the terms, so they contain exactly what will be enforced. */
import { accountBound, type BoundDescriptor, type BoundSet } from '../policy/bound.ts';
import { createBoundsError } from '../policy/constraint.ts';
import { hasWildcard } from '../policy/constraints/glob.ts';
import type { ConnectionDescriptor } from '../policy/descriptor.ts';
import { findBoundViolation } from '../policy/matching.ts';
import { digestBytes } from '../protocol/digest.ts';
import {
  CONTRACT_CAPABILITIES,
  findCapabilityDescriptor,
  findContractCapability,
  findProviderDescriptor,
  getCriterionDescriptor,
  type ContractCapability,
  type Criterion,
  type CriterionRequest,
} from '../providers/index.ts';
import { Refusal } from '../refusal.ts';
import type { Clause, Terms } from './contract.ts';
import { MISSION_LIMITS, REQUEST_BOUNDS, type MissionRequest } from './request.ts';

type ClauseRequest = MissionRequest['capabilities'][number];
type WrittenBounds = Readonly<Record<string, unknown>>;

/** Returns the account that a clause with `bounds` is bound to, or undefined if none is connected. */
type GetAccount = (
  connection: ConnectionDescriptor,
  bounds: BoundSet,
  requestedName: string | undefined,
) => string | undefined;

export function normaliseTerms(request: MissionRequest, getAccount: GetAccount): Terms {
  const capabilities = addPrerequisites(
    request.capabilities
      .filter(({ capability }) => !findCapabilityDescriptor(capability)?.internalKind)
      .map((clause) => normaliseClause(clause, getAccount)),
  );
  checkPatternLimits(capabilities);
  return {
    title: request.title,
    expires_at: normaliseTime(request.expires_at),
    capabilities,
    limits: request.limits ?? {},
    completion: (request.completion ?? []).map((criterion) => normaliseCriterion(criterion, capabilities)),
  };
}

/** Appends the clause that each capability's `prerequisite` names, unless a listed clause already covers it. */
function addPrerequisites(listed: readonly Clause[]): Clause[] {
  const clauses = [...listed];
  for (const clause of listed) {
    const prerequisite = findContractCapability(clause.capability)?.clause.prerequisite;
    if (!prerequisite) continue;
    const { capability, boundNames } = prerequisite;
    const bounds: BoundSet = Object.fromEntries(
      Object.entries(clause.bounds).filter(([name]) => boundNames.includes(name)),
    );
    const isListed = clauses.some(
      (other) =>
        other.capability === capability &&
        boundNames.every((name) => ((other.bounds as BoundSet)[name] ?? bounds[name]) === bounds[name]),
    );
    if (!isListed) clauses.push({ capability, approval: 'standing', bounds });
  }
  return clauses;
}

/** Terms identify pinned content only by digest. Returns the texts in `request` by digest. */
export function collectPinnedTexts(request: MissionRequest): Record<string, string> {
  const texts = request.capabilities.flatMap(({ bounds = {} }: { bounds?: WrittenBounds }) =>
    REQUEST_BOUNDS.flatMap((bound) =>
      bounds[bound.name] === undefined ? [] : (bound.listPinnedTexts?.(bounds[bound.name]) ?? []),
    ),
  );
  const { pinnedCharacters } = MISSION_LIMITS;
  if (texts.reduce((sum, text) => sum + text.length, 0) > pinnedCharacters) {
    throw createBoundsError(
      `A request pins at most ${pinnedCharacters} characters of content. Give a digest for larger files.`,
    );
  }
  return Object.fromEntries(texts.map((text) => [digestBytes(text), text]));
}

/** Times are compared as text, which is correct while the year has four digits. */
function normaliseTime(written: string): string {
  const time = new Date(written).toISOString();
  if (!/^\d/.test(time)) throw createBoundsError('expires_at is out of range. Give an earlier time.');
  return time;
}

function normaliseClause(
  { capability, approval, bounds = {} }: ClauseRequest,
  getAccount: GetAccount,
): Clause {
  const descriptor = findContractCapability(capability);
  if (!descriptor) {
    throw new Refusal(
      'no_mission_adapter',
      `A contract cannot cover ${capability}, so take it out. Tools in the internal-tool table need no entry, and a contract can list ${CONTRACT_CAPABILITIES.map(({ id }) => id).join(', ')}, and the tools that the principal has added.`,
    );
  }
  const written = resolveWrittenBounds(descriptor, bounds);
  const connection = findProviderDescriptor(capability)?.connection;
  const constraints: BoundSet = Object.fromEntries(
    written.map(([bound, value]) => [bound.name, bound.type.parseConstraint(value)]),
  );
  const account = connection && {
    [accountBound.name]: resolveAccount(connection, constraints, bounds.account, getAccount),
  };
  const parsed: BoundSet = { ...constraints, ...account };
  const resolved: BoundSet = { ...descriptor.clause.deriveBounds?.(parsed), ...parsed };
  const applicable = descriptor.bounds.filter(({ name }) => resolved[name] !== undefined);
  const clause = {
    capability,
    approval: descriptor.clause.alwaysAsks ? 'each' : approval,
    bounds: Object.fromEntries(applicable.map(({ name }) => [name, resolved[name]])),
  };
  const missing = descriptor.bounds.find((bound) => bound.required && !applicable.includes(bound));
  if (missing) throw createBoundsError(`${capability} needs the bound "${missing.name}". Add it.`);
  if (clause.approval === 'standing') checkStandingBounds(descriptor, clause.bounds);
  return clause;
}

function checkStandingBounds({ id, clause }: ContractCapability, bounds: BoundSet): void {
  const name = clause.requiredStandingBound;
  if (name !== undefined && bounds[name] === undefined)
    throw createBoundsError(`${id} needs the bound "${name}" to run without a click. Add it.`);
  clause.checkStandingBounds?.(bounds);
}

/** Pairs each written value with its bound, and refuses a bound that the capability does not declare. */
function resolveWrittenBounds(
  { id, bounds, clause }: ContractCapability,
  written: WrittenBounds,
): (readonly [BoundDescriptor, unknown])[] {
  const accepted = [...bounds, ...(clause.toleratedBounds ?? [])];
  return Object.entries(written)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => {
      const bound = accepted.find((candidate) => candidate.name === name);
      if (bound) return [bound, value] as const;
      const names = bounds.map((declared) => declared.name).join(', ');
      throw createBoundsError(`The bound "${name}" does not apply to ${id}. It takes ${names}.`);
    });
}

function resolveAccount(
  connection: ConnectionDescriptor,
  bounds: BoundSet,
  written: string | undefined,
  getAccount: GetAccount,
): string {
  const { label } = connection;
  const account = getAccount(connection, bounds, written);
  if (account === undefined) {
    throw new Refusal(
      'not_connected',
      `No ${label} account is connected. The principal can connect one under Connections; a mission with no capabilities needs none.`,
    );
  }
  if (written !== undefined && written.toLowerCase() !== account.toLowerCase()) {
    throw createBoundsError(
      `The bound "account" names ${written}, which is not the connected ${label} account. Leave it out.`,
    );
  }
  return account;
}

function checkPatternLimits(clauses: readonly Clause[]): void {
  const entries = clauses.flatMap(
    (clause) => Object.values(clause.bounds).filter(Array.isArray).flat() as unknown[],
  );
  const wildcardPatterns = entries.filter((entry) => typeof entry === 'string').filter(hasWildcard);
  const { patternsPerContract, wildcardCharacters } = MISSION_LIMITS;
  if (entries.length > patternsPerContract || wildcardPatterns.join('').length > wildcardCharacters) {
    throw createBoundsError(
      `A contract holds at most ${patternsPerContract} patterns, and those with wildcards at most ${wildcardCharacters} characters. Use fewer.`,
    );
  }
}

/** Refuses a criterion only if it is certain that no action inside `clauses` can satisfy it. */
function normaliseCriterion(written: CriterionRequest, clauses: readonly Clause[]): Criterion {
  const descriptor = getCriterionDescriptor(written.type);
  const criterion = descriptor.parseCriterion(written) as Criterion;
  const sources = descriptor.listCapabilities(criterion).flatMap((id) => findContractCapability(id) ?? []);
  const part = { attributes: descriptor.extractAttributes(criterion), isProvisional: true };
  const isSatisfiable = sources.some(({ id, bounds }) =>
    clauses.some(
      (clause) => clause.capability === id && findBoundViolation(bounds, clause.bounds, part) === null,
    ),
  );
  if (isSatisfiable) return criterion;
  const target = descriptor
    .describePhrases(criterion)
    .slice(0, 1)
    .flatMap(({ words, values }) => [words, ...values]);
  const verbs = sources.map(({ clause }) => clause.verb.toLowerCase()).join(' or ');
  throw createBoundsError(
    `Nothing within this mission's bounds could show that ${[descriptor.lead.toLowerCase(), ...target].join(' ')}. Allow it to ${verbs} there, or drop the criterion.`,
  );
}
