import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import { useCommand } from '../bridge.ts';
import type { PressSource } from '../ui/deciding-button.tsx';
import { DecidingButton, DecisionBar, formatPlural, showErrorToast, showToast } from '../ui/index.ts';
import { ApprovalButton } from './approval-button.tsx';
import type { Group } from './entries.ts';
import { requestDecision, submitDecision, useInbox } from './inbox-store.ts';
import { NoteField } from './note-field.tsx';

function ApproveButton({ actions }: { readonly actions: readonly ActionDetail[] }): ReactNode {
  const approve = useCommand('actions.approve', { inlineError: true });
  const reviewed = actions.map(({ id, input_hash }) => ({ id, input_hash }));
  return (
    <ApprovalButton
      actions={actions}
      command={approve}
      onSend={(step_up) => approve.mutateAsync({ actions: reviewed, step_up })}
    >
      Approve
    </ApprovalButton>
  );
}

interface Props {
  readonly selected: Group;
  /** The selected actions that Approve would run. */
  readonly approvable: readonly ActionDetail[];
}

function describeTarget({ selected, approvable }: Props, isTicked: boolean): string {
  if (selected.length === 1) return `${isTicked ? 'The selected request: ' : ''}${selected[0].title}`;
  const all = formatPlural(selected.length, 'selected request');
  return approvable.length === 0 || approvable.length === selected.length
    ? `All ${all}`
    : `Approve runs ${approvable.length} of the ${all}. Reject ends all of them.`;
}

/** It stays mounted from one request to the next, so that the focus stays where the principal put it. */
export function DecisionButtons({ selected, approvable }: Props): ReactNode {
  const ids = selected.map(({ id }) => id);
  const { tickedKeys, focus } = useInbox();
  const reject = useCommand('actions.reject', { inlineError: true });

  async function rejectTarget(source: PressSource): Promise<void> {
    const notes = requestDecision({ keys: ids, source });
    if (!notes) return;
    await submitDecision(ids, () => reject.mutateAsync({ ids, note: Object.fromEntries(notes) }));
    showToast(ids.length > 1 ? `Rejected ${formatPlural(ids.length, 'request')}` : 'Rejected', {
      tone: 'neutral',
      detail: ids.length > 1 ? undefined : selected[0].title,
    });
  }

  return (
    <DecisionBar target={describeTarget({ selected, approvable }, tickedKeys.size > 0)}>
      <NoteField />
      <DecidingButton
        shortcut="no"
        subject={ids.join()}
        disabled={focus.kind === 'editor'}
        busy={reject.isPending}
        onDecide={(source) => void rejectTarget(source).catch(showErrorToast)}
      >
        Reject
      </DecidingButton>
      <ApproveButton actions={approvable} />
    </DecisionBar>
  );
}
