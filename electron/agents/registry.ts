import { z } from 'zod';
import type { Agent, OrdinaryGrants } from '../../shared/agents/agent.ts';
import { getUniqueAgentName } from '../../shared/agents/unique-name.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../shared/time.ts';
import type { Vault } from '../custody/vault.ts';
import type { RecordSet } from '../providers/ports.ts';
import { MissingGrants } from '../policy/missing-grants.ts';
import { hashToken, generateToken } from './tokens.ts';

const storedAgentSchema = z.object({
  id: z.string(),
  name: z.string(),
  grants: z.object({
    capabilities: z.array(z.string()),
    repositories: z.array(z.string()),
    accounts: z.record(z.string(), z.array(z.string())).optional(),
    read_mail: z
      .array(
        z.object({
          account: z.string(),
          mailboxes: z.array(z.string()).optional(),
          senders: z.array(z.string()).optional(),
          max_age_days: z.number().optional(),
        }),
      )
      .optional(),
    audit: z.boolean(),
  }),
  status: z.enum(['active', 'paused', 'revoked']),
  created_at: z.string(),
});

/** The paired agents, their ordinary grants and their tokens. */
export class Agents {
  readonly missingGrants: MissingGrants = new MissingGrants(this, (provider) =>
    this.#vault.accounts.listAccounts(provider),
  );
  readonly #vault: Vault;
  readonly #agents: RecordSet<Agent>;
  /** By the token's hash. */
  readonly #tokens: RecordSet<{ agent_id: string }>;
  readonly #onRevoked: (id: string) => void;

  /** `onRevoked` runs inside the transaction that revokes an agent. */
  constructor(vault: Vault, onRevoked: (id: string) => void) {
    this.#vault = vault;
    this.#agents = vault.openRecordSet('agent', storedAgentSchema);
    this.#tokens = vault.openRecordSet('agent-token', z.object({ agent_id: z.string() }));
    this.#onRevoked = onRevoked;
  }

  get(id: string): Agent | undefined {
    return this.#agents.get(id);
  }

  list(): Agent[] {
    return this.#agents.all();
  }

  findIdByToken(token: string): string | undefined {
    return this.#tokens.get(hashToken(token))?.agent_id;
  }

  /** The token is returned once and never stored. */
  createAgent(name: string, grants: OrdinaryGrants): { agent: Agent; token: string } {
    const agent: Agent = {
      id: generateId('agent'),
      name: getUniqueAgentName(name, this.list()),
      grants,
      status: 'active',
      created_at: formatIsoTimestamp(this.#vault.now()),
    };
    const token = generateToken();
    this.#vault.db.transaction(() => {
      this.#agents.put(agent.id, agent);
      this.#tokens.put(hashToken(token), { agent_id: agent.id });
    });
    return { agent, token };
  }

  setGrants(id: string, grants: OrdinaryGrants): void {
    this.#agents.put(id, { ...this.#requireUnrevokedAgent(id), grants });
  }

  setStatus(id: string, status: Agent['status']): void {
    this.#vault.db.transaction(() => {
      this.#agents.put(id, { ...this.#requireUnrevokedAgent(id), status });
      if (status === 'revoked') this.#onRevoked(id);
    });
  }

  #requireUnrevokedAgent(id: string): Agent {
    const agent = this.get(id);
    if (!agent) throw new Refusal('not_found', `There is no agent ${JSON.stringify(id)}.`);
    if (agent.status === 'revoked') {
      throw new Refusal('agent_revoked', `${agent.name} was permanently revoked. Pair it again instead.`);
    }
    return agent;
  }
}
