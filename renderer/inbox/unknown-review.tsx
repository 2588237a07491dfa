import type { ReactNode } from 'react';
import { ActionHeader } from '../action/action-header.tsx';
import { RawPayload } from '../action/raw-payload.tsx';
import { Preview } from '../providers/preview.tsx';
import { UnknownOutcome } from '../action/unknown-outcome.tsx';
import { useCall } from '../bridge.ts';
import { Loaded, Pane, StatusPill } from '../ui/index.ts';

export function UnknownReview({ id }: { readonly id: string }): ReactNode {
  return (
    <Loaded query={useCall('actions.detail', { id })}>
      {(action) => (
        <Pane label="Unknown outcome" toolbar={<StatusPill action={action} />}>
          <ActionHeader action={action} />
          <UnknownOutcome action={action} />
          <Preview action={action} />
          <RawPayload action={action} />
        </Pane>
      )}
    </Loaded>
  );
}
