/** Selects the account that performs an action, and finds it again for a stored action. */
import {
  grantsAccount,
  isSameAccountName,
  type AccountInfo,
  type AccountRef,
} from '../../shared/accounts/account.ts';
import type { ActionRecord } from '../../shared/actions/action.ts';
import type { Agent } from '../../shared/agents/agent.ts';
import type { JsonObject } from '../../shared/json.ts';
import { findProviderDescriptor } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import { createAccountNotGrantedRefusal } from '../policy/missing-grants.ts';
import type { Provider } from '../providers/provider.ts';
import type { GateContext } from './context.ts';

export interface AccountQuery {
  readonly agent: Agent;
  readonly provider: Provider;
  /** The parsed input. Its `account` is the name that the caller asks for, if any. */
  readonly input: JsonObject;
  /** The refusal that the mission gives to the input under `account`, or null. */
  readonly findMissionRefusal: (account: AccountRef) => Refusal | null;
}

/** The provider of the accounts that `capability` runs as, or undefined if it uses none. */
export function findAccountProvider(capability: string): string | undefined {
  return findProviderDescriptor(capability)?.connection?.name;
}

export function toAccountRef({ id, provider, name }: AccountRef): AccountRef {
  return { id, name, provider };
}

function formatNames(accounts: readonly AccountRef[]): string {
  return accounts.map(({ name }) => name).join(', ');
}

/**
 * The named account, or else the only one that the agent's grants and its mission allow. Undefined if there is no
 * candidate, which the provider reports. A refusal never lists an account that the agent has no grant for.
 */
export async function selectAccount(
  { vault }: GateContext<'vault'>,
  { agent, provider, input, findMissionRefusal }: AccountQuery,
): Promise<AccountInfo | undefined> {
  const accountProvider = findAccountProvider(provider.capability.id);
  const isGranted = (account: AccountInfo): boolean => grantsAccount(agent.grants, account);
  const candidates =
    (await provider.listCandidateAccounts?.(input, isGranted, agent.grants)) ??
    (accountProvider === undefined ? [] : vault.accounts.listAccounts(accountProvider));
  const [firstCandidate] = candidates;
  if (!firstCandidate) return undefined;
  const granted = candidates.filter(isGranted);

  const requestedName = input['account'];
  if (typeof requestedName === 'string') {
    const requested = candidates.find(({ name }) => isSameAccountName(name, requestedName));
    if (requested) return requested;
    throw new Refusal(
      'unknown_account',
      `No connected account is called ${JSON.stringify(requestedName)}. You may use: ${formatNames(granted) || 'none'}.`,
    );
  }
  if (granted.length === 0) throw createAccountNotGrantedRefusal(agent, firstCandidate, { isNamed: false });
  if (granted.length === 1) return granted[0];

  const allowed = granted.filter((account) => findMissionRefusal(account) === null);
  // If the mission allows none, the caller's own check of the first gives the reason.
  if (allowed.length <= 1) return allowed[0] ?? granted[0];
  throw new Refusal(
    'account_required',
    `Several accounts could do this. Set "account" to one of: ${formatNames(allowed)}.`,
  );
}

/**
 * The account that has the name that `action` recorded, or else the one that replaced it. An action from a release
 * without several accounts recorded none, and belongs to its provider's first.
 */
export function findActionAccount(
  { vault }: GateContext<'vault'>,
  { account, capability, credential_id }: ActionRecord,
): AccountInfo | undefined {
  if (account)
    return (
      vault.accounts.findAccount(account.provider, account.name) ?? vault.accounts.getAccount(account.id)
    );
  const firstAccountId = credential_id === null ? undefined : findAccountProvider(capability);
  return firstAccountId === undefined ? undefined : vault.accounts.getAccount(firstAccountId);
}
