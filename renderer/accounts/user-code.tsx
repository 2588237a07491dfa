import './accounts.css';
import { useState, type ReactNode } from 'react';
import type { UserCode } from '../../shared/accounts/oauth-client.ts';
import { useEvent } from '../bridge.ts';
import { CopyButton, Text } from '../ui/index.ts';

/** The code of a device flow. Render it from before the sign-in starts, since the code comes in an event. */
export function UserCodePanel({ isWaiting }: { readonly isWaiting: boolean }): ReactNode {
  const [code, setCode] = useState<UserCode | null>(null);
  useEvent('user-code', setCode);
  if (code && !isWaiting) setCode(null);
  if (!code) return null;
  return (
    <div className="well row" role="status">
      <p className="grow">
        Enter this code in your browser, at <Text mono>{code.verification_uri}</Text>
      </p>
      <strong className="user-code">
        <Text>{code.user_code}</Text>
      </strong>
      <CopyButton text={code.user_code} label="Copy the code" />
    </div>
  );
}
