import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { accountChannels } from '../../../shared/ipc/accounts.ts';
import { PROVIDER_DESCRIPTORS } from '../../../shared/providers/index.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { ProviderSource } from '../../providers/provider.ts';
import type { Host } from '../host.ts';

export function createAccountHandlers({
  getWorkspace,
  openBrowser,
  emit,
}: Host): Handlers<typeof accountChannels> {
  const labels = new Map(
    PROVIDER_DESCRIPTORS.flatMap(({ connection }) =>
      connection ? [[connection.name, connection.label]] : [],
    ),
  );
  return {
    'accounts.list': () =>
      [...labels].map(([provider, label]) => ({
        provider,
        label,
        accounts: getWorkspace()
          .vault.accounts.listAccounts(provider)
          .map(({ id, name }) => ({
            id,
            provider,
            name,
            is_sign_in_expired: getWorkspace().vault.accounts.tokens.isExpired(id),
          })),
      })),
    async 'accounts.check-sign-in'({ id }) {
      const { accounts } = getWorkspace().vault;
      const account = accounts.getAccount(id);
      if (account && accounts.tokens.getGrant(id)) await accounts.tokens.getAccessToken(account);
    },
    async 'accounts.renew-sign-in'({ id }, signal) {
      const account = getWorkspace().vault.accounts.getAccount(id);
      const sources: Partial<Record<string, ProviderSource>> = getWorkspace().providers;
      const source = account && sources[account.provider];
      if (!source?.renewSignIn || !account)
        throw new Refusal('not_connected', 'The account is no longer connected.');
      await source.renewSignIn(account.name, {
        openBrowser,
        showUserCode: (code) => emit('user-code', code),
        signal,
      });
    },
  };
}
