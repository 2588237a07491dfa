import { useState, type ReactNode } from 'react';
import type { ImportCandidate, ImportSource } from '../../../shared/setup/server-import.ts';
import { PROGRAM_NAMES } from '../../../shared/setup/setup.ts';
import { useCall, useCommand } from '../../bridge.ts';
import {
  Callout,
  Checkbox,
  ErrorNote,
  formatPlural,
  FormDialog,
  Section,
  Select,
  showToast,
  Spinner,
  Text,
} from '../../ui/index.ts';

const APPROVALS = [
  { value: 'ask', label: 'Ask each time' },
  { value: 'off', label: 'Off' },
] as const;

function getEntryId({ program }: ImportSource, { key }: ImportCandidate): string {
  return `${program} ${key}`;
}

export function ImportDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const {
    data: sources,
    error,
    isFetchedAfterMount,
    refetch,
  } = useCall('setup.list-servers', undefined, { once: true, everyMs: Infinity });
  const [excludedIds, setExcludedIds] = useState<readonly string[]>([]);
  const [approval, setApproval] = useState<'ask' | 'off'>('ask');
  const importServers = useCommand('setup.import-servers', {
    inlineError: true,
    onSuccess(results) {
      const movedCount = results.filter((result) => result.error === null).length;
      if (movedCount > 0)
        showToast(`Imported ${formatPlural(movedCount, 'server')}. Restart the programs that used them.`);
      if (movedCount === results.length) onClose();
      else void refetch();
    },
  });
  const failures = importServers.data?.filter((result) => result.error !== null) ?? [];
  const displayedSources = isFetchedAfterMount ? sources : undefined;
  const entries = (displayedSources ?? []).flatMap((source) =>
    source.candidates
      .filter((candidate) => !candidate.obstacle && !excludedIds.includes(getEntryId(source, candidate)))
      .map(({ key, fingerprint }) => ({ program: source.program, key, fingerprint })),
  );

  return (
    <FormDialog
      wide
      title="Import MCP servers"
      submit={entries.length > 0 ? `Import ${formatPlural(entries.length, 'server')}` : 'Import'}
      disabled={entries.length === 0}
      command={importServers}
      onClose={onClose}
      onSubmit={() => importServers.mutate({ entries, approval })}
    >
      <p className="muted">
        Each server is started, and a hosted one may open your browser to sign in. If it answers, its entry
        and secrets move out of the program’s file and into Countersign. You can move it back.
      </p>
      <ErrorNote error={error} />
      {failures.map(({ key, error: message }, index) => (
        <Callout key={index} tone="danger" role="alert">
          <Text>{`${key} stays in its file. ${message}`}</Text>
        </Callout>
      ))}
      {!displayedSources && !error && <Spinner />}
      {displayedSources?.length === 0 && (
        <Callout>No program is connected yet. Connect one under Agents first.</Callout>
      )}
      {displayedSources?.map((source) => (
        <Section key={source.program} title={PROGRAM_NAMES[source.program]}>
          <p className="small muted">
            <Text mono>{source.file}</Text>
          </p>
          <ErrorNote error={source.error} />
          {!source.error && source.candidates.length === 0 && (
            <p className="muted">It lists no other server.</p>
          )}
          {source.candidates.map((candidate) => {
            const id = getEntryId(source, candidate);
            return (
              <Checkbox
                key={id}
                label={
                  <Text>
                    {candidate.name === candidate.key
                      ? candidate.key
                      : `${candidate.key}, as ${candidate.name}`}
                  </Text>
                }
                hint={<CandidateHint candidate={candidate} />}
                disabled={candidate.obstacle !== null}
                checked={!candidate.obstacle && !excludedIds.includes(id)}
                onChange={(isChecked) =>
                  setExcludedIds(
                    isChecked ? excludedIds.filter((other) => other !== id) : [...excludedIds, id],
                  )
                }
              />
            );
          })}
        </Section>
      ))}
      {entries.length > 0 && (
        <Select label="Their tools start as" value={approval} options={APPROVALS} onChange={setApproval} />
      )}
    </FormDialog>
  );
}

function CandidateHint({
  candidate: { where, secret_names, obstacle },
}: {
  readonly candidate: ImportCandidate;
}): ReactNode {
  if (obstacle) return <Text>{obstacle}</Text>;
  return (
    <>
      <Text mono>{where}</Text>
      {secret_names.length > 0 && <Text>{` · with the secret ${secret_names.join(', ')}`}</Text>}
    </>
  );
}

export function UndoImportDialog({
  names,
  onClose,
}: {
  readonly names: readonly string[];
  readonly onClose: () => void;
}): ReactNode {
  const undo = useCommand('setup.undo-import', { onSuccess: onClose, inlineError: true });
  return (
    <FormDialog
      title={`Move ${names.length === 1 ? names.join() : `${names.length} servers`} back?`}
      submit="Move back"
      command={undo}
      onClose={onClose}
      onSubmit={() => undo.mutate({ names: [...names] })}
    >
      <p>
        The original entry goes back into the program’s file, with its secrets in plain text, and the program
        calls the server without Countersign. The server is removed here, unless you have changed it.
      </p>
    </FormDialog>
  );
}
