import type { ReactNode } from 'react';
import { SignInExpired } from '../../accounts/sign-in-expired.tsx';
import { useCall, useCommand } from '../../bridge.ts';
import { Button, Callout } from '../../ui/index.ts';

/** Renders nothing while the sign-in of the server `name` needs no attention. */
export function ServerSignIn({ name }: { readonly name: string }): ReactNode {
  const status = useCall('servers.get-sign-in', { name }).data;
  const renewal = useCommand('servers.renew-sign-in');
  const renewSignIn = (): void => renewal.mutate({ name });
  if (status === 'expired')
    return <SignInExpired name={name} isRenewing={renewal.isPending} onRenew={renewSignIn} />;
  if (status !== 'insufficient_scope') return null;
  return (
    <Callout
      tone="warning"
      title="The server needs more access"
      actions={
        <Button small busy={renewal.isPending} onClick={renewSignIn}>
          Sign in again
        </Button>
      }
    >
      It refused a call because the sign-in lacks a scope. The browser will show what it asks for.
    </Callout>
  );
}
