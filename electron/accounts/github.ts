/** GitHub credentials, which both the REST provider and git's transport use. */
import { z } from 'zod';
import type { AccountInfo } from '../../shared/accounts/account.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { AccountStore } from './account-store.ts';
import { oauthGrantSchema } from './oauth/grant.ts';

export const GITHUB_PROVIDER = 'github';

/** It has either a personal access token or a grant. */
const githubSecretSchema = z.object({
  server: z.string(),
  token: z.string().optional(),
  oauth: oauthGrantSchema.optional(),
});
export type GitHubSecret = z.infer<typeof githubSecretSchema>;

function createDisconnectedError(): Refusal {
  return new Refusal('not_connected', 'The GitHub account is no longer connected.');
}

export function requireGitHubSecret(store: AccountStore, accountId: string): GitHubSecret {
  const secret = store.getSecret(accountId, githubSecretSchema);
  if (secret) return secret;
  throw createDisconnectedError();
}

/** With `origin`, such as `https://github.com`, only the accounts on that server. */
export function listGitHubAccounts(store: AccountStore, origin?: string): AccountInfo[] {
  return store
    .listAccounts(GITHUB_PROVIDER)
    .filter(({ id }) => origin === undefined || requireGitHubSecret(store, id).server === origin);
}

/**
 * A token that is valid now. Call it for each operation, since the token of a sign-in is refreshed when it is due or
 * equals `rejectedToken`.
 */
export async function getGitHubToken(
  store: AccountStore,
  accountId: string,
  rejectedToken?: string,
): Promise<string> {
  const account = store.getAccount(accountId);
  if (!account) throw createDisconnectedError();
  return requireGitHubSecret(store, accountId).token ?? store.tokens.getAccessToken(account, rejectedToken);
}
