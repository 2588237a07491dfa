import { useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import type { StepUpProof } from '../../shared/ipc/actions.ts';
import { Refusal } from '../../shared/refusal.ts';
import { useIsCheckingApproval } from '../bridge.ts';
import { isCancellation } from '../ui/running-commands.ts';
import type { PressSource } from '../ui/deciding-button.tsx';
import {
  createLazyComponent,
  DecidingButton,
  formatPlural,
  showErrorToast,
  Text,
  useNow,
} from '../ui/index.ts';
import { submitApproval } from './feedback.ts';
import { requestDecision, useInbox } from './inbox-store.ts';

const StepUpDialog = createLazyComponent(
  async () => (await import('../action/step-up-dialog.tsx')).StepUpDialog,
);

interface Props {
  /** The button is disabled if there are none. */
  readonly actions: readonly ActionDetail[];
  /** The rule that the approval also saves, and the id of the element that describes it. */
  readonly rule?: { readonly digest: string; readonly elementId: string };
  /** What `onSend` starts. */
  readonly command: { readonly isPending: boolean; readonly error: Error | null; reset(): void };
  readonly onSend: (stepUp: StepUpProof | undefined) => Promise<unknown>;
  readonly children: ReactNode;
}

/** A deciding button that approves the Inbox's target, after step-up where that is required. */
export function ApprovalButton({ actions, rule, command, onSend, children }: Props): ReactNode {
  const now = useNow();
  const isEditing = useInbox().focus.kind === 'editor';
  const subject = actions
    .map(({ id, input_hash, flags }) => `${id} ${input_hash} ${flags.map(({ code }) => code).join()}`)
    .concat(rule?.digest ?? [])
    .join();
  const ids = actions.map(({ id }) => id);
  const isChecking = useIsCheckingApproval(ids);
  const [stepUpSubject, setStepUpSubject] = useState<string | null>(null);

  function openStepUp(): void {
    command.reset();
    setStepUpSubject(subject);
  }

  async function sendApproval(stepUp?: StepUpProof): Promise<void> {
    try {
      await submitApproval(ids, () => onSend(stepUp));
    } catch (error) {
      if (stepUp || isCancellation(error)) return;
      if (error instanceof Refusal && error.code === 'step_up_required') openStepUp();
      else showErrorToast(error);
    }
  }

  function approveTarget(source: PressSource): void {
    if (!requestDecision({ keys: ids, source, ruleDigest: rule?.digest })) return;
    if (actions.some((action) => action.step_up)) openStepUp();
    else void sendApproval();
  }

  const [first] = actions;
  const isLive =
    first &&
    actions.every((action) => action.status === 'awaiting_approval' && Date.parse(action.expires_at) > now);
  return (
    <>
      <DecidingButton
        variant={rule ? 'default' : 'primary'}
        shortcut={rule ? 'always' : 'yes'}
        describedBy={rule?.elementId}
        subject={subject}
        disabled={!isLive || isEditing || isChecking}
        busy={command.isPending}
        onDecide={approveTarget}
      >
        {children}
      </DecidingButton>
      {first && stepUpSubject === subject && (
        <StepUpDialog
          busy={command.isPending}
          error={command.error}
          onProof={(proof) => void sendApproval(proof)}
          onClose={() => setStepUpSubject(null)}
        >
          You are approving{rule && ', and saving the rule for'}:{' '}
          <Text>{actions.length > 1 ? formatPlural(actions.length, 'request') : first.title}</Text>
        </StepUpDialog>
      )}
    </>
  );
}
