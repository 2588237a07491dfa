import type { ReactNode } from 'react';
import { useCall, useCommand } from '../bridge.ts';
import { Button, Callout, formatPlural } from '../ui/index.ts';

export function PauseBanner(): ReactNode {
  const state = useCall('gate.state').data;
  const pause = useCommand('gate.pause');
  if (!state?.paused) return null;
  return (
    <Callout
      banner
      tone="warning"
      role="status"
      actions={
        <Button small onClick={() => pause.mutate({ paused: false })}>
          Resume
        </Button>
      }
    >
      <strong>Everything is paused.</strong> New requests are refused and nothing more starts.{' '}
      {state.working > 0
        ? `${formatPlural(state.working, 'call was', 'calls were')} already on the way and cannot be called back.`
        : 'No call is on its way.'}
    </Callout>
  );
}
