import type { ReactNode } from 'react';
import type { RuleView } from '../../shared/policy/saved-rule.ts';
import { useCommand } from '../bridge.ts';
import { FormDialog } from '../ui/index.ts';
import { getErrorUnlessStepUp, StepUpRetry } from '../workspace/step-up-retry.tsx';
import { RuleWords } from './rule-words.tsx';

export function DeleteDialog({
  rule,
  onClose,
}: {
  readonly rule: RuleView;
  readonly onClose: () => void;
}): ReactNode {
  const command = useCommand('rules.delete', { inlineError: true, onSuccess: onClose });
  return (
    <>
      <FormDialog
        danger
        title="Delete this rule?"
        submit="Delete"
        command={{ isPending: command.isPending, error: getErrorUnlessStepUp(command) }}
        onSubmit={() => command.mutate({ id: rule.id })}
        onClose={onClose}
      >
        <div className="well">
          <RuleWords effect={rule.definition.effect} rule={rule} />
        </div>
        <p className="muted">Actions that it decided keep their receipts, and still show it in History.</p>
      </FormDialog>
      <StepUpRetry command={command}>Without this rule, more can run without your confirmation.</StepUpRetry>
    </>
  );
}
