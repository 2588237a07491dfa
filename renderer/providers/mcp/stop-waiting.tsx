import type { ReactNode } from 'react';
import { useCommand } from '../../bridge.ts';
import { Button } from '../../ui/index.ts';

/** Ends the wait for an MCP call that is under way. */
export function StopWaiting({ actionId }: { readonly actionId: string }): ReactNode {
  const stopWaiting = useCommand('servers.stop-waiting');
  return (
    <div className="row">
      <p className="grow muted">
        The server has not answered yet. If you stop waiting, it is asked to cancel, but the tool may still
        have run.
      </p>
      <Button busy={stopWaiting.isPending} onClick={() => stopWaiting.mutate({ id: actionId })}>
        Stop waiting
      </Button>
    </div>
  );
}
