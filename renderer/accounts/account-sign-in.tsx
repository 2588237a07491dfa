import type { ReactNode } from 'react';
import type { AccountGroup, AccountRef } from '../../shared/accounts/account.ts';
import { MINUTE_MS } from '../../shared/time.ts';
import { useCall, useCommand } from '../bridge.ts';
import { showToast } from '../ui/index.ts';
import { SignInExpired } from './sign-in-expired.tsx';
import { UserCodePanel } from './user-code.tsx';

type AccountName = Pick<AccountRef, 'provider' | 'name'>;

export function useAccount({ provider, name }: AccountName): AccountGroup['accounts'][number] | undefined {
  const group = useCall('accounts.list').data?.find((one) => one.provider === provider);
  return group?.accounts.find((account) => account.name === name);
}

/** Checks the account's sign-in, and offers to renew it if it has expired. */
export function AccountSignIn(props: AccountName): ReactNode {
  const account = useAccount(props);
  const id = account?.id ?? '';
  useCall('accounts.check-sign-in', { id }, { enabled: Boolean(account), once: true, everyMs: MINUTE_MS });
  const renew = useCommand('accounts.renew-sign-in', {
    onSuccess: () => showToast('Signed in', { tone: 'success', detail: props.name }),
  });
  if (!account?.is_sign_in_expired) return null;
  return (
    <>
      <SignInExpired name={account.name} isRenewing={renew.isPending} onRenew={() => renew.mutate({ id })} />
      <UserCodePanel isWaiting={renew.isPending} />
    </>
  );
}
