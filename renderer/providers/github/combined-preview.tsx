import { useMemo, type ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type { ContentWritePayload } from '../../../shared/providers/github/payloads.ts';
import { DiffView } from '../../diff/index.tsx';
import { KeyValues, Section } from '../../ui/index.ts';
import { toDiffFiles } from './diffs.tsx';
import { createTextRow } from './detail-rows.tsx';
import { GithubContent, GithubHealth } from './github-preview.tsx';
import { CommitDetails } from './write-previews.tsx';

function getWritePayload({ capability, payload }: ActionDetail): ContentWritePayload | null {
  return capability === 'github.content.write' ? (payload as ContentWritePayload) : null;
}

const TARGET_FIELDS = ['server', 'account', 'repository', 'branch'] as const;

interface StepProps {
  readonly action: ActionDetail;
  readonly previous?: ActionDetail;
}

/** One step of a batch. Omits its files, and its repository and branch if the previous step has the same ones. */
export function StepPreview({ action, previous }: StepProps): ReactNode {
  const write = getWritePayload(action);
  const isSameTarget = TARGET_FIELDS.every((field) => write?.[field] === previous?.payload?.[field]);
  return (
    <>
      {!previous && <GithubHealth action={action} />}
      {!write && <GithubContent action={action} />}
      {write &&
        (isSameTarget ? (
          <KeyValues rows={[createTextRow('Message', write.message)]} />
        ) : (
          <CommitDetails payload={write} />
        ))}
    </>
  );
}

/**
 * The files that a set of actions writes, as one diff. A file that is written twice appears twice: what the
 * first commit holds stays in the history, even if the second removes it.
 */
export function CombinedPreview({ actions }: { readonly actions: readonly ActionDetail[] }): ReactNode {
  const files = useMemo(
    () =>
      actions
        .map(getWritePayload)
        .flatMap((write, index) => (write ? toDiffFiles(write, `Step ${index + 1}`) : [])),
    [actions],
  );
  if (files.length === 0) return null;
  return (
    <Section title="All that is committed">
      <DiffView files={files} />
    </Section>
  );
}
