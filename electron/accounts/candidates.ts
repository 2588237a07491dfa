import type { AccountInfo } from '../../shared/accounts/account.ts';
import type { BoundSet } from '../../shared/policy/bound.ts';
import type { ConnectionDescriptor } from '../../shared/policy/descriptor.ts';
import type { AccountStore } from './account-store.ts';

/** The accounts that a clause or a rule with `bounds` can be bound to. */
export function listCandidateAccounts(
  store: Pick<AccountStore, 'listAccounts'>,
  connection: ConnectionDescriptor,
  bounds: BoundSet,
): AccountInfo[] {
  return [...(connection.otherProviders ?? []), connection.name]
    .flatMap((provider) => store.listAccounts(provider))
    .filter((account) => connection.isCandidateAccount?.(account, bounds) ?? true);
}
