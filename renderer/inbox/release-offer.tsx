import { useId, type ReactNode } from 'react';
import type { ActionSummary } from '../../shared/actions/action.ts';
import { useCommand } from '../bridge.ts';
import { Button, DecidingButton, formatPlural, showErrorToast, Text } from '../ui/index.ts';
import { submitApproval } from './feedback.ts';
import { dispatchInbox, requestRelease, useInbox } from './inbox-store.ts';

/** Offers to approve the pending requests that a rule just saved covers. */
export function ReleaseOffer({ actions }: { readonly actions: readonly ActionSummary[] }): ReactNode {
  const { coveredKeys } = useInbox();
  const approve = useCommand('actions.approve', { inlineError: true });
  const titleId = useId();
  const covered = actions.filter(({ id }) => coveredKeys.has(id));
  const ids = covered.map(({ id }) => id);
  if (covered.length === 0) return null;

  function releaseCovered(): void {
    if (!requestRelease(ids)) return;
    const reviewed = covered.map(({ id, input_hash }) => ({ id, input_hash }));
    submitApproval(ids, () => approve.mutateAsync({ actions: reviewed })).catch(showErrorToast);
  }

  return (
    <div className="release-offer stack-tight" role="group" aria-labelledby={titleId}>
      <div className="row wrap">
        <strong id={titleId} className="grow" role="status">
          The new rule covers {formatPlural(covered.length, 'waiting request')}
        </strong>
        <Button variant="ghost" onClick={() => dispatchInbox({ type: 'offer_release', keys: [] })}>
          Not now
        </Button>
        <DecidingButton
          subject={ids.join()}
          describedBy={titleId}
          busy={approve.isPending}
          onDecide={releaseCovered}
        >
          Release
        </DecidingButton>
      </div>
      <ul className="small" aria-label="Covered requests" tabIndex={0}>
        {covered.map(({ id, title }) => (
          <li key={id}>
            <Text>{title}</Text>
          </li>
        ))}
      </ul>
    </div>
  );
}
