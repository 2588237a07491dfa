import type { ReactNode } from 'react';
import type { PlannedFile, SetupPlan } from '../../../shared/setup/setup.ts';
import { Callout, Section, Text } from '../../ui/index.ts';
import { Value } from '../../action/arguments.tsx';

function describeChange({ exists, added, replaces }: PlannedFile): string {
  if (!exists) return 'Creates a file with this';
  if (!added) return 'Removes Countersign’s entries from this file';
  return `${replaces ? 'Replaces Countersign’s entries with' : 'Adds'} this, and leaves the rest of the file as it is`;
}

/** What a set-up or a repair would write. */
export function SetupChanges({ plan }: { readonly plan: SetupPlan }): ReactNode {
  const { files, token_file, note, hook_limits } = plan;
  return (
    <>
      {hook_limits.map((limit) => (
        <Callout key={limit} tone="warning">
          {limit}
        </Callout>
      ))}
      {note && <Callout tone="neutral">{note}</Callout>}
      {files.map((file) => (
        <Section key={file.path} title={describeChange(file)}>
          <Text mono>{file.path}</Text>
          {file.added && <Value value={file.added} label="configuration" />}
        </Section>
      ))}
      <p className="small muted">
        Its token is kept in <Text mono>{token_file}</Text>, which only you can read.
      </p>
    </>
  );
}
