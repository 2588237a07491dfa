import type { AccountStore } from '../accounts/account-store.ts';
import type { Agents } from '../agents/registry.ts';
import type { Registry } from '../gate/registry.ts';
import type { Policies } from '../policy/policies.ts';
import type { ActionStore } from '../store/actions.ts';

export interface RuleDependencies {
  readonly policies: Policies;
  readonly accounts: Pick<AccountStore, 'listAccounts'>;
  readonly agents: Pick<Agents, 'get' | 'list'>;
  readonly registry: Pick<Registry, 'findProvider' | 'requireProvider' | 'listProviders'>;
  readonly actions: Pick<ActionStore, 'get' | 'listLatest' | 'readPayload'>;
  /** Milliseconds since the epoch. */
  readonly now: () => number;
}
