import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { isSameAccountName, type AccountInfo } from '../../shared/accounts/account.ts';
import type { Json } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { AccessTokens } from './access-tokens.ts';
import type { Connection, ConnectionStorage } from './connection.ts';

const MAX_ACCOUNTS_PER_PROVIDER = 200;

const anyJsonSchema = z.custom<Json>();

/**
 * The connected accounts of every provider. Each is one connection, named by the account's id. A workspace from a
 * release with one connection for each provider therefore opens unchanged, with that connection as the first account.
 */
export class AccountStore {
  readonly tokens: AccessTokens;
  readonly #storage: ConnectionStorage;

  constructor(storage: ConnectionStorage, now: () => number) {
    this.tokens = new AccessTokens(this, now);
    this.#storage = storage;
  }

  /** Oldest first. */
  listAccounts(provider: string): AccountInfo[] {
    return this.#storage
      .listConnections(provider)
      .map(({ name, account, credential_id }) => ({ id: name, provider, name: account, credential_id }));
  }

  findAccount(provider: string, name: string): AccountInfo | undefined {
    return this.listAccounts(provider).find((account) => isSameAccountName(account.name, name));
  }

  getAccount(id: string): AccountInfo | undefined {
    return this.listAccounts(getProviderName(id)).find((account) => account.id === id);
  }

  getSecret<Secret extends Json>(id: string, schema: z.ZodType<Secret>): Secret | undefined {
    return this.#storage.openConnection(id, schema).get()?.secret;
  }

  /** Replaces the account called `replacedName` or `name`, or else adds one. Returns its id. */
  saveAccount(provider: string, name: string, secret: Json, replacedName = name): string {
    const existing = this.findAccount(provider, replacedName) ?? this.findAccount(provider, name);
    const id = existing?.id ?? this.#generateId(provider);
    this.replaceCredential(id, name, secret);
    return id;
  }

  /** Unless nothing changes, it gives a new `credential_id`, which sends actions and missions back for review. */
  replaceCredential(id: string, name: string, secret: Json): void {
    const existing = this.findAccount(getProviderName(id), name);
    if (existing && existing.id !== id)
      throw new Refusal('account_exists', `${existing.name} is already connected as another account.`);
    // Bounds compare names exactly, so another spelling of the same name does not rename the account.
    this.#openConnection(id).save(existing?.name ?? name, secret);
  }

  /** Stores new tokens of the same sign-in. It keeps `credential_id`, so nothing goes back for review. */
  refreshSecret(id: string, secret: Json): void {
    this.#openConnection(id).refresh(secret);
  }

  removeAccount(id: string): void {
    this.#openConnection(id).remove();
  }

  /** Default grants cover the id that equals `provider`, so it is given out only while no other account exists. */
  #generateId(provider: string): string {
    const { length } = this.listAccounts(provider);
    if (length < MAX_ACCOUNTS_PER_PROVIDER) return length === 0 ? provider : `${provider}:${randomUUID()}`;
    throw new Refusal(
      'too_large',
      `At most ${MAX_ACCOUNTS_PER_PROVIDER} ${provider} accounts can be connected. Disconnect one first.`,
    );
  }

  #openConnection(id: string): Connection<Json> {
    return this.#storage.openConnection(id, anyJsonSchema);
  }
}

function getProviderName(id: string): string {
  return id.replace(/:.*/, '');
}
