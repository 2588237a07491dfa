import { isDeepStrictEqual } from 'node:util';
import {
  formatAccountKey,
  grantsAccount,
  listGrantEntries,
  parseAccountKey,
  type AccountRef,
} from '../../shared/accounts/account.ts';
import {
  grantsCapability,
  grantsRepository,
  ordinaryGrantsSchema,
  type Agent,
  type OrdinaryGrants,
} from '../../shared/agents/agent.ts';
import { MAIL_READ_CAPABILITIES } from '../../shared/agents/mail-grant.ts';
import type { MissingGrant, MissingGrantView } from '../../shared/agents/missing-grant.ts';
import { parseOrRefuse } from '../../shared/parse.ts';
import { Refusal } from '../../shared/refusal.ts';

const MAX_PER_AGENT = 5;
const GRANT_CHECKS = { capabilities: grantsCapability, repositories: grantsRepository };

interface AgentGrants {
  get(id: string): Agent | undefined;
  setGrants(id: string, grants: OrdinaryGrants): void;
}

type Entry = { readonly grant: MissingGrant; dismissed: boolean };

export class NotGrantedRefusal extends Refusal {
  readonly grant: MissingGrant;

  constructor(
    agent: Agent,
    list: MissingGrant['list'],
    name: string,
    subject = list === 'repositories' ? `the repository ${name}` : name,
  ) {
    const nextStep = 'The principal can grant it in the Countersign window; then make the same call again.';
    super('not_granted', `${agent.name} has no grant for ${subject}. ${nextStep}`);
    this.grant = { agent_id: agent.id, list, name };
  }
}

/** Unless `isNamed`, the agent did not ask for the account by name, and the message does not disclose it. */
export function createAccountNotGrantedRefusal(
  agent: Agent,
  account: AccountRef,
  { isNamed }: { readonly isNamed: boolean },
): NotGrantedRefusal {
  const subject = isNamed ? `the account ${account.name}` : `the ${account.provider} account that this needs`;
  return new NotGrantedRefusal(agent, 'accounts', formatAccountKey(account), subject);
}

/** The grants that agents were last refused for, kept in memory so that the principal can add one with a click. */
export class MissingGrants {
  readonly #agents: AgentGrants;
  readonly #listAccounts: (provider: string) => readonly AccountRef[];
  #entries: Entry[] = [];

  constructor(agents: AgentGrants, listAccounts: (provider: string) => readonly AccountRef[]) {
    this.#listAccounts = listAccounts;
    this.#agents = agents;
  }

  /** Ignores a name with a wildcard, which would grant more than was refused. */
  recordRefusal(grant: MissingGrant): void {
    if (grant.name.includes('*') || this.#findEntry(grant)) return;
    const agentEntries = this.#entries.filter((entry) => entry.grant.agent_id === grant.agent_id);
    const evicted = agentEntries.length >= MAX_PER_AGENT ? agentEntries[0] : undefined;
    this.#entries = [...this.#entries.filter((entry) => entry !== evicted), { grant, dismissed: false }];
  }

  /** Oldest first. Drops those that have been granted since, and those of revoked agents. */
  listGrants(): MissingGrantView[] {
    const views = new Map<Entry, MissingGrantView>();
    for (const entry of this.#entries) {
      const { grant, dismissed } = entry;
      const agent = this.#agents.get(grant.agent_id);
      if (agent && agent.status !== 'revoked' && this.#isMissing(agent.grants, grant))
        views.set(entry, { ...grant, agent_name: agent.name, dismissed });
    }
    this.#entries = [...views.keys()];
    return [...views.values()];
  }

  addGrant({ agent_id, list, name }: MissingGrant): void {
    const grants = this.#agents.get(agent_id)?.grants;
    if (MAIL_READ_CAPABILITIES.includes(name))
      throw new Refusal(
        'invalid_input',
        `${name} is granted for each account. Edit the agent’s grants instead.`,
      );
    if (!grants || !this.#findEntry({ agent_id, list, name }))
      throw new Refusal('not_found', `No refusal of ${name} is listed. Edit the agent’s grants instead.`);
    const extended =
      list === 'accounts'
        ? this.#addAccount(grants, name)
        : { ...grants, [list]: [...new Set([...grants[list], name])] };
    this.#agents.setGrants(agent_id, parseOrRefuse(ordinaryGrantsSchema, extended, 'grants'));
  }

  dismissGrant(grant: MissingGrant): void {
    const entry = this.#findEntry(grant);
    if (entry) entry.dismissed = true;
  }

  #isMissing(grants: OrdinaryGrants, { list, name }: MissingGrant): boolean {
    if (list !== 'accounts') return !GRANT_CHECKS[list](grants, name);
    return this.#listAccounts(parseAccountKey(name).provider).some(
      (account) => formatAccountKey(account) === name && !grantsAccount(grants, account),
    );
  }

  #addAccount(grants: OrdinaryGrants, key: string): OrdinaryGrants {
    const { provider, name } = parseAccountKey(key);
    const entries = listGrantEntries(grants, provider, this.#listAccounts(provider));
    return { ...grants, accounts: { ...grants.accounts, [provider]: [...new Set([...entries, name])] } };
  }

  #findEntry(grant: MissingGrant): Entry | undefined {
    return this.#entries.find((entry) => isDeepStrictEqual(entry.grant, grant));
  }
}
