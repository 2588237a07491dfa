import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { AccountInfo } from '../../shared/accounts/account.ts';
import type { Json } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { oauthGrantSchema, type OAuthGrant } from './oauth/grant.ts';

const CLOSE_TIMEOUT_MS = 5000;

const secretSchema = z.object({ oauth: oauthGrantSchema.optional() }).catchall(z.custom<Json>());

/** The part of `AccountStore` that holds the grants. */
interface GrantStorage {
  getAccount(id: string): AccountInfo | undefined;
  getSecret<Secret extends Json>(id: string, schema: z.ZodType<Secret>): Secret | undefined;
  refreshSecret(id: string, secret: Json): void;
}

export function createSignInExpiredError({ name }: Pick<AccountInfo, 'name'>): Refusal {
  return new Refusal(
    'sign_in_expired',
    `The sign-in of ${name} has expired. The principal can renew it under Connections.`,
  );
}

/** The access tokens of the accounts whose secret has an `oauth` grant. */
export class AccessTokens {
  readonly #storage: GrantStorage;
  readonly #now: () => number;
  /** By account id. A second use of a rotating refresh token would make the server revoke the sign-in. */
  readonly #refreshes = new Map<string, Promise<void>>();
  /** By account id, a refreshed grant that could not be stored, as on a full disk. It is not used until it is. */
  readonly #unsaved = new Map<string, { previous: OAuthGrant; next: OAuthGrant }>();

  constructor(storage: GrantStorage, now: () => number) {
    this.#storage = storage;
    this.#now = now;
  }

  getGrant(id: string): OAuthGrant | undefined {
    const secret = this.#storage.getSecret(id, z.custom<Json>());
    return secretSchema.safeParse(secret).data?.oauth;
  }

  isExpired(id: string): boolean {
    return this.getGrant(id)?.is_expired === true;
  }

  /** Stores a new sign-in of the same user, which keeps the account's `credential_id`. */
  renewGrant(account: AccountInfo, grant: OAuthGrant): void {
    this.#requireStoredGrant(account);
    this.#saveGrant(account.id, grant);
  }

  /**
   * Refreshes the token first if it is about to expire, or equals `rejectedToken`. Throws `sign_in_expired`,
   * `sign_in_failed`, or `credential_changed` if the account no longer has `account.credential_id`.
   */
  async getAccessToken(account: AccountInfo, rejectedToken?: string): Promise<string> {
    const grant = this.#requireGrant(account);
    const isDue = grant.access_token === rejectedToken || this.#now() >= (grant.refresh_at_ms ?? Infinity);
    if (isDue && !this.#refreshes.has(account.id)) {
      const refresh = this.#refreshGrant(account.id, grant).finally(() => this.#refreshes.delete(account.id));
      this.#refreshes.set(account.id, refresh);
    }
    await this.#refreshes.get(account.id);
    return this.#requireGrant(account).access_token;
  }

  /** Closing the workspace during a refresh would lose the rotated token. It waits up to `CLOSE_TIMEOUT_MS`. */
  async waitForRefreshes(): Promise<void> {
    if (this.#refreshes.size === 0) return;
    await Promise.race([
      Promise.allSettled(this.#refreshes.values()),
      sleep(CLOSE_TIMEOUT_MS, undefined, { ref: false }),
    ]);
  }

  #requireGrant(account: AccountInfo): OAuthGrant {
    this.#storeUnsavedGrant(account.id);
    const grant = this.#requireStoredGrant(account);
    if (grant.is_expired) throw createSignInExpiredError(account);
    return grant;
  }

  #requireStoredGrant(account: AccountInfo): OAuthGrant {
    const isCurrent = this.#storage.getAccount(account.id)?.credential_id === account.credential_id;
    const grant = isCurrent ? this.getGrant(account.id) : undefined;
    if (!grant)
      throw new Refusal('credential_changed', `The connection of ${account.name} was changed or removed.`);
    return grant;
  }

  #saveGrant(id: string, grant: OAuthGrant): void {
    this.#storage.refreshSecret(id, { ...this.#storage.getSecret(id, secretSchema), oauth: grant });
  }

  async #refreshGrant(id: string, previous: OAuthGrant): Promise<void> {
    const { refreshGrant } = await import('./oauth/client.ts');
    this.#unsaved.set(id, { previous, next: await refreshGrant(previous, this.#now) });
    this.#storeUnsavedGrant(id);
  }

  #storeUnsavedGrant(id: string): void {
    const unsaved = this.#unsaved.get(id);
    if (!unsaved) return;
    // The account may have been renewed, replaced or removed meanwhile.
    if (this.getGrant(id)?.access_token === unsaved.previous.access_token) this.#saveGrant(id, unsaved.next);
    this.#unsaved.delete(id);
  }
}
