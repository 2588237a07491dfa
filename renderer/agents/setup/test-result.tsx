import type { ReactNode } from 'react';
import { isOpen } from '../../../shared/actions/action.ts';
import type { TestRequestResult } from '../../../shared/setup/setup.ts';
import { useCall } from '../../bridge.ts';
import { navigateTo } from '../../navigation.ts';
import { Button, Callout, formatPlural } from '../../ui/index.ts';

/** Follows the test request, which runs at once or waits in the Inbox according to the policy. */
export function TestResult({ execution_id, tools }: TestRequestResult): ReactNode {
  const status = useCall('actions.detail', { id: execution_id }).data?.status;
  if (!status) return null;
  const isWaiting = status === 'awaiting_approval';
  return (
    <Callout
      tone="success"
      role="status"
      title="The test request arrived"
      actions={
        isWaiting && (
          <Button small onClick={() => navigateTo('inbox', execution_id)}>
            Show it
          </Button>
        )
      }
    >
      The configured command offered {formatPlural(tools, 'tool')} and proposed a plan.{' '}
      {isWaiting && 'It is waiting in your Inbox.'}
      {status === 'completed' && 'Its receipt is in History.'}
      {status !== 'completed' && !isOpen(status) && 'It ended without a receipt, and History says why.'}
    </Callout>
  );
}
