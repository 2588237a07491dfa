/** An agent's ordinary grants, which are checked before any rule or contract. */
import { grantsAccount } from '../../shared/accounts/account.ts';
import type { ActionRecord } from '../../shared/actions/action.ts';
import { grantsCapability, grantsRepository, type Agent } from '../../shared/agents/agent.ts';
import { createAccountNotGrantedRefusal, NotGrantedRefusal } from './missing-grants.ts';
import type { Provider } from '../providers/provider.ts';

/** What an action needs a grant for besides its capability. It is stored in the action's record. */
export type GrantScope = Pick<ActionRecord, 'account' | 'repository'>;

export const EMPTY_GRANT_SCOPE: GrantScope = { repository: null };

export function getGrantScope(provider: Provider, input: unknown): GrantScope {
  return { repository: provider.getRepository?.(input) ?? null };
}

export function checkGranted(
  agent: Agent,
  capability: string,
  { account, repository } = EMPTY_GRANT_SCOPE,
): void {
  if (!grantsCapability(agent.grants, capability))
    throw new NotGrantedRefusal(agent, 'capabilities', capability);
  if (repository !== null && !grantsRepository(agent.grants, repository))
    throw new NotGrantedRefusal(agent, 'repositories', repository);
  if (account && !grantsAccount(agent.grants, account))
    throw createAccountNotGrantedRefusal(agent, account, { isNamed: true });
}
