import { useId, useLayoutEffect, useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import type { StepUpProof } from '../../shared/ipc/actions.ts';
import { useCall, useCommand } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { formatRule, RuleWarnings, RuleWords } from '../rules/rule-words.tsx';
import { Button, createLazyComponent, showToast, useShortcut } from '../ui/index.ts';
import { ApprovalButton } from './approval-button.tsx';
import { dispatchInbox, useInbox } from './inbox-store.ts';
import { useEndSeen } from './use-end-seen.ts';

const OfferDialog = createLazyComponent(async () => (await import('./offer-dialog.tsx')).OfferDialog);

interface Props {
  readonly id: string;
  /** The action with this `id`, or nothing while it cannot be approved. */
  readonly approvable: readonly ActionDetail[];
}

/** "Approve and allow similar" with its rule. It is above the decision bar, so the other buttons never move. */
export function RuleOffer({ id, approvable }: Props): ReactNode {
  const { ruleSelection } = useInbox();
  const { scope, choiceId } = ruleSelection;
  const baseOffer = useCall('rules.for-action', { id }).data?.offer;
  const scoped = useCall('rules.for-action', Object.keys(scope).length > 0 ? { id, scope } : { id }, {
    keepPrevious: true,
  });
  const offer = scoped.data?.offer;
  const choice = offer?.choices.find((candidate) => candidate.id === (choiceId ?? offer.default_choice));
  const [isAdjusting, setIsAdjusting] = useState(false);
  const elementId = useId();
  const command = useCommand('rules.approve-and-allow', { inlineError: true });
  const [wordsRef, isEndSeen] = useEndSeen(choice?.digest);
  const visibleDigest = isAdjusting || scoped.isPlaceholderData || !isEndSeen ? undefined : choice?.digest;

  useShortcut(baseOffer ? 'r' : undefined, () => setIsAdjusting(true));
  useLayoutEffect(() => {
    if (visibleDigest === undefined) return undefined;
    dispatchInbox({ type: 'show_rule', key: id, digest: visibleDigest });
    return () => dispatchInbox({ type: 'hide_rule' });
  }, [id, visibleDigest]);

  async function approveAndAllow(step_up: StepUpProof | undefined): Promise<void> {
    const [action] = approvable;
    if (!action || !choice) return;
    const { ids, covered } = await command.mutateAsync({
      id,
      input_hash: action.input_hash,
      choice_digest: choice.digest,
      scope,
      step_up,
    });
    dispatchInbox({ type: 'offer_release', keys: covered.map((other) => other.id) });
    showToast('Approved, and rule saved', {
      detail: formatRule('allow', choice),
      action: { label: 'Show the rule', run: () => navigateTo('rules', ids[0]) },
    });
  }

  if (!baseOffer) return null;
  return (
    <div className="rule-offer" role="group" aria-label="Offered rule">
      <div ref={wordsRef} id={elementId} className="rule-offer-words" tabIndex={0}>
        {choice ? (
          <>
            <RuleWords effect="allow" rule={choice} />
            <RuleWarnings warnings={choice.warnings} />
          </>
        ) : (
          <p className="muted">{scoped.error?.message ?? 'The chosen rule is no longer offered.'}</p>
        )}
      </div>
      <div className="row">
        {!isEndSeen && <span className="small muted">Scroll to its end first</span>}
        <Button variant="ghost" aria-keyshortcuts="r" onClick={() => setIsAdjusting(true)}>
          Adjust rule…
        </Button>
        <ApprovalButton
          actions={visibleDigest === undefined ? [] : approvable}
          rule={{ digest: visibleDigest ?? '', elementId }}
          command={command}
          onSend={approveAndAllow}
        >
          Approve and allow similar
        </ApprovalButton>
      </div>
      {isAdjusting && (
        <OfferDialog
          offer={baseOffer}
          choice={choice}
          selection={ruleSelection}
          onChange={(selection) => dispatchInbox({ type: 'select_rule', key: id, selection })}
          onClose={() => setIsAdjusting(false)}
        />
      )}
    </div>
  );
}
