import type { ReactNode } from 'react';
import type { RuleDraft } from '../../shared/policy/saved-rule.ts';
import { useCommand } from '../bridge.ts';
import { FormDialog } from '../ui/index.ts';
import { ReviewDialog } from './review-dialog.tsx';

interface Props {
  readonly title: string;
  /** The id of the rule that is being edited. */
  readonly replaces?: string;
  readonly createDrafts: () => RuleDraft[];
  readonly isChanged?: boolean;
  readonly disabled?: boolean;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** A form for rules, followed by their review. */
export function DraftDialog({
  title,
  replaces,
  createDrafts,
  isChanged,
  disabled,
  onClose,
  children,
}: Props): ReactNode {
  const review = useCommand('rules.review', { inlineError: true });
  if (review.data)
    return (
      <ReviewDialog
        rules={review.data.rules}
        origin="editor"
        replaces={replaces}
        onBack={review.reset}
        onClose={onClose}
      />
    );
  return (
    <FormDialog
      wide
      title={title}
      submit="Review"
      command={review}
      drafted={isChanged}
      disabled={disabled}
      onClose={onClose}
      onSubmit={() => review.mutate({ rules: createDrafts(), replaces })}
    >
      {children}
    </FormDialog>
  );
}
