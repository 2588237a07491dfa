import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { useCommand } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { Button, Callout, Text } from '../ui/index.ts';
import { dispatchInbox } from './inbox-store.ts';

type ActionHold = NonNullable<ActionDetail['hold']>;

/** By hold code. These replace the gate's messages, which are addressed to the agent. */
const USER_FACING_MESSAGES: Readonly<Record<string, string>> = {
  paused: 'You paused everything. You can still reject.',
  agent_paused: 'You paused this agent, or one that handed it this mission. You can still reject.',
  sign_in_expired: 'Its sign-in has expired. Sign in again under Connections.',
  custody_hold: 'Nothing runs until you have acknowledged the notice above.',
};

export function describeHold({ code, message }: ActionHold): string {
  return USER_FACING_MESSAGES[code] ?? message;
}

export function HoldCallout({ id, hold }: { readonly id: string; readonly hold: ActionHold }): ReactNode {
  const review = useCommand('actions.review');
  const remedyButton = hold.review ? (
    <Button small busy={review.isPending} onClick={() => review.mutate({ id })}>
      Review again
    </Button>
  ) : hold.waits_for ? (
    <Button small onClick={() => dispatchInbox({ type: 'tick', keys: [...(hold.waits_for ?? []), id] })}>
      Include what it depends on
    </Button>
  ) : (
    hold.code === 'not_connected' && (
      <Button small onClick={() => navigateTo('connections')}>
        Reconnect
      </Button>
    )
  );
  // The provider's message for `would_fail` starts with a heading of its own.
  const title = hold.code === 'would_fail' ? undefined : 'This cannot run now';
  return (
    <Callout tone="warning" title={title} actions={remedyButton} role="status">
      <Text>{describeHold(hold)}</Text>
    </Callout>
  );
}
