/** Binds the clauses of a mission to accounts. */
import { grantsAccount, isSameAccountName } from '../../shared/accounts/account.ts';
import type { Agent } from '../../shared/agents/agent.ts';
import type { Terms } from '../../shared/missions/contract.ts';
import type { BoundSet } from '../../shared/policy/bound.ts';
import { createBoundsError } from '../../shared/policy/constraint.ts';
import type { ConnectionDescriptor } from '../../shared/policy/descriptor.ts';
import { findProviderDescriptor } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { listCandidateAccounts } from '../accounts/candidates.ts';
import type { MissionContext } from './context.ts';
import type { MissionState } from './store.ts';

export interface ClauseAccountQuery {
  readonly agent: Agent;
  readonly connection: ConnectionDescriptor;
  readonly bounds: BoundSet;
  /** The clause's `account` bound, if the request has one. */
  readonly requestedName: string | undefined;
  readonly parentTerms: Terms | undefined;
}

/**
 * The named account, or else the only one that is connected, granted or used by the parent mission. Undefined if none
 * is connected.
 */
export function selectClauseAccount(
  { vault }: MissionContext<'vault'>,
  { agent, connection, bounds, requestedName, parentTerms }: ClauseAccountQuery,
): string | undefined {
  const connected = listCandidateAccounts(vault.accounts, connection, bounds);
  if (connected.length === 0) return undefined;
  const granted = connected.filter((account) => grantsAccount(agent.grants, account));
  const grantedNames = granted.map(({ name }) => name).join(', ') || 'none';
  if (requestedName !== undefined) {
    const requested = connected.find(({ name }) => isSameAccountName(name, requestedName));
    if (requested) return requested.name;
    throw createBoundsError(
      `The bound "account" names ${requestedName}, which is not connected. ${agent.name} may use: ${grantedNames}.`,
    );
  }
  const inherited = connected.filter(({ name }) =>
    parentTerms?.capabilities.some(({ bounds }) => bounds.account === name),
  );
  const selected = [connected, inherited, granted].find(({ length }) => length === 1)?.[0];
  if (selected) return selected.name;
  throw new Refusal(
    'account_required',
    `Several ${connection.label} accounts are connected. Set the bound "account". ${agent.name} may use: ${grantedNames}.`,
  );
}

export interface ClauseAccounts {
  /** By account id. */
  readonly credentials: MissionState['credentials'];
  readonly disconnectedAccount: string | undefined;
  /** The names of the connected accounts that `agent` has no grant for. */
  readonly ungrantedAccounts: readonly string[];
}

/** The present state of each account that `terms` are bound to. */
export function resolveClauseAccounts(
  { vault }: MissionContext<'vault'>,
  terms: Terms,
  agent: Agent,
): ClauseAccounts {
  const used = terms.capabilities.flatMap(({ capability, bounds }) => {
    const { account: name } = bounds;
    const connection = findProviderDescriptor(capability)?.connection;
    if (connection === undefined || name === undefined) return [];
    return {
      name,
      account: listCandidateAccounts(vault.accounts, connection, bounds).find((one) => one.name === name),
    };
  });
  const connected = used.flatMap(({ account }) => account ?? []);
  return {
    credentials: Object.fromEntries(connected.map(({ id, credential_id }) => [id, credential_id])),
    disconnectedAccount: used.find(({ account }) => !account)?.name,
    ungrantedAccounts: connected.filter((one) => !grantsAccount(agent.grants, one)).map(({ name }) => name),
  };
}
