import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { useCall, useCommand } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { createStore, useStore } from '../store.ts';
import { Button, createLazyComponent, showToast } from '../ui/index.ts';
import type { Reviewed } from './contract-dialog.tsx';

const ContractDialog = createLazyComponent(
  async () => (await import('./contract-dialog.tsx')).ContractDialog,
);

const draftUnderReview = createStore<Reviewed | undefined>(undefined);

function announceMission(id: string): void {
  showToast('Mission authorised', {
    detail: 'The agent is told of it with its next such request.',
    action: { label: 'Show it', run: () => navigateTo('missions', id) },
  });
}

export function AllowMore({ action }: { readonly action: ActionDetail }): ReactNode {
  const draft = useCommand('missions.draft-from-action', { onSuccess: draftUnderReview.set });
  const canDraft = useCall('missions.can-draft', { capability: action.capability }, { once: true }).data;
  if (!canDraft) return null;
  return (
    <Button small busy={draft.isPending} onClick={() => draft.mutate({ id: action.id })}>
      Allow more like this…
    </Button>
  );
}

/** It is rendered beside the review and not inside it, so that a draft outlives the request that it came from. */
export function AllowMoreDialog(): ReactNode {
  const start = useStore(draftUnderReview);
  return (
    start && (
      <ContractDialog
        start={start}
        onClose={() => draftUnderReview.set(undefined)}
        onAuthorised={announceMission}
      />
    )
  );
}
