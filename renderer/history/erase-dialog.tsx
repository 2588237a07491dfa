import type { ReactNode } from 'react';
import type { ErasureResult } from '../../shared/actions/storage.ts';
import { useCall, useCommand } from '../bridge.ts';
import { useJob } from '../evidence/use-job.ts';
import { Callout, formatPlural, FormDialog, KeyValues, Meter, showToast, Text } from '../ui/index.ts';

interface Props {
  /** Fixed when the dialog opens, so that an action that arrives later is not erased unseen. */
  readonly ids: readonly string[];
  /** What `ids` are: a headline, or a description of the selection or the search. */
  readonly subject: string;
  readonly onClose: () => void;
}

function showResult({ erased, skipped }: ErasureResult): void {
  const message =
    erased > 0 ? `Erased the content of ${formatPlural(erased, 'action')}` : 'Nothing was erased';
  if (skipped === 0) showToast(erased > 0 ? message : 'The content had been erased already');
  else
    showToast(message, {
      tone: 'warning',
      detail: `Skipped ${formatPlural(skipped, 'action')}: still open, of unknown outcome, or damaged.`,
    });
}

export function EraseDialog({ ids, subject, onClose }: Props): ReactNode {
  const job = useJob();
  const hasUnmaintainedCopy = useCall('storage.replaced').data?.some((copy) => !copy.is_maintained);
  const erase = useCommand('history.erase', {
    inlineError: true,
    onSuccess(result) {
      showResult(result);
      onClose();
    },
  });
  return (
    <FormDialog
      title={`Erase the content of ${formatPlural(ids.length, 'action')}`}
      submit="Erase content"
      danger
      command={erase}
      onSubmit={() => erase.mutate({ job: job.id, ids: [...ids] })}
      onClose={onClose}
    >
      <p className="well">
        <Text>{subject}</Text>
      </p>
      <KeyValues
        rows={[
          [
            'Erased',
            'Bodies, commands, files, outputs, the agent’s reasons, and your notes on rejections and findings',
          ],
          [
            'Kept',
            'What is signed: the headline (a subject, or the start of a command), the recipient or target, the result and outcomes. Receipts and exports still verify.',
          ],
          ['Skipped', ids.length > 1 && 'Actions that are still open, or whose outcome is unknown'],
        ]}
      />
      <Callout tone="warning" title="This cannot be undone">
        The erasure is recorded in the custody log. Earlier backups and exports keep their copies.
        {hasUnmaintainedCopy &&
          ' So does a workspace that a restore replaced: delete it under Settings, Storage.'}
      </Callout>
      {erase.isPending && job.progress && (
        <Meter progress label="Erasing" value={job.progress.done} max={job.progress.total} />
      )}
    </FormDialog>
  );
}
