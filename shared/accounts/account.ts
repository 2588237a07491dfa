import { z } from 'zod';

/** Identifies a connected account, without its secret. */
export type AccountRef = {
  /** The name of its connection. The first account of a provider has the provider's name as its id. */
  readonly id: string;
  /** The `connection.name` of a provider's descriptor, such as `mail`. */
  readonly provider: string;
  /** What inputs, payloads, grants and bounds call it. It is unique within `provider`, ignoring case. */
  readonly name: string;
};

export type AccountInfo = AccountRef & {
  /** Changes when the credential is replaced, and stays when a token is refreshed. */
  readonly credential_id: string;
};

export type AccountGroup = {
  readonly provider: string;
  /** It precedes "account". */
  readonly label: string;
  readonly accounts: readonly (AccountRef & { readonly is_sign_in_expired: boolean })[];
};

export const accountNameSchema = z.string().trim().min(1).max(320);

/** The `account` field of a capability's input. The gate replaces it with the name of the account that it selects. */
export const accountInputSchema = accountNameSchema
  .optional()
  .describe('Which connected account to use, if you may use several');

/** Account names by provider, or `*` for all of a provider's. A provider that is left out grants its first account. */
export const accountGrantsSchema = z.record(z.string().max(40), z.array(accountNameSchema).max(500));
export type AccountGrants = z.infer<typeof accountGrantsSchema>;

export function isSameAccountName(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}

export function grantsAccount(
  { accounts }: { readonly accounts?: AccountGrants },
  { id, provider, name }: AccountRef,
): boolean {
  const entries = accounts?.[provider];
  return entries ? entries.some((entry) => entry === '*' || isSameAccountName(entry, name)) : id === provider;
}

/** The entries for `provider`, with the default written out. `connected` are that provider's accounts. */
export function listGrantEntries(
  grants: { readonly accounts?: AccountGrants },
  provider: string,
  connected: readonly AccountRef[],
): string[] {
  return (
    grants.accounts?.[provider] ??
    connected.filter((account) => grantsAccount(grants, account)).map(({ name }) => name)
  );
}

/** `PROVIDER:NAME`, as a missing grant names an account. */
export function formatAccountKey({ provider, name }: AccountRef): string {
  return `${provider}:${name}`;
}

export function parseAccountKey(key: string): Pick<AccountRef, 'provider' | 'name'> {
  const index = key.indexOf(':');
  return { provider: key.slice(0, index), name: key.slice(index + 1) };
}
