import type { ReactNode } from 'react';
import { Button, Callout, Text } from '../ui/index.ts';

interface Props {
  /** The account or server. */
  readonly name: string;
  /** True while the sign-in waits for the browser. */
  readonly isRenewing: boolean;
  readonly onRenew: () => void;
}

export function SignInExpired({ name, isRenewing, onRenew }: Props): ReactNode {
  return (
    <Callout
      tone="warning"
      title="The sign-in has expired"
      actions={
        <Button small busy={isRenewing} onClick={onRenew}>
          Sign in again
        </Button>
      }
    >
      Nothing runs as <Text>{name}</Text> until you sign in again. Waiting requests are kept.
    </Callout>
  );
}
